timezones:
  target: lake
  outputs:
    lake:
      type: duckdb
      database: lake
      threads: 4
      # Attaches the lake, signs in on S3, and has the threads take turns to write.
      plugins:
        - module: fdl_lake.dbt
      # Tells dbt that the database is a DuckLake.
      attach:
        - path: "ducklake:{{ env_var('FDL_CATALOG') }}"
          alias: lake
