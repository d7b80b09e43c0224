package dev.fdl.internal.ducklake.catalog;

import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.FdlException;
import dev.fdl.common.sql.Db;
import dev.fdl.common.text.Text;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Refuses a catalog that holds something which a copy would drop. */
public final class CatalogCheck {
  private CatalogCheck() {}

  static Catalog frozen(Catalog catalog) throws SQLException {
    Map<String, Long> widths = new TreeMap<>();
    Listings.list(
            () ->
                catalog.list(
                    "SELECT table_name, column_count FROM duckdb_tables() WHERE database_name = ?",
                    row -> Map.entry(row.getString(1), row.getLong(2)),
                    catalog.alias()))
        .forEach(table -> widths.put(table.getKey(), table.getValue()));
    check(
        catalog,
        "The version's catalog",
        false,
        widths.keySet(),
        table -> !Long.valueOf(table.columns().size()).equals(widths.get(table.sqlName())));
    return catalog;
  }

  public static void working(Db sqlite) throws SQLException {
    List<String> tables = tablesOf(sqlite);
    tables.remove(Guards.LOG_TABLE);
    String what = "The working catalog";
    boolean isNewer =
        tables.contains(CatalogTable.METADATA.sqlName()) && NewerFormat.isFormatOf(sqlite);
    if (isNewer) {
      tables.remove(NewerFormat.ADDED_TABLE);
    }
    check(sqlite, what, isNewer, tables, table -> true);
    if (isNewer) {
      NewerFormat.requireLossless(sqlite, what);
    } else {
      NewerFeatures.refuse(sqlite, what, false);
    }
  }

  public static List<String> tablesOf(Db sqlite) throws SQLException {
    List<String> tables =
        sqlite.list("SELECT name FROM sqlite_master WHERE type = 'table'", row -> row.getString(1));
    tables.removeIf(name -> name.startsWith("sqlite_"));
    return tables;
  }

  private static void check(
      Db db,
      String what,
      boolean isNewer,
      Collection<String> tables,
      Predicate<CatalogTable> needsColumnCheck)
      throws SQLException {
    Set<String> others = new TreeSet<>(tables);
    if (!isNewer && others.contains(CatalogTable.METADATA.sqlName())) {
      checkFormat(db, what);
    }
    for (CatalogTable table : CatalogTable.values()) {
      if (!others.remove(table.sqlName())) {
        throw new FdlException(
            what + " lacks DuckLake's table " + table.sqlName(), "Use a whole DuckLake catalog.");
      }
      if (needsColumnCheck.test(table)) {
        checkColumns(db, what, table, isNewer ? NewerFormat.addedColumns(table) : List.of());
      }
    }
    for (String table : others) {
      if (!InlinedData.isTable(table)) {
        throw unknown(what + " has the table " + Text.quote(table));
      }
    }
    InlinedData.refuse(db, what, others);
  }

  private static void checkFormat(Db db, String what) throws SQLException {
    String format =
        db.text("SELECT value FROM ducklake_metadata WHERE key = 'version'").orElse("unknown");
    if (format.equals(NewerFormat.FORMAT)) {
      throw new FdlException(
          what
              + " has DuckLake format "
              + format
              + ", which another tool published, and fdl reads versions in "
              + CatalogTable.FORMAT,
          "Adopt the repository into a new one with init --from, which converts it.");
    } else if (!format.equals(CatalogTable.FORMAT)) {
      throw new FdlException(
          "%s has DuckLake format %s, and fdl knows only %s and %s"
              .formatted(what, format, CatalogTable.FORMAT, NewerFormat.FORMAT),
          "Use a newer fdl. Or check out a second working catalog, attach both in the DuckDB that wrote this one, and copy the tables over.");
    }
  }

  private static void checkColumns(Db db, String what, CatalogTable table, List<String> leftOut)
      throws SQLException {
    Set<String> found = new TreeSet<>();
    db.forEach(
        "SELECT name FROM pragma_table_info(" + literal(table.sqlName()) + ")",
        row -> found.add(row.getString(1)));
    for (Column column : table.columns()) {
      if (!found.remove(column.name())) {
        throw new FdlException(
            what + " lacks the column " + table.sqlName() + "." + column.name(),
            "Use a whole DuckLake catalog.");
      }
    }
    leftOut.forEach(found::remove);
    if (!found.isEmpty()) {
      throw unknown(what + " has the column " + table.sqlName() + "." + found.iterator().next());
    }
  }

  private static FdlException unknown(String finding) {
    return new FdlException(
        finding + ", which is not part of DuckLake 1.0 and would be lost",
        "Drop it if you added it. If DuckDB did, a newer fdl may know it.");
  }
}
