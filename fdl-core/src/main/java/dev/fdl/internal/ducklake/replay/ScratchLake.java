package dev.fdl.internal.ducklake.replay;

import static dev.fdl.common.sql.Sql.literal;
import static java.util.Objects.requireNonNull;

import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.LakeState.FileId;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.store.Key;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/**
 * A throwaway catalog whose tables are chosen files of other catalogs, under chosen columns.
 * DuckLake reads them, so deletes, defaults, widened types and name mappings keep their meaning. It
 * has no statistics, since some of DuckLake's filters by those miss rows.
 */
public final class ScratchLake {
  /** A file's id here is its table's times this, plus its number. */
  private static final long IDS_PER_TABLE = 1L << 32;

  private final Catalog catalog;
  private final String dataDir;
  private final Function<Key, Optional<Path>> localCopy;
  private long tables;

  /**
   * Starts the catalog.
   *
   * @param localCopy gives the path of a file that is not in the repository yet
   */
  public ScratchLake(
      Catalogs catalogs, Path file, String dataDir, Function<Key, Optional<Path>> localCopy)
      throws SQLException {
    this.catalog = catalogs.createEmpty(file, "/", Instant.EPOCH, new UUID(0, 0).toString());
    this.dataDir = dataDir;
    this.localCopy = localCopy;
    // The only snapshot must be later than any that a compacted file or a delete file names.
    catalog.execute(
        "BEGIN; UPDATE ducklake_schema SET path = ''; UPDATE ducklake_snapshot SET snapshot_id = %1$d, next_catalog_id = %1$d, next_file_id = %1$d"
            .formatted(1L << 60));
  }

  /**
   * Adds a table to the schema {@code main}.
   *
   * @param columns with the ids that the files have for them
   * @param files of {@code source}, each with a number that {@link #files} gives back
   */
  public void addTable(
      String name, CatalogState source, List<Shape.Field> columns, Map<FileId, Long> files)
      throws SQLException {
    long table = ++tables;
    long offset = table * IDS_PER_TABLE;
    catalog.execute(
        "INSERT INTO ducklake_table VALUES (?, uuid(), 0, NULL, 0, ?, '', true)", table, name);
    ShapeReplay.insert(catalog, table, columns, 0, null);
    if (files.isEmpty()) {
      return;
    }
    List<CopiedFiles.Move> data = new ArrayList<>();
    List<CopiedFiles.Move> deletes = new ArrayList<>();
    files.forEach(
        (file, number) -> {
          CatalogState.FileRow row = source.row(file);
          data.add(move(row.id(), offset + number, file.key()));
          requireNonNull(source.state().files().get(file))
              .ifPresent(
                  key -> deletes.add(move(row.deleteId().orElseThrow(), offset + number, key)));
        });
    String from = source.catalog().alias();
    String same =
        "%d AS table_id, 0 AS begin_snapshot, m.id AS data_file_id, m.path AS path, m.relative AS path_is_relative"
            .formatted(table);
    if (!deletes.isEmpty()) {
      CopiedFiles.write(catalog, deletes);
      catalog.execute(
          "INSERT INTO ducklake_delete_file BY NAME SELECT s.* REPLACE (%s, m.id AS delete_file_id) FROM %s.ducklake_delete_file AS s JOIN moves AS m ON delete_file_id = old_id"
              .formatted(same, from));
    }
    CopiedFiles.write(catalog, data);
    catalog.execute(
        """
        INSERT INTO ducklake_data_file BY NAME SELECT s.* REPLACE (%1$s, NULL AS partition_id, mapping_id + %3$d AS mapping_id)
        FROM %2$s.ducklake_data_file AS s JOIN moves AS m ON data_file_id = old_id;
        INSERT INTO ducklake_column_mapping SELECT DISTINCT mapping_id, table_id, 'map_by_name'
        FROM ducklake_data_file WHERE table_id = %4$d AND mapping_id IS NOT NULL;
        INSERT INTO ducklake_name_mapping BY NAME SELECT * REPLACE (mapping_id + %3$d AS mapping_id)
        FROM %2$s.ducklake_name_mapping WHERE mapping_id + %3$d IN (SELECT mapping_id FROM ducklake_column_mapping)
        """
            .formatted(same, from, offset, table));
  }

  private CopiedFiles.Move move(long oldId, long id, Key key) {
    Optional<Path> local = localCopy.apply(key);
    String path = local.map(Path::toString).orElse(key.path().substring(dataDir.length()));
    return new CopiedFiles.Move(oldId, id, path, local.isEmpty(), null, null, null);
  }

  public void finish() throws SQLException {
    catalog.execute(
        "UPDATE ducklake_metadata SET value = 'true' WHERE key = 'encrypted' AND EXISTS (FROM ducklake_data_file WHERE encryption_key <> ''); COMMIT");
    catalog.finish();
  }

  /**
   * A query for the {@code table_name}, {@code filename} and {@code number} of each file, once this
   * is attached under a name.
   */
  public static String files(String attachedAs, String dataPath) {
    return "SELECT table_name, if(f.path_is_relative, %s, '') || f.path AS filename, data_file_id %% %d AS number FROM __ducklake_metadata_%s.ducklake_data_file AS f JOIN __ducklake_metadata_%3$s.ducklake_table USING (table_id)"
        .formatted(literal(dataPath), IDS_PER_TABLE, attachedAs);
  }
}
