package dev.fdl.internal.merge;

import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.LakeState.FileId;
import dev.fdl.store.Store;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds which of their new files the result can take as they are. A file holds the ids of its
 * columns, so those must not have changed. Most files get their row ids from the catalog, and can
 * be given others. But one that an update or a compaction wrote holds its row ids too.
 */
final class FileSharing {
  private static final String ROW_ID_COLUMN = "_ducklake_internal_row_id";

  private final Store store;
  private final TableSides.Side theirs;
  private final List<FileId> files;
  private final IdMap known;
  private final IdMap all;
  private @Nullable Set<FileId> withRowIds;

  /**
   * Reads nothing yet.
   *
   * @param known the result's ids for those of their rows that the base had
   * @param all the result's ids for all their rows
   */
  FileSharing(Store store, TableSides table, IdMap known, IdMap all) {
    this.store = store;
    this.theirs = table.theirs;
    this.files = theirs.added.stream().filter(file -> !table.ours.files.containsKey(file)).toList();
    this.known = known;
    this.all = all;
  }

  /** Whether all their new files can be taken. Footers are read only if the catalog cannot tell. */
  boolean takesAll() throws IOException, SQLException {
    if (files.isEmpty()) {
      return true;
    } else if (!theirs.part.columns().keepsIds()) {
      return false;
    } else if (all.keepsIds()) {
      return true;
    }
    // A new row that was updated or compacted has left a gap in the ids of the intact files.
    List<IdMap.Range> intact = new ArrayList<>();
    for (FileId file : files) {
      CatalogState.FileRow row = row(file);
      if (!row.compacted() && row.deleteId().isEmpty()) {
        long first = row.firstRowId().orElseThrow();
        intact.add(new IdMap.Range(first, first + row.rows(), 0));
      }
    }
    boolean onlyBaseRowsMoved = known.gaps().then(new IdMap(intact).gaps()).then(all).isEmpty();
    if (onlyBaseRowsMoved && theirs.touched.isEmpty()) {
      return files.stream().allMatch(this::isOneRun);
    }
    Set<FileId> fixed = withRowIds();
    return files.stream()
        .allMatch(
            file -> fixed.contains(file) ? onlyBaseRowsMoved && known.keepsIds() : isOneRun(file));
  }

  /** The files whose rows get their ids from the catalog, and can so be given any. */
  List<FileId> plainFiles() throws IOException, SQLException {
    if (!theirs.part.columns().keepsIds()) {
      return List.of();
    }
    Set<FileId> fixed = withRowIds();
    return files.stream().filter(file -> !fixed.contains(file) && isOneRun(file)).toList();
  }

  /**
   * The result's ids for their rows. Their new rows have any only if it took some of their files.
   */
  IdMap rowIds(LakeState result) {
    return files.stream().anyMatch(result.files()::containsKey) ? all : known;
  }

  private CatalogState.FileRow row(FileId file) {
    return theirs.table.lake().row(file);
  }

  /** Whether the file's rows get consecutive ids in the result. */
  private boolean isOneRun(FileId file) {
    OptionalLong first = row(file).firstRowId();
    return first.isPresent() && all.startOf(first.getAsLong(), row(file).rows()).isPresent();
  }

  /** The files that may hold row ids. Their footers tell, and reading those takes no extension. */
  private Set<FileId> withRowIds() throws IOException, SQLException {
    if (withRowIds == null) {
      Set<FileId> found = ConcurrentHashMap.newKeySet();
      boolean encrypted = theirs.table.lake().catalog().isEncrypted();
      Parallel.forEach(
          files,
          store.concurrency(),
          file -> {
            if (encrypted || mayHoldRowIds(file)) {
              found.add(file);
            }
          });
      withRowIds = found;
    }
    return withRowIds;
  }

  private boolean mayHoldRowIds(FileId file) throws IOException {
    CatalogState.FileRow row = row(file);
    long length = Math.min(row.bytes(), row.footerBytes() + 8);
    Optional<InputStream> footer =
        row.footerBytes() > 0
            ? store.openRange(file.key(), row.bytes() - length, length)
            : Optional.empty();
    if (footer.isEmpty()) {
      return true;
    }
    try (InputStream in = footer.get()) {
      return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1).contains(ROW_ID_COLUMN);
    }
  }
}
