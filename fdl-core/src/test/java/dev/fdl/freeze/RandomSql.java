package dev.fdl.freeze;

import static dev.fdl.common.sql.Sql.identifier;
import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.testing.Duck;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;

/** Makes up statements that suit a lake as it is now. Each kind comes once in a round. */
final class RandomSql {
  /** Stands for the lake's data folder, inside a string literal. */
  static final String DATA = "<data>";

  private static final List<String> NAMES = List.of("n", "Odd name ", "é'\"/%20", "a.b");

  /** Types, each with a value made of the number {@code i}. */
  private static final List<List<String>> TYPES =
      List.of(
          List.of("DOUBLE", "if(i % 3 = 0, 'nan'::DOUBLE, i / 7)"),
          List.of("DECIMAL(20,3)", "i / 8"),
          List.of("BOOLEAN", "nullif(i % 3, 2) = 0"),
          List.of("TIMESTAMPTZ", "to_timestamp(i * 100000)"),
          List.of("UUID", "md5(i::VARCHAR)::UUID"),
          List.of("BLOB", "unhex(md5(i::VARCHAR))"),
          List.of("INTEGER[]", "[i, NULL]"),
          List.of("STRUCT(a INTEGER, b VARCHAR[])", "{a: i, b: ['x''' || i]}"),
          List.of("MAP(VARCHAR, INTEGER)", "MAP {'k' || i: i}"),
          List.of("VARIANT", "{n: i}::VARIANT"));

  private record Table(String schema, String name) {
    String sql() {
      return identifier(schema) + "." + identifier(name);
    }
  }

  private final Random random;
  private final Duck lake;
  private int names;

  RandomSql(Random random, Duck lake) {
    this.random = random;
    this.lake = lake;
  }

  List<Supplier<String>> round() {
    List<Supplier<String>> kinds = new ArrayList<>();
    kinds.add(() -> "CREATE SCHEMA " + name());
    kinds.add(this::createTable);
    kinds.add(() -> "CREATE VIEW %s.%s (a) AS SELECT '%d''s'".formatted(schema(), name(), small()));
    kinds.add(() -> "CREATE OR REPLACE MACRO plus(a, b := %d) AS a + b".formatted(small()));
    kinds.add(
        () -> "CREATE OR REPLACE MACRO upto(n) AS TABLE FROM range(n + %d)".formatted(small()));
    kinds.add(() -> "CALL lake.set_option('target_file_size', '%dMB')".formatted(1 + small()));
    kinds.add(() -> "CALL ducklake_merge_adjacent_files('lake')");
    kinds.add(() -> "CALL ducklake_rewrite_data_files('lake', delete_threshold => 0.01)");
    kinds.add(this::addFile);
    kinds.add(this::makeAndDrop);
    kinds.add(this::widen);
    kinds.add(() -> option(table()));
    kinds.add(() -> changeColumn(table()));
    kinds.addAll(Collections.nCopies(4, () -> insert(table())));
    for (String template :
        List.of(
            "DELETE FROM {table} WHERE id % 3 = 0",
            "UPDATE {table} SET id = id + 1, r = 'it''s' WHERE id % 2 = 1",
            "COMMENT ON TABLE {table} IS 'line\n''{n}'' 😀'",
            "COMMENT ON COLUMN {table}.r IS '{n}'",
            "ALTER TABLE {table} ADD COLUMN {name} VARCHAR DEFAULT 'd''{n}'",
            "ALTER TABLE {table} ALTER r SET DEFAULT 'e{n}'",
            "ALTER TABLE {table} RENAME TO {name}",
            "ALTER TABLE {table} SET PARTITIONED BY (r)",
            "ALTER TABLE {table} SET SORTED BY (r DESC NULLS FIRST)")) {
      kinds.add(
          () ->
              template
                  .replace("{table}", table().sql())
                  .replace("{name}", name())
                  .replace("{n}", String.valueOf(small())));
    }
    Collections.shuffle(kinds, random);
    return kinds;
  }

  String createTable() {
    String table = schema() + "." + name();
    List<String> type = pick(TYPES);
    return """
        CREATE TABLE %s (id INTEGER NOT NULL, r VARCHAR DEFAULT upper('none'), v %s);
        INSERT INTO %1$s SELECT i, 'EU', %s FROM range(6) t(i)"""
        .formatted(table, type.get(0), type.get(1));
  }

  private String insert(Table table) {
    return "INSERT INTO %s (id, r) SELECT i, ['EU', 'a b', NULL][i %% 3 + 1] FROM range(%d, %d) t(i)"
        .formatted(table.sql(), small(), 10 + small());
  }

  private String makeAndDrop() {
    return "CREATE SCHEMA %s; CREATE TABLE %1$s.t AS SELECT 1 a; DROP SCHEMA %1$s CASCADE"
        .formatted(name());
  }

  /**
   * Before any file is written: DuckLake can garble a widened column when it compacts and sorts.
   */
  private String widen() {
    return "CREATE TABLE %s (id SMALLINT, r VARCHAR); ALTER TABLE %1$s ALTER id TYPE BIGINT"
        .formatted(name());
  }

  private String option(Table table) {
    return "CALL lake.set_option('parquet_compression', '%s', schema => %s, table_name => %s)"
        .formatted(pick(List.of("zstd", "gzip")), literal(table.schema()), literal(table.name()));
  }

  private String changeColumn(Table table) {
    List<List<String>> columns = lake.rows("DESCRIBE " + table.sql());
    if (columns.size() == 2) {
      return "ALTER TABLE %s ADD COLUMN %s %s".formatted(table.sql(), name(), pick(TYPES).get(0));
    }
    String column = identifier(pick(columns.subList(2, columns.size())).get(0));
    return random.nextBoolean()
        ? "ALTER TABLE %s DROP COLUMN %s".formatted(table.sql(), column)
        : "ALTER TABLE %s RENAME COLUMN %s TO %s".formatted(table.sql(), column, name());
  }

  /** The file's columns are in another order than the table's, and have no field ids. */
  private String addFile() {
    String table = "added" + names++;
    return """
        CREATE TABLE %s (id INTEGER, r VARCHAR);
        COPY (SELECT 'added' AS r, i::INTEGER AS id FROM range(%d) t(i)) TO '%s/%1$s.parquet';
        CALL ducklake_add_data_files('lake', '%1$s', '%3$s/%1$s.parquet')"""
        .formatted(table, 4 + small(), DATA);
  }

  private Table table() {
    List<String> row =
        pick(
            lake.rows(
                "SELECT schema_name, table_name FROM duckdb_tables()"
                    + " WHERE database_name = 'lake' ORDER BY ALL"));
    return new Table(row.get(0), row.get(1));
  }

  private String schema() {
    String all = "SELECT schema_name FROM duckdb_schemas() WHERE database_name = 'lake' ORDER BY 1";
    return identifier(pick(lake.rows(all)).get(0));
  }

  private String name() {
    return identifier(pick(NAMES) + names++);
  }

  private int small() {
    return random.nextInt(10);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
