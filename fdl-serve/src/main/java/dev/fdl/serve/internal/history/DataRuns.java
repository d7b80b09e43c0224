package dev.fdl.serve.internal.history;

import dev.fdl.Change;
import dev.fdl.Size;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import dev.fdl.lake.Table;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Finds the runs of versions that changed only data. All in a run have the definitions of the
 * version before it, and their records give their sizes. So a site opens one catalog for a run,
 * however long.
 */
public final class DataRuns {
  /**
   * A version's place in a run.
   *
   * @param sizes of the tables that have changed since {@code start}, by name
   */
  public record Place(Version start, Map<String, Size> sizes) {
    Table resize(Table table) {
      Size size = sizes.getOrDefault(table.schema() + "." + table.name(), table.size());
      return new Table(
          table.id(),
          table.uuid(),
          table.schema(),
          table.name(),
          table.comment(),
          table.fields(),
          table.partitioning(),
          size);
    }
  }

  private DataRuns() {}

  /** Leaves out the versions that start a run. */
  public static Map<VersionId, Place> of(Timeline timeline, Predicate<Version> expired) {
    Map<VersionId, Place> places = new HashMap<>();
    for (int i = timeline.versions().size() - 1; i >= 0; i--) {
      Version version = timeline.versions().get(i);
      Optional<Version> parent = timeline.parentOf(version).filter(expired.negate());
      if (parent.isPresent() && !expired.test(version) && changedOnlyData(version)) {
        Place before = places.getOrDefault(parent.get().id(), new Place(parent.get(), Map.of()));
        Map<String, Size> sizes = new HashMap<>(before.sizes());
        for (Change change : version.changes()) {
          sizes.put(change.name(), change.data().orElseThrow().after());
        }
        places.put(version.id(), new Place(before.start(), sizes));
      }
    }
    return places;
  }

  private static boolean changedOnlyData(Version version) {
    JsonObject record = Json.parse(version.toJson(), version.id().text());
    return record.has("changes")
        && !record.has("changes_omitted")
        && version.changes().stream()
            .allMatch(change -> change.kind().equals("change_data") && change.data().isPresent());
  }
}
