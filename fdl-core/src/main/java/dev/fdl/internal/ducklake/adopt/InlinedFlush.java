package dev.fdl.internal.ducklake.adopt;

import dev.fdl.FdlException;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.internal.ducklake.catalog.InlinedData;
import dev.fdl.internal.ducklake.catalog.PlainNames;
import dev.fdl.internal.engine.Engines;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;

/**
 * Has the extension move a copy's inlined rows and deletes to files. It passes over dropped tables,
 * whose old snapshots need them too, so those are brought back for as long as it runs.
 */
public final class InlinedFlush {

  /** The catalog tables whose rows end when a table is dropped, and that a flush uses. */
  private static final List<String> TABLE_PARTS =
      List.of("table", "column", "partition_info", "sort_info", "data_file", "delete_file");

  /**
   * Finds the snapshots in which a data file has two delete files. A reader scans it once for each,
   * and so shows its rows twice. A commit's own checks cover the last snapshot.
   */
  private static final String DOUBLING_SNAPSHOTS =
      """
      SELECT DISTINCT snapshot_id FROM ducklake_delete_file a JOIN ducklake_delete_file b USING (data_file_id)
      JOIN ducklake_data_file f USING (data_file_id)
      JOIN ducklake_snapshot ON snapshot_id >= b.begin_snapshot AND snapshot_id < (SELECT max(snapshot_id) FROM ducklake_snapshot)
      WHERE a.delete_file_id <> b.delete_file_id AND a.begin_snapshot <= b.begin_snapshot
        AND coalesce(snapshot_id < a.end_snapshot, true) AND coalesce(snapshot_id < b.end_snapshot, true)
        AND coalesce(snapshot_id < f.end_snapshot, true) ORDER BY 1
      """;

  private static final String END_OF_DATA_FILE =
      "(SELECT f.end_snapshot FROM ducklake_data_file f WHERE f.data_file_id = ducklake_delete_file.data_file_id)";

  /** A schema or table, and the snapshot that dropped it. */
  private record Dropped(String kind, long id, String name, long snapshot) {}

  private InlinedFlush() {}

  public static void flush(CatalogCopy copy, Engines engines, String dataPath)
      throws IOException, SQLException {
    Set<Long> tables = copy.edit(catalog -> owners(catalog, copy.tables(catalog)));
    if (tables.isEmpty()) {
      return;
    }

    List<Dropped> dropped =
        copy.edit(
            catalog -> {
              reviveDeleteFiles(catalog, copy.tables(catalog));
              return prepare(catalog, tables);
            });
    try (Db lake = copy.attach(engines, dataPath, "")) {
      // A lake may require a message.
      lake.execute("BEGIN; CALL ducklake_set_commit_message('lake', 'fdl', 'Flush inlined rows')");
      lake.execute("CALL ducklake_flush_inlined_data('lake')");
      lake.execute("COMMIT");
      lake.execute("DETACH lake");
    } catch (SQLException e) {
      throw new FdlException(
          "DuckLake cannot flush the lake's inlined rows: "
              + Sql.reason(e).lines().findFirst().orElse(""),
          "Run CALL ducklake_flush_inlined_data('lake') on the lake, then run this again. Do that before copying a PostgreSQL catalog to a file.",
          e);
    }
    Set<Long> left =
        copy.edit(
            catalog -> {
              endDeleteFiles(catalog);
              restore(catalog, dropped);
              return owners(catalog, copy.tables(catalog));
            });
    if (!left.isEmpty()) {
      throw new FdlException(
          "DuckLake did not flush the inlined rows of the tables with the ids " + left,
          "Run CALL ducklake_flush_inlined_data('lake') on the lake, then run this again.");
    }
  }

  /** Refuses old snapshots that a flush has spoiled, be it this one or an earlier one. */
  public static void requireNoDoubledRows(CatalogCopy copy) throws SQLException {
    List<Long> spoiled =
        copy.edit(catalog -> catalog.list(DOUBLING_SNAPSHOTS, row -> row.getLong(1)));
    if (!spoiled.isEmpty()) {
      throw new FdlException(
          "Some old snapshots of this lake would show rows twice, through a fault in DuckLake's flush of inlined deletes",
          "Attach a copy of the catalog as lake, run this, and adopt that copy: CALL ducklake_expire_snapshots('lake', versions => "
              + spoiled
              + ");");
    }
  }

  /** The ids of the tables that have inlined rows or deletes, and that some snapshot still has. */
  private static Set<Long> owners(Db catalog, List<String> catalogTables) throws SQLException {
    Set<Long> owners = new TreeSet<>();
    for (String table : catalogTables) {
      OptionalLong id = InlinedData.ownerOfRows(catalog, table);
      if (id.isPresent()
          && catalog.exists("SELECT 1 FROM ducklake_table WHERE table_id = ?", id.getAsLong())) {
        owners.add(id.getAsLong());
      }
    }
    return owners;
  }

  private static List<Dropped> prepare(Db catalog, Set<Long> tables) throws SQLException {
    // A flush also passes over a table whose auto_compact is off.
    catalog.execute(
        "UPDATE ducklake_metadata SET key = 'fdl_auto_compact' WHERE key = 'auto_compact'");
    PlainNames.turnOn(catalog);
    List<Dropped> dropped = new ArrayList<>();
    for (long table : tables) {
      revive(catalog, "table", table).ifPresent(dropped::add);
      long schema =
          catalog.number(
              "SELECT schema_id FROM ducklake_table WHERE table_id = ? AND end_snapshot IS NULL",
              table);
      revive(catalog, "schema", schema).ifPresent(dropped::add);
    }
    return dropped;
  }

  private static Optional<Dropped> revive(Db catalog, String kind, long id) throws SQLException {
    Optional<Dropped> found =
        catalog
            .list(
                "SELECT %s_name, end_snapshot FROM ducklake_%1$s WHERE %1$s_id = ? ORDER BY begin_snapshot DESC LIMIT 1"
                    .formatted(kind),
                row -> new Dropped(kind, id, row.getString(1), row.getLong(2)),
                id)
            .stream()
            .filter(last -> last.snapshot() > 0)
            .findFirst();
    if (found.isPresent()) {
      long snapshot = found.get().snapshot();
      for (String part : partsOf(kind)) {
        catalog.execute(
            "UPDATE ducklake_%s SET end_snapshot = NULL WHERE %s_id = ? AND end_snapshot = ?"
                .formatted(part, kind),
            id,
            snapshot);
      }
      // Another may have taken its name since.
      rename(catalog, found.get(), "fdl_dropped_" + id);
    }
    return found;
  }

  /**
   * A flush merges inlined deletes only into a delete file that has not ended. For a data file that
   * has, it would write a second one beside the first.
   */
  private static void reviveDeleteFiles(Db catalog, List<String> catalogTables)
      throws SQLException {
    List<String> deletes =
        catalogTables.stream()
            .filter(name -> InlinedData.isTable(name) && name.contains("delete"))
            .toList();
    for (String table : deletes) {
      catalog.execute(
          "UPDATE ducklake_delete_file SET end_snapshot = NULL WHERE end_snapshot >= %s AND data_file_id IN (SELECT file_id FROM %s)"
              .formatted(END_OF_DATA_FILE, table));
    }
  }

  private static void endDeleteFiles(Db catalog) throws SQLException {
    catalog.execute(
        "UPDATE ducklake_delete_file SET end_snapshot = "
            + END_OF_DATA_FILE
            + " WHERE end_snapshot IS NULL");
  }

  private static void restore(Db catalog, List<Dropped> dropped) throws SQLException {
    catalog.execute(
        "UPDATE ducklake_metadata SET key = 'auto_compact' WHERE key = 'fdl_auto_compact'");
    for (Dropped one : dropped) {
      rename(catalog, one, one.name());
      for (String part : partsOf(one.kind())) {
        catalog.execute(
            "UPDATE ducklake_%s SET end_snapshot = ? WHERE %s_id = ? AND end_snapshot IS NULL"
                .formatted(part, one.kind()),
            one.snapshot(),
            one.id());
      }
    }
  }

  private static List<String> partsOf(String kind) {
    return kind.equals("table") ? TABLE_PARTS : List.of(kind);
  }

  private static void rename(Db catalog, Dropped dropped, String name) throws SQLException {
    catalog.execute(
        "UPDATE ducklake_%s SET %1$s_name = ? WHERE %1$s_id = ? AND end_snapshot IS NULL"
            .formatted(dropped.kind()),
        name,
        dropped.id());
  }
}
