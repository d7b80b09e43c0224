package dev.fdl.internal.ducklake.catalog;

import static dev.fdl.common.sql.Sql.identifier;
import static dev.fdl.common.sql.Sql.literal;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.fdl.FdlException;
import dev.fdl.common.sql.Db;
import dev.fdl.common.text.Text;
import dev.fdl.lake.LakeType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Refuses what DuckDB 2.0 can put into a catalog, and a reader of DuckLake 1.0 cannot use. */
final class NewerFeatures {
  /**
   * Something that 1.0 lacks. The texts take the object's quoted name, then a detail.
   *
   * @param uses a query for each use's schema, name, detail, first snapshot and end snapshot
   */
  private record Feature(String problem, String remedy, String uses) {}

  private record Use(String problem, String remedy, long begin, long end) {}

  private static final long LIVE = Long.MAX_VALUE;

  private static final String COPY_TABLE = "CREATE OR REPLACE TABLE lake.%1$s AS FROM lake.%1$s;";

  private static final String KNOWN_TYPES =
      Stream.of(LakeType.Scalar.values())
          .map(type -> literal(type.duckLake()))
          .collect(joining(", ", "('unknown', ", ")"));

  /** DuckDB 2.0 may write a type that 1.5 cannot read into a 1.0 catalog too. */
  private static final Feature TYPE =
      ofTable(
          "table %s has a column %s with the type \"NULL\", TIME_NS or TIMESTAMPTZ_NS, or had it",
          "CREATE OR REPLACE TABLE lake.%1$s AS SELECT * REPLACE (%2$s::VARCHAR AS %2$s) FROM lake.%1$s; -- or another type",
          """
          WITH RECURSIVE up AS (
            SELECT table_id, begin_snapshot, column_name, parent_column FROM ducklake_column
            WHERE lower(column_type) IN ('null', 'time_ns', 'timestamptz_ns')
            UNION SELECT up.table_id, up.begin_snapshot, c.column_name, c.parent_column
            FROM up JOIN ducklake_column AS c ON c.table_id = up.table_id AND c.column_id = up.parent_column)
          SELECT table_id, begin_snapshot, column_name AS detail FROM up WHERE parent_column IS NULL""");

  private static final List<Feature> ALL =
      List.of(
          TYPE,
          new Feature(
              "schema %s is inside another",
              "-- Copy the tables, views and macros of each inner schema to a top-level one, then drop them and it.",
              "SELECT p.schema_name, s.schema_name, '', s.begin_snapshot, s.end_snapshot"
                  + " FROM ducklake_schema AS s LEFT JOIN ducklake_schema AS p ON p.schema_id = s.parent_schema_id"
                  + " WHERE s.parent_schema_id IS NOT NULL"),
          ofTable(
              "table %s is or was partitioned by %s",
              COPY_TABLE,
              "SELECT table_id, begin_snapshot, transform AS detail FROM ducklake_partition_info"
                  + " JOIN ducklake_partition_column USING (partition_id, table_id) WHERE transform LIKE 'epoch%'"),
          // A single vector, which is all that 1.0 reads, has no footer.
          ofTable(
              "table %s has the deletion vectors of several snapshots in one file",
              COPY_TABLE,
              "SELECT table_id, begin_snapshot, '' AS detail FROM ducklake_delete_file WHERE format = 'puffin' AND footer_size > 0"),
          // 1.0 would compact such a file with the columns of its first snapshot, and lose the
          // others.
          ofTable(
              "table %s has a file that was compacted across a change to column %s",
              COPY_TABLE,
              "SELECT table_id, f.begin_snapshot, column_name AS detail FROM ducklake_data_file AS f"
                  + " JOIN ducklake_column AS c USING (table_id) WHERE f.end_snapshot IS NULL AND f.partial_max IS NOT NULL"
                  + " AND c.begin_snapshot > f.begin_snapshot AND c.begin_snapshot <= f.partial_max"),
          new Feature(
              "macro %s has a parameter %s with a nested type, or a default that is no plain constant",
              "DROP MACRO lake.%s; -- or MACRO TABLE. Then create it without that type or default.",
              """
              SELECT schema_name, macro_name, parameter_name, m.begin_snapshot, m.end_snapshot
              FROM ducklake_macro AS m JOIN ducklake_macro_parameters USING (macro_id) JOIN ducklake_schema USING (schema_id)
              WHERE (parameter_type NOT IN %1$s AND parameter_type NOT LIKE 'decimal(%%)')
                OR (default_value_type NOT IN %1$s AND default_value_type NOT LIKE 'decimal(%%)')
                OR (default_value_type <> 'unknown' AND default_value IS NULL)"""
                  .formatted(KNOWN_TYPES)),
          // A comment that was taken back is not worth a snapshot.
          new Feature(
              "view %s has a comment on its column %s",
              "COMMENT ON COLUMN lake.%s.%s IS NULL; -- The view's own comment can hold the text.",
              "SELECT schema_name, view_name, column_name, t.begin_snapshot, NULL FROM "
                  + NewerFormat.ADDED_TABLE
                  + " AS t JOIN ducklake_view AS v USING (view_id) JOIN ducklake_schema USING (schema_id)"
                  + " WHERE t.end_snapshot IS NULL AND v.end_snapshot IS NULL AND t.value IS NOT NULL"));

  private NewerFeatures() {}

  /** The files written meanwhile outlast a change back, so a use ends only with its table. */
  private static Feature ofTable(String problem, String remedy, String uses) {
    return new Feature(
        problem,
        remedy,
        """
        SELECT DISTINCT schema_name, table_name, detail,
          CASE WHEN u.begin_snapshot > t.begin_snapshot THEN u.begin_snapshot ELSE t.begin_snapshot END, t.end_snapshot
        FROM (%s) AS u JOIN ducklake_table AS t USING (table_id) JOIN ducklake_schema USING (schema_id)"""
            .formatted(uses));
  }

  /** A version keeps every snapshot, so a use in any of them counts. */
  static void refuse(Db catalog, String what, boolean isNewerFormat) throws SQLException {
    List<Use> uses = new ArrayList<>();
    for (Feature feature : isNewerFormat ? ALL : List.of(TYPE)) {
      uses.addAll(catalog.list(feature.uses(), row -> use(feature, row)));
    }
    String refusal =
        what
            + " uses something that DuckLake "
            + CatalogTable.FORMAT
            + ", which fdl publishes, does not have:";
    List<Use> live = uses.stream().filter(use -> use.end() == LIVE).toList();
    if (!live.isEmpty()) {
      throw new FdlException(
          refusal + problems(live),
          "Nothing is lost. To keep the work, attach it as lake in DuckDB 2.0, run this, and try again:\n"
              + live.stream()
                  .map(use -> "  " + use.remedy())
                  .distinct()
                  .sorted()
                  .collect(joining("\n")));
    }
    Set<Long> snapshots = new TreeSet<>();
    List<Use> past = new ArrayList<>();
    for (Use use : uses) {
      List<Long> holders =
          catalog.list(
              "SELECT snapshot_id FROM ducklake_snapshot WHERE snapshot_id >= ? AND snapshot_id < ?",
              row -> row.getLong(1),
              use.begin(),
              use.end());
      snapshots.addAll(holders);
      if (!holders.isEmpty()) {
        past.add(use);
      }
    }
    if (!past.isEmpty()) {
      throw new FdlException(
          "An earlier snapshot of "
              + Character.toLowerCase(refusal.charAt(0))
              + refusal.substring(1)
              + problems(past),
          "The present rows do not need those snapshots. Attach it as lake in DuckDB 2.0, run this, and try again:\n"
              + "  CALL ducklake_expire_snapshots('lake', versions => "
              + snapshots
              + ");");
    }
  }

  private static String problems(List<Use> uses) {
    return Text.indentedList(uses.stream().map(Use::problem).distinct().sorted().toList());
  }

  private static Use use(Feature feature, ResultSet row) throws SQLException {
    String name = quoted(row, 1) + "." + quoted(row, 2);
    String detail = quoted(row, 3);
    return new Use(
        feature.problem().formatted(name, detail),
        feature.remedy().formatted(name, detail),
        row.getLong(4),
        row.getObject(5) == null ? LIVE : row.getLong(5));
  }

  private static String quoted(ResultSet row, int column) throws SQLException {
    return identifier(requireNonNullElse(row.getString(column), ""));
  }
}
