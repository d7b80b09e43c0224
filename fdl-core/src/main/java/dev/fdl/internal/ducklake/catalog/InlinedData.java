package dev.fdl.internal.ducklake.catalog;

import static dev.fdl.common.sql.Sql.literal;
import static java.util.Objects.requireNonNullElse;

import dev.fdl.FdlException;
import dev.fdl.common.sql.Db;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Rows and deletes that DuckLake keeps in the catalog instead of in files. A version has none. */
public final class InlinedData {
  private static final Pattern TABLE =
      Pattern.compile("ducklake_inlined_(?:data_([0-9]{1,18})_[0-9]+|delete_([0-9]{1,18}))");

  private record Owner(long id, String name, long schemaId, String schema) {}

  private InlinedData() {}

  public static boolean isTable(String name) {
    return TABLE.matcher(name).matches();
  }

  /** If this is such a table and it has rows, the id of the lake's table that they belong to. */
  public static OptionalLong ownerOfRows(Db catalog, String table) throws SQLException {
    Matcher name = TABLE.matcher(table);
    return name.matches() && catalog.exists("SELECT 1 FROM " + table)
        ? OptionalLong.of(Long.parseLong(requireNonNullElse(name.group(1), name.group(2))))
        : OptionalLong.empty();
  }

  /** Refuses a catalog if one of these tables of it holds rows of a live table. */
  static void refuse(Db catalog, String what, Set<String> tables) throws SQLException {
    Set<String> names = new TreeSet<>();
    Set<String> skippedScopes = new TreeSet<>();
    for (String table : tables) {
      for (Owner owner : owners(catalog, table)) {
        names.add(owner.name());
        scopeThatStopsFlush(catalog, owner).ifPresent(skippedScopes::add);
      }
    }
    if (names.isEmpty()) {
      return;
    }
    String option = "CALL lake.set_option('auto_compact', %s%s);";
    StringJoiner fix = new StringJoiner(" ");
    skippedScopes.forEach(scope -> fix.add(option.formatted(true, scope)));
    fix.add("CALL ducklake_flush_inlined_data('lake');");
    skippedScopes.forEach(scope -> fix.add(option.formatted(false, scope)));
    throw new FdlException(
        what + " holds inlined rows or deletes of " + String.join(", ", names),
        "Move them to files, then try again: " + fix);
  }

  /** One at most. A flush leaves the rows of a dropped table where they are, so they have none. */
  private static List<Owner> owners(Db catalog, String table) throws SQLException {
    OptionalLong id = ownerOfRows(catalog, table);
    if (id.isEmpty()) {
      return List.of();
    }
    return catalog.list(
        "SELECT table_id, table_name, schema_id, schema_name FROM ducklake_table t"
            + " JOIN ducklake_schema USING (schema_id) WHERE table_id = ? AND t.end_snapshot IS NULL",
        row -> new Owner(row.getLong(1), row.getString(2), row.getLong(3), row.getString(4)),
        id.getAsLong());
  }

  /** A flush skips a table whose {@code auto_compact} is off. Returns where it is, as arguments. */
  private static Optional<String> scopeThatStopsFlush(Db catalog, Owner owner) throws SQLException {
    String schema = ", schema => " + literal(owner.schema());
    Map<String, String> narrowestFirst = new LinkedHashMap<>();
    narrowestFirst.put(
        "scope = 'table' AND scope_id = " + owner.id(),
        schema + ", table_name => " + literal(owner.name()));
    narrowestFirst.put("scope = 'schema' AND scope_id = " + owner.schemaId(), schema);
    narrowestFirst.put("scope IS NULL", "");
    for (Map.Entry<String, String> scope : narrowestFirst.entrySet()) {
      Optional<String> value =
          catalog.text(
              "SELECT value FROM ducklake_metadata WHERE key = 'auto_compact' AND "
                  + scope.getKey());
      if (value.isPresent()) {
        return value.get().equals("true") ? Optional.empty() : Optional.of(scope.getValue());
      }
    }
    return Optional.empty();
  }
}
