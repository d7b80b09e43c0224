package dev.fdl.internal.review;

import static java.util.Objects.requireNonNull;

import dev.fdl.Change;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.internal.ducklake.state.TableNames;
import dev.fdl.internal.storage.Versions;
import dev.fdl.lake.Named;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Picks the versions that changed one table, for its log. Records name tables, and do not give
 * their uuids. So a table gets its first name as a <i>mark</i>, and keeps that through renames. A
 * rebuild also gets the marks of the table that it replaces.
 */
public final class TableLog {
  /** The marks of the tables that a version changed, by their names. */
  private record Changed(Version version, Map<String, Set<String>> marks) {}

  /**
   * After each version, the marks of the names that renames have touched. Any other name is its own
   * mark.
   */
  private final Map<VersionId, Map<String, Set<String>>> renamed = new HashMap<>();

  private TableLog() {}

  /** {@code history} must be whole, with each version before its parents. */
  public static List<Version> filter(Versions versions, List<Version> history, String typed)
      throws IOException, SQLException {
    TableLog log = new TableLog();
    Deque<Changed> changed = new ArrayDeque<>();
    for (int i = history.size() - 1; i >= 0; i--) {
      Version version = history.get(i);
      changed.addFirst(log.follow(version, TableChanges.of(versions, versions.recordOf(version))));
    }
    Map<String, Set<String>> newest = new LinkedHashMap<>();
    changed.forEach(one -> one.marks().forEach(newest::putIfAbsent));
    Set<String> wanted = requireNonNull(newest.get(TableNames.among(newest.keySet(), typed)));
    return changed.stream()
        .filter(
            one ->
                one.marks().values().stream()
                    .anyMatch(marks -> !Collections.disjoint(marks, wanted)))
        .map(Changed::version)
        .toList();
  }

  private Changed follow(Version version, TableChanges changes) {
    Map<String, Set<String>> before = afterParent(version, 0);
    Map<String, Set<String>> moved = new HashMap<>();
    Map<String, Set<String>> changed = new LinkedHashMap<>();
    for (Change change : changes.changes()) {
      String name = Named.fold(change.name());
      Optional<String> earlier = TableChanges.earlierName(change).map(Named::fold);
      if (earlier.isPresent()) {
        Set<String> marks = new HashSet<>(marksOf(before, earlier.get()));
        // A table that takes the name of one that is dropped is its rebuild.
        if (changes.has("drop_table", name)) {
          marks.addAll(marksOf(before, name));
        }
        moved.put(name, marks);
        moved.putIfAbsent(earlier.get(), Set.of(version.id() + earlier.get()));
        changed.put(earlier.get(), marks);
      } else if (change.kind().equals("create_table") && version.parents().size() > 1) {
        moved.put(name, marksOf(afterParent(version, 1), name));
      }
    }
    Map<String, Set<String>> after = moved.isEmpty() ? before : new HashMap<>(before);
    after.putAll(moved);
    renamed.put(version.id(), after);
    changes
        .changes()
        .forEach(
            change ->
                changed.put(Named.fold(change.name()), marksOf(after, Named.fold(change.name()))));
    return new Changed(version, changed);
  }

  private Map<String, Set<String>> afterParent(Version version, int parent) {
    return version.parents().size() > parent
        ? renamed.getOrDefault(version.parents().get(parent), new HashMap<>())
        : new HashMap<>();
  }

  private static Set<String> marksOf(Map<String, Set<String>> renamed, String name) {
    return renamed.getOrDefault(name, Set.of(name));
  }
}
