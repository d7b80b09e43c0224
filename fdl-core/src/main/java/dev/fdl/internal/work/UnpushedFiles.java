package dev.fdl.internal.work;

import dev.fdl.FdlException;
import dev.fdl.VersionId;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.SweepList;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Lists in the repository the files that a working catalog's unpushed commits need, so that a prune
 * spares them even after their base has expired.
 */
public final class UnpushedFiles {
  private UnpushedFiles() {}

  /** Where this state's list belongs, if it has unpushed commits. */
  static Optional<Key> keyOf(WorkState state) {
    return state.pending().isEmpty()
        ? Optional.empty()
        : state.head().map(head -> new Key(Layout.UNPUSHED + head));
  }

  /** Writes the list if it is missing, and only then removes the one that it replaces. */
  static void update(Storage repo, WorkingCatalog work, Optional<Key> earlier) {
    Optional<Key> key = keyOf(work.state());
    try {
      if (key.isPresent() && repo.store().stat(key.get()).isEmpty()) {
        repo.put(key.get(), Body.of(new SweepList(Set.of(), files(work)).toBytes()));
      }
      repo.tidy(earlier.filter(old -> !key.equals(earlier)).stream().toList());
    } catch (IOException | FdlException e) {
      if (!key.equals(earlier)) {
        repo.progress()
            .note(
                "A prune does not know of the unpushed commits yet, and may delete files of their"
                    + " base. The next command on this working catalog tries again to tell it.");
      }
    }
  }

  /** A rebase reads the base's files too, even those that the commits dropped. */
  private static Set<Key> files(WorkingCatalog work) throws IOException {
    Versions versions = work.versions();
    Set<Key> files = new TreeSet<>();
    for (VersionId id : work.state().pending()) {
      files.addAll(versions.files(versions.get(id)));
    }
    Optional<VersionId> base = work.state().base().filter(versions::isLocal);
    if (base.isPresent()) {
      files.addAll(versions.files(versions.get(base.get())));
    }
    return files;
  }

  /** For a working catalog that is about to be deleted. */
  public static void release(Storage repo, Path work) throws IOException {
    WorkFolder folder = WorkFolder.of(work);
    if (folder.hasState()) {
      keyOf(folder.peek()).ifPresent(key -> repo.tidy(List.of(key)));
    }
  }
}
