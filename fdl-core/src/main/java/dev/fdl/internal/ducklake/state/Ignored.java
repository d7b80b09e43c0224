package dev.fdl.internal.ducklake.state;

import dev.fdl.common.errors.Errors;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.CatalogTable;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Takes what a catalog declares to be ignored out of all its snapshots. */
public final class Ignored {
  private Ignored() {}

  /**
   * Returns a copy without it, or nothing if the catalog has no such thing. A copy leaves no trace
   * in free blocks.
   */
  public static Optional<Catalog> without(Catalog source, Errors.Call<Path> file)
      throws IOException, SQLException {
    Declared declared = Declared.read(source);
    if (declared.ignore().isEmpty()) {
      return Optional.empty();
    }
    // Schemas, tables, views and macros draw their ids from one counter. Each goes by its last
    // name.
    StringJoiner ids = new StringJoiner(", ", "(", ")").setEmptyValue("");
    source.forEach(
        """
        SELECT id, schema_name, name FROM ducklake_schema JOIN (
          SELECT id, arg_max(schema_id, begin_snapshot) AS schema_id, arg_max(name, begin_snapshot) AS name FROM (
            SELECT table_id AS id, schema_id, begin_snapshot, table_name AS name FROM ducklake_table
            UNION ALL SELECT view_id, schema_id, begin_snapshot, view_name FROM ducklake_view
            UNION ALL SELECT macro_id, schema_id, begin_snapshot, NULL FROM ducklake_macro
            UNION ALL SELECT schema_id, schema_id, begin_snapshot, NULL FROM ducklake_schema) GROUP BY id) USING (schema_id)
        """,
        row -> {
          String name = row.getString(3);
          if (name == null
              ? declared.ignores(row.getString(2))
              : declared.ignores(row.getString(2), name)) {
            ids.add(row.getString(1));
          }
        });
    return ids.length() == 0
        ? Optional.empty()
        : Optional.of(
            source
                .owner()
                .copyRows(
                    source, file.call(), table -> kept(table, source.alias(), ids.toString())));
  }

  private static String kept(CatalogTable table, String from, String ids) {
    if (table == CatalogTable.NAME_MAPPING) {
      return "mapping_id IN (SELECT mapping_id FROM %s.ducklake_column_mapping WHERE table_id NOT IN %s)"
          .formatted(from, ids);
    }
    return Stream.of("table_id", "view_id", "macro_id", "schema_id", "object_id", "scope_id")
        .filter(table::has)
        .findFirst()
        .map(id -> id + " IS NULL OR " + id + " NOT IN " + ids)
        .orElse("true");
  }
}
