package dev.fdl.internal.merge;

import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.ducklake.state.LakeState.FileId;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Finds the files of a working catalog that a prune or a repair has taken away. */
final class MissingFiles {
  private MissingFiles() {}

  /**
   * Those that are gone, or whose delete file is. What the branch's tip names is not looked for.
   */
  static Set<FileId> among(
      RowEngine engine, Map<FileId, Optional<Key>> files, Map<FileId, Optional<Key>> ofTip)
      throws IOException {
    Store store = engine.repo().store();
    Set<FileId> missing = ConcurrentHashMap.newKeySet();
    Parallel.forEach(
        files.entrySet().stream()
            .filter(file -> !file.getValue().equals(ofTip.get(file.getKey())))
            .toList(),
        store.concurrency(),
        file -> {
          for (Key key :
              Stream.concat(Stream.of(file.getKey().key()), file.getValue().stream()).toList()) {
            if (engine.drafts().find(key).isEmpty() && store.stat(key).isEmpty()) {
              missing.add(file.getKey());
            }
          }
        });
    return missing;
  }
}
