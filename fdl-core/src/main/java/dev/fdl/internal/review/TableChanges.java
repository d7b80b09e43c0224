package dev.fdl.internal.review;

import dev.fdl.Change;
import dev.fdl.ExpiredException;
import dev.fdl.LakeDiff;
import dev.fdl.common.json.ChangeJson;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Versions;
import dev.fdl.lake.Named;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What one version did to tables since its first parent, mostly from its record alone.
 *
 * @param known false if that cannot be told any more, so that any table may have changed
 */
record TableChanges(List<Change> changes, boolean known) {
  static TableChanges of(Versions versions, VersionRecord version)
      throws IOException, SQLException {
    List<Change> recorded = ofTables(version.changes());
    boolean whole =
        version.json().has("changes")
            && !version.json().has("changes_omitted")
            && !version.isPythonLayout()
            && !version.isRepaired()
            && recorded.stream().flatMap(TableChanges::names).noneMatch(ChangeJson::mayBeCut);
    if (whole) {
      return new TableChanges(recorded, true);
    }
    try (LakeDiff diff = Compare.withParent(versions, version)) {
      return new TableChanges(ofTables(diff.changes()), true);
    } catch (ExpiredException cannotBeWorkedOut) {
      return new TableChanges(recorded, false);
    }
  }

  private static List<Change> ofTables(List<Change> changes) {
    return changes.stream().filter(change -> change.scope().equals("table")).toList();
  }

  /** The table's name and, if this renames it, its earlier one. */
  static Stream<String> names(Change change) {
    return Stream.concat(Stream.of(change.name()), earlierName(change).stream());
  }

  static Optional<String> earlierName(Change change) {
    return change.from().filter(from -> change.kind().equals("rename_table"));
  }

  /** The changes of tables that have or had a name. */
  Stream<Change> under(String name) {
    String wanted = Named.fold(name);
    return changes.stream()
        .filter(change -> names(change).map(Named::fold).anyMatch(wanted::equals));
  }

  boolean has(String kind, String name) {
    return under(name).anyMatch(change -> change.kind().equals(kind));
  }

  boolean mayAffect(Set<String> names) {
    return !known || names.stream().flatMap(this::under).findAny().isPresent();
  }
}
