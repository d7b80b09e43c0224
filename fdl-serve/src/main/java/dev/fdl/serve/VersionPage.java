package dev.fdl.serve;

import dev.fdl.Repo;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * All about one version.
 *
 * @param branch the one on whose line it lies, if any
 * @param comparedWith its first parent
 */
record VersionPage(
    VersionCard card,
    String id,
    String branch,
    Optional<VersionCard> comparedWith,
    boolean isFirst,
    boolean expired,
    boolean damaged,
    boolean readable,
    List<Figure> figures,
    Optional<AttachBox> attach,
    ChangesBox changes,
    Optional<Checks> checks,
    List<TableCard> tables,
    List<StoredSql> queries,
    List<Relative> relatives) {
  /** A parent or a child. */
  record Relative(String relation, VersionCard card) {}

  /** The record's member of that name. */
  record Checks(List<String> passed, List<String> skipped, boolean overridden) {}

  record Recorded(Optional<Checks> checks) {}

  static VersionPage of(
      Repo repo,
      Timeline timeline,
      Version version,
      VersionDetails details,
      ChangesBox changes,
      Address address,
      boolean hasTablePages) {
    List<Relative> relatives = new ArrayList<>();
    for (Version child : timeline.childrenOf(version.id())) {
      relatives.add(new Relative("Next", VersionCard.of(child, timeline)));
    }
    for (VersionId id : version.parents()) {
      String relation = id.equals(version.parents().get(0)) ? "Previous" : "Merged in";
      timeline
          .find(id)
          .ifPresent(
              parent -> relatives.add(new Relative(relation, VersionCard.of(parent, timeline))));
    }
    VersionDetails.Contents lake = details.contents().orElse(VersionDetails.Contents.NONE);
    return new VersionPage(
        VersionCard.of(version, timeline),
        version.id().text(),
        timeline.branchOf(version).orElse(""),
        timeline.parentOf(version).map(parent -> VersionCard.of(parent, timeline)),
        version.parents().isEmpty(),
        details.expired(),
        details.damaged(),
        details.contents().isPresent(),
        Figure.of(version, details.contents()),
        details
            .contents()
            .map(unused -> AttachBox.of(repo, timeline, version, lake, lake.first(), address)),
        changes,
        Json.parse(version.toJson(), version.id().text()).asLenient(Recorded.class).checks(),
        TableCard.of(version, lake, hasTablePages),
        StoredSql.of(lake),
        relatives);
  }
}
