package dev.fdl.internal.merge;

import dev.fdl.VersionId;
import dev.fdl.common.files.Scratch;
import dev.fdl.internal.ducklake.append.PlainFile;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Snapshot;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.TablePair;
import dev.fdl.internal.ducklake.state.TableState;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Tells which tables were made anew, rather than edited. Their rows follow from something else, so
 * two such results do not combine: totals that each went from 10 to 11 may add up to 12. A version
 * may store only a rebuild's changes, so its record names them.
 */
public record RebuiltTables(Set<String> ours, Set<String> theirs) {
  public static final RebuiltTables NONE = new RebuiltTables(Set.of(), Set.of());

  /** What the records of each side say, since the two parted. */
  static RebuiltTables of(Versions versions, VersionId ours, VersionId theirs) throws IOException {
    return new RebuiltTables(recorded(versions, ours, theirs), recorded(versions, theirs, ours));
  }

  static Set<String> recorded(Versions versions, VersionId side, VersionId other)
      throws IOException {
    Set<String> tables = new HashSet<>();
    for (VersionId id : new Ancestry(versions).onlyIn(side, other)) {
      versions.get(id).note().rebuilt().ifPresent(tables::addAll);
    }
    return tables;
  }

  RebuiltTables swapped() {
    return new RebuiltTables(theirs, ours);
  }

  /** The tables that work in a working catalog has replaced, or emptied and filled again. */
  public static List<TablePair> between(Storage repo, Catalog before, Catalog after)
      throws IOException, SQLException {
    if (Snapshot.onlyInsertsFollow(after, Snapshot.last(before).id())) {
      return List.of();
    }
    List<CatalogState> states = CatalogState.read(repo.config().dataDir(), before, after);
    List<TablePair> rebuilt = new ArrayList<>();
    for (TablePair pair : TablePair.all(states.get(0), states.get(1))) {
      if (pair.isReplaced() || isRefilled(repo, pair)) {
        rebuilt.add(pair);
      }
    }
    return rebuilt;
  }

  private static boolean isRefilled(Storage repo, TablePair pair) throws IOException, SQLException {
    TableState now = pair.after();
    Set<LakeState.FileId> gone = pair.before().files().keySet();
    gone.removeAll(now.files().keySet());
    Optional<LakeState.FileId> first =
        now.files().keySet().stream()
            .min(Comparator.comparingLong(file -> now.lake().row(file).id()));
    if (gone.isEmpty()
        || gone.size() < pair.before().size().files()
        || first.isEmpty()
        || now.lake().row(first.get()).compacted()
        || !now.hadDeletesSince(pair.before().lake().catalog())) {
      return false;
    }
    // An update of every row leaves no old file either.
    try (Scratch scratch = Scratch.create()) {
      return !PlainFile.carriesRowIds(
          repo.store(),
          first.get().key(),
          now.lake().row(first.get()).bytes(),
          now.lake().catalog(),
          scratch.resolve("footer"));
    }
  }
}
