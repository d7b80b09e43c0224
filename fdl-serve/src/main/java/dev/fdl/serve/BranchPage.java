package dev.fdl.serve;

import dev.fdl.Version;
import dev.fdl.common.text.Text;
import java.util.List;
import java.util.Optional;

/**
 * What a branch would bring to the default one.
 *
 * @param verdict whether it can be merged, with {@code style} for its colour
 * @param ahead the newest of its versions that the default branch lacks
 */
record BranchPage(
    String name,
    String onto,
    VersionCard tip,
    VersionCard ontoTip,
    List<Figure> figures,
    String verdict,
    String style,
    List<Obstacle> obstacles,
    Optional<ChangesBox> changes,
    List<VersionCard> ahead,
    String moreAhead) {
  private static final int SHOWN_VERSIONS = 20;

  /** A conflict, without its values. */
  record Obstacle(String object, String detail) {}

  /**
   * Takes no changes for a branch that is merged already, and no conflicts if those are not known.
   */
  static BranchPage of(
      Timeline timeline,
      String name,
      Version onto,
      Version tip,
      Optional<ChangesBox> changes,
      Optional<List<ConflictCard>> conflicts) {
    String target = timeline.history().defaultBranch();
    List<Version> ahead = timeline.missingFrom(onto, tip);
    String verdict = "Whether it conflicts with " + target + " is not known.";
    String style = "";
    if (changes.isEmpty()) {
      verdict = "Nothing to merge: " + target + " has all of this branch.";
    } else if (conflicts.isPresent()) {
      verdict =
          conflicts.get().isEmpty()
              ? "No conflicts with " + target + "."
              : "It conflicts with " + target + ".";
      style = conflicts.get().isEmpty() ? "good" : "bad";
    }
    return new BranchPage(
        name,
        target,
        VersionCard.of(tip, timeline),
        VersionCard.of(onto, timeline),
        List.of(
            new Figure(Text.grouped(ahead.size()), "ahead"),
            new Figure(Text.grouped(timeline.missingFrom(tip, onto).size()), "behind")),
        verdict,
        style,
        conflicts.orElse(List.of()).stream()
            .map(conflict -> new Obstacle(conflict.name(), conflict.detail()))
            .toList(),
        changes,
        ahead.stream()
            .limit(SHOWN_VERSIONS)
            .map(version -> VersionCard.of(version, timeline))
            .toList(),
        ahead.size() > SHOWN_VERSIONS
            ? "and " + Text.grouped((long) ahead.size() - SHOWN_VERSIONS) + " more"
            : "");
  }
}
