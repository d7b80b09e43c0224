package dev.fdl.statistics;

import static dev.fdl.common.sql.Sql.identifier;
import static java.util.stream.Collectors.joining;

import dev.fdl.testing.HostileNames;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Makes up statements and filters for a table {@code t} of awkward names and values. Each suits a
 * DuckLake table and a plain one alike.
 */
final class HostileTable {
  private static final Map<String, List<String>> VALUES =
      Map.ofEntries(
          Map.entry("INTEGER", List.of("-5", "0", "1", "7", "10", "16777217")),
          Map.entry("BIGINT", List.of("-5", "1", "7", "9", "9007199254740993")),
          Map.entry("FLOAT", List.of("0.1", "1", "-3.5", "'nan'", "'inf'")),
          Map.entry(
              "DOUBLE",
              List.of("0.1", "0.6", "1", "'nan'", "'-inf'", "'0.30000000000000004'", "1e300")),
          Map.entry("DECIMAL(9,1)", List.of("-0.5", "0.1", "2", "10")),
          Map.entry("DECIMAL(20,3)", List.of("-0.5", "0.1", "0.14", "0.6", "10")),
          Map.entry("BOOLEAN", List.of("true", "false")),
          Map.entry(
              "VARCHAR",
              List.of(
                  "''",
                  "'a'",
                  "'NULL'",
                  "'New York'",
                  "'Liège'",
                  "'a' || chr(0) || 'b'",
                  "'z' || chr(0)",
                  "repeat('z', 300)",
                  "repeat('é', 300)",
                  "'\\x41'")),
          Map.entry(
              "DATE",
              List.of("'2020-01-31'", "'2021-01-01'", "'0044-03-15 (BC)'", "'12020-05-05'")),
          Map.entry(
              "TIMESTAMP",
              List.of("'2020-01-31'", "'2020-01-31 00:00:00.4'", "'2021-06-01 12:00:00'")),
          Map.entry("TIMESTAMPTZ", List.of("'2020-01-31 23:00:00-05'", "'2021-06-01 12:00:00+00'")),
          Map.entry("INTERVAL", List.of("'1 day'", "'3 hours'")),
          Map.entry("UUID", List.of("md5('a')", "md5('b')", "md5('c')")),
          Map.entry("BLOB", List.of("'a'", "'\\xFF'")),
          Map.entry("STRUCT(x INTEGER)", List.of("{x: 1}", "{x: -2}", "{x: NULL}")));

  private static final Map<String, List<String>> WIDER =
      Map.of(
          "INTEGER", List.of("BIGINT", "DOUBLE", "DECIMAL(20,3)"),
          "BIGINT", List.of("DOUBLE"),
          "FLOAT", List.of("DOUBLE"),
          "DECIMAL(9,1)", List.of("DECIMAL(20,3)"),
          "DATE", List.of("TIMESTAMP"));

  private static final List<String> TYPES = VALUES.keySet().stream().sorted().toList();

  private record Column(String name, String type) {}

  private final Random random;
  private final List<String> freeNames =
      HostileNames.and("c0", "t", "type", "a.b", "a, b", "it's \"é\"", "NULL", "min_value");
  private final List<Column> columns = new ArrayList<>();
  private Column partitioned;
  private int rows;

  HostileTable(Random random) {
    this.random = random;
    Collections.shuffle(freeNames, random);
    for (String type :
        List.of(
            "VARCHAR",
            pick(List.of("FLOAT", "DOUBLE")),
            pick(List.of("INTEGER", "DATE")),
            pick(TYPES))) {
      columns.add(new Column(identifier(freeNames.remove(0)), type));
    }
  }

  String create() {
    return columns.stream()
        .map(column -> column.name() + " " + column.type())
        .collect(joining(", ", "CREATE TABLE t (id INTEGER, ", ")"));
  }

  /** A query for new rows. Some columns have one value, or none. */
  String newRows() {
    int count = random.nextInt(12) == 0 ? 4200 : 1 + random.nextInt(4);
    rows += count;
    return columns.stream()
        .map(
            column -> {
              int kinds = 1 + random.nextInt(3);
              return IntStream.range(0, kinds)
                  .mapToObj(i -> random.nextInt(4) == 0 ? "NULL::" + column.type() : value(column))
                  .collect(
                      joining(
                          ", ",
                          "[",
                          "][i * %d // %d + 1] AS %s".formatted(kinds, count, column.name())));
            })
        .collect(
            joining(
                ", ",
                "SELECT (i + %d)::INTEGER AS id, ".formatted(rows - count),
                " FROM range(%d) r(i)".formatted(count)));
  }

  String insert() {
    return "INSERT INTO t BY NAME " + newRows();
  }

  String changeRows() {
    Column column = pick(columns);
    return switch (random.nextInt(4)) {
      case 0 -> "DELETE FROM t WHERE " + writersFilter();
      case 1 ->
          "UPDATE t SET %s = %s WHERE %s".formatted(column.name(), value(column), writersFilter());
      default -> insert();
    };
  }

  String changeColumns() {
    Column column = pick(columns);
    int kind = random.nextInt(5);
    if (column.equals(partitioned) || kind == 0) {
      Column added = new Column(identifier(freeNames.remove(0)), pick(TYPES));
      columns.add(added);
      return "ALTER TABLE t ADD COLUMN %s %s%s"
          .formatted(
              added.name(), added.type(), added.type().equals("INTEGER") ? " DEFAULT 3" : "");
    }
    int position = columns.indexOf(column);
    if (kind > 1 && WIDER.containsKey(column.type())) {
      columns.set(position, new Column(column.name(), pick(WIDER.get(column.type()))));
      return "ALTER TABLE t ALTER %s TYPE %s"
          .formatted(column.name(), columns.get(position).type());
    } else if (kind == 1 && columns.size() > 2) {
      columns.remove(position);
      return "ALTER TABLE t DROP COLUMN " + column.name();
    }
    columns.set(position, new Column(identifier(freeNames.remove(0)), column.type()));
    return "ALTER TABLE t RENAME %s TO %s".formatted(column.name(), columns.get(position).name());
  }

  /** Only DuckLake takes this one. */
  String repartition() {
    Column column = pick(columns);
    List<String> transforms =
        switch (column.type()) {
          case "INTEGER", "BIGINT" -> List.of("%s", "bucket(4, %s)", "bucket(3, %s)");
          case "VARCHAR" -> List.of("bucket(2, %s)");
          case "DATE", "TIMESTAMP" -> List.of("%s", "year(%s)", "month(%s)");
          case "BOOLEAN", "DOUBLE" -> List.of("%s");
          default -> List.of();
        };
    partitioned = transforms.isEmpty() ? null : column;
    // DuckDB 1.5.5 crashes on an insert in the transaction that resets the partitions.
    return transforms.isEmpty()
        ? "ALTER TABLE t RESET PARTITIONED BY; COMMIT; BEGIN"
        : "ALTER TABLE t SET PARTITIONED BY (%s)"
            .formatted(pick(transforms).formatted(column.name()));
  }

  boolean isPartitioned() {
    return partitioned != null;
  }

  /** A query for one text, which statistics could get wrong. */
  String question() {
    Column column = pick(columns);
    String name = column.name();
    return switch (random.nextInt(8)) {
      case 0 -> "SELECT md5((min(%s), max(%1$s))::VARCHAR) FROM t".formatted(name);
      case 1 ->
          "SELECT 'top ' || coalesce(md5(list(v ORDER BY v)::VARCHAR), '') FROM (SELECT %s AS v FROM t ORDER BY 1 %s LIMIT 2)"
              .formatted(name, pick(List.of("ASC", "DESC", "ASC NULLS FIRST", "DESC NULLS FIRST")));
      default -> "SELECT (count(*), sum(id))::VARCHAR FROM t WHERE " + filter();
    };
  }

  /** Until a commit rewrites a new file, DuckDB cannot look up a BLOB that is not text in it. */
  private String writersFilter() {
    return filter().replace("\\xFF", "b");
  }

  private String filter() {
    Column column = pick(columns);
    String name = column.name();
    if (column.type().startsWith("STRUCT")) {
      return "(" + name + ").x " + pick(List.of("= 1", "< 0", "IS NULL"));
    }
    return switch (random.nextInt(10)) {
      case 0 -> name + " IS NULL";
      case 1 -> name + " IS NOT NULL";
      case 2 -> "%s IN (%s, %s)".formatted(name, constant(column), constant(column));
      case 3 -> "(%s = %s OR %1$s IS NULL)".formatted(name, constant(column));
      default ->
          String.join(
              " ",
              name,
              pick(List.of("=", "=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM")),
              constant(column));
    };
  }

  /** DuckLake refuses a filter that has a NUL in it. */
  private String constant(Column column) {
    return value(column).replace("chr(0)", "''");
  }

  private String value(Column column) {
    return "(%s)::%s".formatted(pick(VALUES.get(column.type())), column.type());
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
