package dev.fdl.serve.internal.pages;

import dev.fdl.Ref;
import dev.fdl.Version;
import dev.fdl.serve.internal.history.Timeline;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The branches or the tags, newest first, after the default branch. */
record RefList(String heading, List<Model> first, List<Model> rest, String more) {
  private static final int SHOWN = 6;

  static List<RefList> of(Timeline timeline) {
    return Stream.of(
            of(timeline, Ref.Kind.BRANCH, "Branches", "refs/heads/"),
            of(timeline, Ref.Kind.TAG, "Tags", "refs/tags/"))
        .filter(list -> !list.first().isEmpty())
        .toList();
  }

  /** A ref has no card if it, or its version's record, is damaged. */
  private static RefList of(Timeline timeline, Ref.Kind kind, String heading, String folder) {
    String word = kind.name().toLowerCase(Locale.ROOT);
    Comparator<Ref> oldestFirst =
        Comparator.comparing(timeline::isDefault)
            .thenComparing(
                ref -> timeline.find(ref.version()).map(Version::createdAt).orElse(Instant.MIN))
            .thenComparing(Ref::version)
            .thenComparing(Timeline.BY_NAME);
    List<Model> all = new ArrayList<>();
    for (Ref ref :
        timeline.history().refs().stream()
            .filter(one -> one.kind() == kind)
            .sorted(oldestFirst.reversed())
            .toList()) {
      String link =
          timeline.hasPage(ref) ? PagePaths.branch(ref.name()) : PagePaths.version(ref.version());
      Optional<VersionCard> card =
          timeline.find(ref.version()).map(version -> VersionCard.of(version, timeline));
      all.add(
          Model.of("kind", word)
              .with("name", ref.name())
              .with("link", link)
              .with("card", card)
              .with("isTag", kind == Ref.Kind.TAG));
    }
    for (String path : timeline.history().damagedRefs()) {
      if (path.startsWith(folder)) {
        all.add(Model.of("kind", word).with("name", path.substring(folder.length())));
      }
    }
    int shown = Math.min(SHOWN, all.size());
    return new RefList(
        heading, all.subList(0, shown), all.subList(shown, all.size()), Figure.past(SHOWN, all));
  }
}
