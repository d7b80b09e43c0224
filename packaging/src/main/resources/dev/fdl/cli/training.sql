-- What DuckLake writes for snapshot $N when it creates a table of one row.
INSERT INTO ducklake_snapshot VALUES ($N, '2026-01-01 00:00:0$N.5+00', $N, $N + 1, $N);
INSERT INTO ducklake_snapshot_changes
  VALUES ($N, 'created_table:"main"."t$N",inserted_into_table:$N', NULL, NULL, NULL);
INSERT INTO ducklake_schema_versions VALUES ($N, $N, $N);
INSERT INTO ducklake_table VALUES ($N, '00000000-0000-7000-8000-00000000000$N', $N, NULL, 0, 't$N', 't$N/', 1);
INSERT INTO ducklake_column VALUES (1, $N, NULL, $N, 1, 'n', 'int32', NULL, 'NULL', 1, NULL, 'literal', 'duckdb');
INSERT INTO ducklake_data_file
  VALUES ($N - 1, $N, $N, NULL, NULL, 'ducklake-0.parquet', 1, 'parquet', 1, $BYTES, NULL, 0, NULL, NULL, NULL, NULL);
INSERT INTO ducklake_file_column_stats VALUES ($N - 1, $N, 1, 29, 1, 0, '1', '1', NULL, NULL);
INSERT INTO ducklake_table_column_stats VALUES ($N, 1, 0, NULL, '1', '1', NULL);
INSERT INTO ducklake_table_stats VALUES ($N, 1, 1, $BYTES);
