package dev.fdl.internal.merge;

import dev.fdl.VersionId;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.Picks;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Versions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Keeps track of the old files that reverts and undos bring back. A merge cannot tell them from new
 * files by its three states alone, and could take the same rows twice. So a revert names the tables
 * in its record.
 */
public final class RestoredFiles {
  /** The member that a revert adds to its record. */
  public record Note(Optional<Restored> restored) {}

  /** The version reverted to, and the uuids of the tables that got files back. */
  public record Restored(VersionId from, List<String> tables) {}

  /** Stands for every table among their uuids. */
  static final String ANY_TABLE = "*";

  private RestoredFiles() {}

  static boolean bringsFilesBack(VersionRecord version) {
    return version.json().as(Note.class).restored().isPresent();
  }

  /** The members for the record of a revert to {@code from}. */
  public static Note note(VersionId from, LakeState before, LakeState after) {
    List<String> tables =
        after.files().keySet().stream()
            .filter(file -> !before.files().containsKey(file))
            .map(LakeState.FileId::table)
            .distinct()
            .toList();
    return new Note(tables.isEmpty() ? Optional.empty() : Optional.of(new Restored(from, tables)));
  }

  /**
   * The uuids of the tables in which two versions may have got the same rows apart: each by a
   * revert, or one by a revert to a version outside its own history.
   */
  static Set<String> onBothSides(Versions versions, VersionId ourTip, VersionId theirTip)
      throws IOException {
    Set<String> tables = new HashSet<>();
    Set<String> ours = onOneSide(versions, ourTip, theirTip, tables);
    Set<String> theirs = onOneSide(versions, theirTip, ourTip, tables);
    List<VersionRecord> ourUndos = undos(versions, ourTip, theirTip);
    List<VersionRecord> theirUndos = undos(versions, theirTip, ourTip);
    // An undo may have brought rows back to any table.
    ours.stream()
        .filter(table -> theirs.contains(table) || !theirUndos.isEmpty())
        .forEach(tables::add);
    theirs.stream().filter(table -> !ourUndos.isEmpty()).forEach(tables::add);
    if (mayOverlap(versions, ourUndos, theirUndos) || mayOverlap(versions, theirUndos, ourUndos)) {
      tables.add(ANY_TABLE);
    }
    return tables;
  }

  private static List<VersionRecord> undos(Versions versions, VersionId side, VersionId other)
      throws IOException {
    Picks picks = new Picks(new Ancestry(versions));
    List<VersionRecord> undos = new ArrayList<>();
    for (VersionRecord replay : picks.replays(List.of(side), List.of(other))) {
      if (picks.takesBack(replay)) {
        undos.add(replay);
      }
    }
    return undos;
  }

  /** Whether one side undid a merge, and the other a version that this merge had brought in. */
  private static boolean mayOverlap(
      Versions versions, List<VersionRecord> undos, List<VersionRecord> others) throws IOException {
    List<VersionId> undone = others.stream().flatMap(undo -> undo.undoes().stream()).toList();
    for (VersionId id : undos.stream().flatMap(undo -> undo.undoes().stream()).toList()) {
      List<VersionId> parents = versions.get(id).parents();
      if (parents.size() > 1
          && !Collections.disjoint(
              undone, new Ancestry(versions).onlyIn(parents.get(1), parents.get(0)))) {
        return true;
      }
    }
    return false;
  }

  /**
   * The tables in which the reverts of one side restored files. Those whose files came from outside
   * its history are also added to {@code borrowed}.
   */
  private static Set<String> onOneSide(
      Versions versions, VersionId side, VersionId other, Set<String> borrowed) throws IOException {
    Ancestry history = new Ancestry(versions);
    Set<String> all = new HashSet<>();
    for (VersionId id : history.onlyIn(side, other)) {
      if (versions.get(id).isRepaired()) {
        // It may have lost a parent, and with that the record of rows that both sides have.
        borrowed.add(ANY_TABLE);
      }
      Optional<Restored> restored = versions.get(id).json().as(Note.class).restored();
      if (restored.isPresent()) {
        List<String> tables = restored.get().tables();
        all.addAll(tables);
        VersionId from = restored.get().from();
        if (versions.find(from).isEmpty() || !history.reaches(id, from)) {
          borrowed.addAll(tables);
        }
      }
    }
    return all;
  }
}
