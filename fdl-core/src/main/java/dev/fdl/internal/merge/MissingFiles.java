package dev.fdl.internal.merge;

import static java.util.Objects.requireNonNull;

import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.ducklake.state.LakeState.FileId;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Finds the files of a working catalog that a prune or a repair has taken away. */
final class MissingFiles {
  private MissingFiles() {}

  /**
   * Those of the files that are gone, or whose delete file is. What the branch's tip names is taken
   * to be there.
   */
  static Set<FileId> among(
      RowEngine engine, Map<FileId, Optional<Key>> files, Map<FileId, Optional<Key>> ofTip)
      throws IOException {
    Store store = engine.repo().store();
    Set<FileId> missing = ConcurrentHashMap.newKeySet();
    List<FileId> suspects =
        files.keySet().stream()
            .filter(file -> !Objects.equals(files.get(file), ofTip.get(file)))
            .toList();
    Parallel.forEach(
        suspects,
        store.concurrency(),
        file -> {
          for (Key key :
              Stream.concat(Stream.of(file.key()), requireNonNull(files.get(file)).stream())
                  .toList()) {
            if (engine.drafts().find(key).isEmpty() && store.stat(key).isEmpty()) {
              missing.add(file);
            }
          }
        });
    return missing;
  }
}
