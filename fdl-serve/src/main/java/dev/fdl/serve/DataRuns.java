package dev.fdl.serve;

import dev.fdl.Size;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import dev.fdl.lake.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Finds the runs of versions that changed only data. All in a run have the definitions of the
 * version before it, and their records give their sizes. So a site opens one catalog for a run,
 * however long.
 */
final class DataRuns {
  /**
   * A version's place in a run.
   *
   * @param sizes of the tables that have changed since {@code start}, by name
   */
  record Place(Version start, Map<String, Size> sizes) {
    List<Table> resize(List<Table> tables) {
      return tables.stream()
          .map(
              table ->
                  new Table(
                      table.id(),
                      table.uuid(),
                      table.schema(),
                      table.name(),
                      table.comment(),
                      table.fields(),
                      table.partitioning(),
                      sizes.getOrDefault(table.schema() + "." + table.name(), table.size())))
          .toList();
    }
  }

  private DataRuns() {}

  /** Leaves out the versions that start a run. */
  static Map<VersionId, Place> of(Timeline timeline, Predicate<Version> expired) {
    Map<VersionId, Place> places = new HashMap<>();
    for (int i = timeline.ids().size() - 1; i >= 0; i--) {
      timeline
          .find(timeline.ids().get(i))
          .filter(version -> !expired.test(version) && changedOnlyData(version))
          .ifPresent(
              version ->
                  timeline
                      .parentOf(version)
                      .filter(expired.negate())
                      .ifPresent(
                          parent -> {
                            Place before =
                                places.getOrDefault(parent.id(), new Place(parent, Map.of()));
                            Map<String, Size> sizes = new HashMap<>(before.sizes());
                            version
                                .changes()
                                .forEach(
                                    change ->
                                        sizes.put(
                                            change.name(), change.data().orElseThrow().after()));
                            places.put(version.id(), new Place(before.start(), sizes));
                          }));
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
