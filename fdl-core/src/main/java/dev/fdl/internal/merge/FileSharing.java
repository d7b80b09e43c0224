package dev.fdl.internal.merge;

import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.LakeState.FileId;
import dev.fdl.store.Store;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds which of their new files the result can take as they are. A file holds the ids of its
 * columns and, if an update or a compaction wrote it, of its rows. Those ids must stay right.
 */
final class FileSharing {
  private static final String ROW_ID_COLUMN = "_ducklake_internal_row_id";

  private final Store store;
  private final SideChanges theirs;
  private final List<FileId> files;
  private final IdMap known;
  private final IdMap all;
  private @Nullable Set<FileId> withRowIds;

  /**
   * Reads nothing yet.
   *
   * @param known the result's ids for their rows that the base had
   * @param all the same for all of their rows
   */
  FileSharing(Store store, SideChanges theirs, List<FileId> files, IdMap known, IdMap all) {
    this.store = store;
    this.theirs = theirs;
    this.files = files;
    this.known = known;
    this.all = all;
  }

  boolean takesAll() throws IOException, SQLException {
    if (files.isEmpty()) {
      return true;
    } else if (!theirs.part.columns().keepsIds()) {
      return false;
    } else if (all.keepsIds()) {
      return true;
    }
    // A new row that was updated or compacted has left a gap in the ids of the files that are
    // intact.
    IdMap intact =
        new IdMap(
            files.stream()
                .map(theirs.state::row)
                .filter(row -> !row.compacted() && row.deleteId().isEmpty())
                .map(
                    row ->
                        new IdMap.Range(
                            row.firstRowId().orElseThrow(),
                            row.firstRowId().orElseThrow() + row.rows(),
                            0))
                .toList());
    boolean onlyBaseRowsMoved = known.gaps().then(intact.gaps()).then(all).isEmpty();
    if (onlyBaseRowsMoved && theirs.touched.isEmpty()) {
      return files.stream().allMatch(this::isOneRun);
    }
    Set<FileId> baked = withRowIds();
    return files.stream()
        .allMatch(
            file -> baked.contains(file) ? onlyBaseRowsMoved && known.keepsIds() : isOneRun(file));
  }

  /** The files whose rows get their ids from the catalog, and can so be given any. */
  List<FileId> plainFiles() throws IOException, SQLException {
    if (!theirs.part.columns().keepsIds()) {
      return List.of();
    }
    Set<FileId> baked = withRowIds();
    return files.stream().filter(file -> !baked.contains(file) && isOneRun(file)).toList();
  }

  private boolean isOneRun(FileId file) {
    CatalogState.FileRow row = theirs.state.row(file);
    return row.firstRowId().isPresent()
        && all.startOf(row.firstRowId().getAsLong(), row.rows()).isPresent();
  }

  /** The catalog does not tell, but the footer does, and that takes no extension. */
  private Set<FileId> withRowIds() throws IOException, SQLException {
    if (withRowIds == null) {
      Set<FileId> found = ConcurrentHashMap.newKeySet();
      boolean encrypted = theirs.state.catalog().isEncrypted();
      Parallel.forEach(
          files,
          store.concurrency(),
          file -> {
            if (encrypted
                || footerOf(file).map(footer -> footer.contains(ROW_ID_COLUMN)).orElse(true)) {
              found.add(file);
            }
          });
      withRowIds = found;
    }
    return withRowIds;
  }

  private Optional<String> footerOf(FileId file) throws IOException {
    CatalogState.FileRow row = theirs.state.row(file);
    long length = Math.min(row.bytes(), row.footerBytes() + 8);
    Optional<InputStream> footer =
        row.footerBytes() > 0
            ? store.openRange(file.key(), row.bytes() - length, length)
            : Optional.empty();
    if (footer.isEmpty()) {
      return Optional.empty();
    }
    try (InputStream in = footer.get()) {
      return Optional.of(new String(in.readAllBytes(), StandardCharsets.ISO_8859_1));
    }
  }
}
