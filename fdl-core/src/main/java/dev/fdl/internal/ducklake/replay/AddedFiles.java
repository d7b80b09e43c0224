package dev.fdl.internal.ducklake.replay;

import static java.util.stream.Collectors.toSet;

import dev.fdl.StaleBaseException;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.CatalogTable;
import dev.fdl.internal.ducklake.catalog.LakeFiles;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.lake.DataFile;
import dev.fdl.lake.EngineEdits;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/** The part of a {@link Replay} that adds the files which an engine has written for one table. */
final class AddedFiles {
  private final Edit edit;
  private final long table;
  private final Shape shape;

  private AddedFiles(Edit edit, String uuid) {
    this.edit = edit;
    this.table = edit.id(uuid);
    this.shape = edit.merged.shape(uuid);
  }

  static void run(Edit edit, String uuid, List<EngineEdits.WrittenFile> files) throws SQLException {
    new AddedFiles(edit, uuid).add(files);
    files.forEach(
        file ->
            edit.merged.files().put(new LakeState.FileId(uuid, file.key(), 0), Optional.empty()));
  }

  private void add(List<EngineEdits.WrittenFile> files) throws SQLException {
    Catalog target = edit.target;
    String folder = edit.ours.dataDir() + LakeFiles.of(target).folderOfTable(table);
    Long partitioning =
        shape.partition().isEmpty()
            ? null
            : (Long)
                target.number(
                    "SELECT partition_id FROM ducklake_partition_info WHERE end_snapshot IS NULL AND table_id = ?",
                    table);
    long rowId =
        target.number(
            "SELECT coalesce(max(next_row_id), 0) FROM ducklake_table_stats WHERE table_id = ?",
            table);
    Set<Long> outermost = shape.children(Shape.TOP).stream().map(Shape.Field::id).collect(toSet());
    Set<Long> nested = shape.columns().stream().map(Shape.Field::parent).collect(toSet());
    try (DuckDBAppender data = appender(CatalogTable.DATA_FILE);
        DuckDBAppender partitions = appender(CatalogTable.FILE_PARTITION_VALUE);
        DuckDBAppender statistics = appender(CatalogTable.FILE_COLUMN_STATS)) {
      for (EngineEdits.WrittenFile file : files) {
        if (!file.key().path().startsWith(folder)) {
          throw new StaleBaseException("This work is stale: the table's folder has changed");
        }
        long id = edit.newFileId();
        data.beginRow()
            .append(id)
            .append(table)
            .append(edit.snapshotId())
            .appendNull()
            .appendNull();
        data.append(file.key().path().substring(folder.length())).append(true).append("parquet");
        data.append(file.rows()).append(file.bytes()).append(file.footerBytes()).append(rowId);
        data.append(partitioning).appendNull().appendNull().appendNull().endRow();
        rowId += file.rows();
        long index = 0;
        for (Optional<String> value : file.partition()) {
          partitions
              .beginRow()
              .append(id)
              .append(table)
              .append(index++)
              .append(value.orElse(null))
              .endRow();
        }
        for (Map.Entry<Long, DataFile.Statistics> column : file.statistics().entrySet()) {
          // DuckLake keeps statistics only for fields that have no fields.
          if (nested.contains(column.getKey())) {
            continue;
          }
          DataFile.Statistics known = column.getValue();
          Long nulls = known.nulls().isEmpty() ? null : (Long) known.nulls().getAsLong();
          Long values =
              nulls == null || !outermost.contains(column.getKey())
                  ? null
                  : (Long) (file.rows() - nulls);
          statistics
              .beginRow()
              .append(id)
              .append(table)
              .append(column.getKey())
              .appendNull()
              .append(values)
              .append(nulls);
          statistics.append(known.min().orElse(null)).append(known.max().orElse(null));
          statistics.append(known.hasNan().orElse(null)).appendNull().endRow();
        }
      }
      // Closing an appender hides its failures.
      data.flush();
      partitions.flush();
      statistics.flush();
    }
    edit.reserveRowIds(table, rowId);
    edit.note("inserted_into_table", table);
  }

  private DuckDBAppender appender(CatalogTable into) throws SQLException {
    return ((DuckDBConnection) edit.target.connection())
        .createAppender(edit.target.alias(), "main", into.sqlName());
  }
}
