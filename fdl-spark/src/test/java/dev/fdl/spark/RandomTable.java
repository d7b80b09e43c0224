package dev.fdl.spark;

import static dev.fdl.common.sql.Sql.literal;
import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;

/** Makes seeded changes to the table {@code t}, and predicates over it that both engines parse. */
final class RandomTable {
  /** Its names in DuckDB and in Spark, the type it can be widened to, and some values. */
  private record Sort(String duck, String spark, String wider, List<String> values) {
    Sort(String duck, String spark, String wider, String values) {
      this(duck, spark, wider, List.of(values.split(";", -1)));
    }
  }

  private static final String TIMES =
      "1969-12-31 23:59:59.5;2020-01-01 00:00:00;2021-06-30 12:00:00.25;2022-12-31 23:59:59";
  private static final List<Sort> SORTS =
      List.of(
          new Sort("BOOLEAN", "BOOLEAN", "", "true;false"),
          new Sort("TINYINT", "TINYINT", "INTEGER", "-128;-1;0;9;10;127"),
          new Sort("UTINYINT", "SMALLINT", "UINTEGER", "0;9;10;128;255"),
          new Sort("UINTEGER", "BIGINT", "UBIGINT", "0;9;10;2147483648;4294967295"),
          new Sort("UBIGINT", "DECIMAL(20,0)", "", "0;9;10;18446744073709551615"),
          new Sort("INTEGER", "INT", "BIGINT", "-2147483648;-1;0;9;10;2147483647"),
          new Sort("BIGINT", "BIGINT", "DECIMAL(30,3)", "-1;0;9;10;9223372036854775807"),
          new Sort("FLOAT", "FLOAT", "DOUBLE", "-Infinity;-0.7;0;0.1;0.7;NaN"),
          new Sort("DOUBLE", "DOUBLE", "", "-0.7;0;0.1;0.10000000149011612;1e300;Infinity;NaN"),
          new Sort("DECIMAL(5,2)", "DECIMAL(5,2)", "DECIMAL(30,3)", "-999.99;0;9.5;10.25"),
          new Sort(
              "DECIMAL(30,3)", "DECIMAL(30,3)", "", "-1.001;9.5;10;12345678901234567890123.456"),
          new Sort("DATE", "DATE", "TIMESTAMP", "1900-01-01;1969-12-31;2020-01-01;2021-06-30"),
          new Sort("TIMESTAMP_MS", "TIMESTAMP_NTZ", "TIMESTAMP", TIMES),
          new Sort("TIMESTAMP", "TIMESTAMP_NTZ", "", TIMES),
          new Sort(
              "TIMESTAMPTZ",
              "TIMESTAMP",
              "",
              "2020-01-01 00:00:00+00:00;2020-01-01 03:00:00+05:30"),
          new Sort("VARCHAR", "STRING", "", ";a;ab;a b;B;é;～;😀;NULL;10;9;" + "z".repeat(300)));
  private static final List<String> OPERATORS =
      List.of("=", "<>", "<", "<=", ">", ">=", "IS NOT DISTINCT FROM");

  /** One predicate in the two dialects. */
  record Filter(String duck, String spark) {
    Filter format(String pattern, Filter other) {
      return new Filter(pattern.formatted(duck, other.duck), pattern.formatted(spark, other.spark));
    }
  }

  private final TestLake lake;
  private final Random random;
  private final Map<String, Sort> columns = new LinkedHashMap<>();
  private final Map<String, Sort> fields = new LinkedHashMap<>();
  private String partitionColumn = "";
  private int names;
  private int rows;

  RandomTable(TestLake lake, Random random) {
    this.lake = lake;
    this.random = random;
    for (int i = 0; i < 6; i++) {
      (i < 4 ? columns : fields).put("c" + names++, pick(SORTS));
    }
    lake.sql(
        "CREATE TABLE t (id INTEGER, %s, s STRUCT(%s), l INTEGER[])"
            .formatted(declare(columns), declare(fields)));
    insert();
    insert();
  }

  private static String declare(Map<String, Sort> sorts) {
    return sorts.entrySet().stream()
        .map(column -> column.getKey() + " " + column.getValue().duck())
        .collect(joining(", "));
  }

  void change() {
    switch (random.nextInt(14)) {
      case 0, 1, 2 -> insert();
      case 3, 4 -> lake.sql("DELETE FROM t WHERE id % 5 = " + random.nextInt(5));
      case 5 -> {
        String column = pick(columns.keySet());
        lake.sql(
            "UPDATE t SET %s = %s WHERE id %% 4 = %s"
                .formatted(column, value(columns.get(column)), random.nextInt(4)));
      }
      case 6, 7, 8, 9 -> alter();
      case 10 -> partition();
      case 11 -> lake.addFile("t", "added/" + rows + ".parquet", newRows());
      case 12 ->
          lake.sql(
              random.nextBoolean()
                  ? "CALL ducklake_merge_adjacent_files('lake')"
                  : "CALL ducklake_rewrite_data_files('lake', 't', delete_threshold => 0.1)");
      default ->
          lake.sql("CALL lake.set_option('write_deletion_vectors', " + random.nextBoolean() + ")");
    }
  }

  private void alter() {
    boolean nested = random.nextInt(3) == 0;
    Map<String, Sort> level = nested ? fields : columns;
    String prefix = nested ? "s." : "";
    String old = pick(level.keySet());
    String fresh = "c" + names++;
    int choice = random.nextInt(5);
    if (choice == 0 && level.size() > 1 && !old.equals(partitionColumn)) {
      lake.sql("ALTER TABLE t DROP COLUMN " + prefix + old);
      level.remove(old);
      // The same name, but another column.
      add(level, prefix, old);
    } else if (choice == 1 && !old.equals(partitionColumn)) {
      lake.sql("ALTER TABLE t RENAME COLUMN %s%s TO %s".formatted(prefix, old, fresh));
      level.put(fresh, level.remove(old));
    } else if (choice > 2 && !nested && !level.get(old).wider().isEmpty()) {
      String wider = level.get(old).wider();
      lake.sql("ALTER TABLE t ALTER COLUMN %s SET TYPE %s".formatted(old, wider));
      level.put(old, SORTS.stream().filter(sort -> sort.duck().equals(wider)).findFirst().get());
    } else {
      add(level, prefix, fresh);
    }
  }

  private void add(Map<String, Sort> level, String prefix, String name) {
    Sort sort = pick(SORTS);
    String initial = random.nextBoolean() ? " DEFAULT " + literal(pick(sort.values())) : "";
    lake.sql("ALTER TABLE t ADD COLUMN %s%s %s%s".formatted(prefix, name, sort.duck(), initial));
    level.put(name, sort);
  }

  private void partition() {
    partitionColumn = pick(columns.keySet());
    String type = columns.get(partitionColumn).duck();
    String key =
        type.equals("DATE") || type.equals("TIMESTAMP")
            ? "year(%s)"
            : type.equals("VARCHAR") || random.nextBoolean() ? "bucket(3, %s)" : "%s";
    lake.sql("ALTER TABLE t SET PARTITIONED BY (" + key.formatted(partitionColumn) + ")");
    insert();
    // DuckLake adds no file that lies outside the current partitioning.
    lake.sql("ALTER TABLE t RESET PARTITIONED BY");
    partitionColumn = "";
  }

  private void insert() {
    lake.sql("INSERT INTO t BY NAME " + newRows());
  }

  /** Few, so that a file's statistics often rule it out. */
  private String newRows() {
    StringJoiner union = new StringJoiner(" UNION ALL ");
    for (int left = 1 + random.nextInt(4); left > 0; left--) {
      StringJoiner row = new StringJoiner(", ", "SELECT ", "");
      columns.forEach((name, sort) -> row.add(value(sort) + " AS " + name));
      StringJoiner struct = new StringJoiner(", ", "{", "}");
      fields.forEach((name, sort) -> struct.add(name + ": " + value(sort)));
      row.add("CASE WHEN %s THEN %s END AS s".formatted(random.nextInt(4) > 0, struct));
      row.add(pick(List.of("NULL", "[]", "[1, NULL, 3]", "[" + rows + "]")) + "::INTEGER[] AS l");
      union.add(row.add(rows++ + " AS id").toString());
    }
    return union.toString();
  }

  private String value(Sort sort) {
    return (random.nextInt(5) == 0 ? "NULL" : literal(pick(sort.values()))) + "::" + sort.duck();
  }

  Filter filter(int depth) {
    if (depth > 0 && random.nextBoolean()) {
      String pattern =
          pick(List.of("(%s AND %s)", "(%s OR %s)", "NOT (%s OR %s)", "NOT (%s AND %s)"));
      return filter(depth - 1).format(pattern, filter(depth - 1));
    }
    boolean nested = random.nextInt(4) == 0;
    String name = pick((nested ? fields : columns).keySet());
    Sort sort = (nested ? fields : columns).get(name);
    String column = nested ? "s." + name : name;
    String test =
        switch (random.nextInt(8)) {
          case 0 -> pick(List.of(" IS NULL", " IS NOT NULL"));
          case 1 -> pick(List.of(" IN (%s, %s)", " NOT IN (%s, %s)", " BETWEEN %s AND %s"));
          case 2 -> sort.duck().equals("VARCHAR") ? " LIKE 'a%%'" : " = %s";
          default -> " " + pick(OPERATORS) + " %s";
        };
    return constant(sort).format("(" + column + test + ")", constant(sort));
  }

  private Filter constant(Sort sort) {
    String cast = "CAST(" + literal(pick(sort.values())) + " AS ";
    return new Filter(cast + sort.duck() + ")", cast + sort.spark() + ")");
  }

  private <T> T pick(Collection<T> choices) {
    return List.copyOf(choices).get(random.nextInt(choices.size()));
  }
}
