package dev.fdl.serve.internal.rows;

import dev.fdl.common.sql.Db;
import dev.fdl.lake.Field;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Sums up a table's columns in one scan. Nulls and ranges are exact, and the charts come from a
 * sample.
 */
public final class Profiler {
  public static final int SAMPLE_ROWS = 10_000;

  /** Bounds the sample that is in memory at once. */
  private static final int COLUMNS_AT_ONCE = 20;

  /** Each column has three values in the result: its count, its least and its greatest. */
  private static final int FACTS = 3;

  private Profiler() {}

  /** One for each of the table's columns. */
  static List<Profile> read(Db db, Relation table) throws SQLException {
    List<Profile> profiles = new ArrayList<>();
    List<Field> all = table.fields();
    for (int from = 0; from < all.size(); from += COLUMNS_AT_ONCE) {
      List<Field> columns = all.subList(from, Math.min(all.size(), from + COLUMNS_AT_ONCE));
      db.forEach(query(db, table, columns), row -> profiles.addAll(profiles(row, columns)));
    }
    return profiles;
  }

  private static String query(Db db, Relation table, List<Field> columns) throws SQLException {
    List<String> cells = new ArrayList<>();
    List<String> facts = new ArrayList<>();
    List<String> points = new ArrayList<>();
    for (Field column : columns) {
      String cell = "c" + cells.size();
      ColumnKind kind = ColumnKind.of(column);
      cells.add(TableQuery.cell(column) + " AS " + cell);
      facts.add("count(" + cell + ")");
      for (String bound : List.of("min", "max")) {
        facts.add(kind == ColumnKind.OTHER ? "NULL" : point(kind, bound + "(" + cell + ")"));
      }
      points.add(point(kind, cell));
    }
    return "SELECT count(*), list(CASE WHEN picked THEN %s END) FILTER (picked), %s FROM (SELECT random() * %d < %d AS picked, %s%s)"
        .formatted(
            points,
            String.join(", ", facts),
            table.rows(),
            SAMPLE_ROWS,
            String.join(", ", cells),
            TableQuery.FIRST_ROWS.from(db, table));
  }

  /**
   * SQL for what {@link Profile.Point#parse} reads. A hash tells apart the texts that are alike
   * once cut.
   */
  private static String point(ColumnKind kind, String value) {
    String place =
        switch (kind) {
          case NUMBER -> "if(isfinite(%1$s::DOUBLE), %1$s::DOUBLE, NULL)";
          case TIME -> "epoch(%s)";
          case TEXT, OTHER -> "hash(%s::VARCHAR)";
        };
    return "(coalesce((%s)::VARCHAR, 'NaN') || ' ' || %s)"
        .formatted(place.formatted(value), Cell.sql(value));
  }

  private static List<Profile> profiles(ResultSet row, List<Field> columns) throws SQLException {
    List<Object[]> sample = new ArrayList<>();
    Array picked = row.getArray(2);
    for (Object one : picked == null ? new Object[0] : (Object[]) picked.getArray()) {
      sample.add((Object[]) ((Array) one).getArray());
    }
    List<Profile> profiles = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      int column = i;
      int first = 3 + FACTS * i;
      List<Profile.Point> bounds =
          points(Stream.of(row.getString(first + 1), row.getString(first + 2)));
      List<Profile.Point> sampled = points(sample.stream().map(values -> (String) values[column]));
      profiles.add(Profile.of(columns.get(i), row.getLong(1), row.getLong(first), bounds, sampled));
    }
    return profiles;
  }

  private static List<Profile.Point> points(Stream<String> texts) {
    return texts.filter(Objects::nonNull).map(Profile.Point::parse).toList();
  }
}
