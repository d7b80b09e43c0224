package dev.fdl.serve;

import dev.fdl.Ref;
import dev.fdl.Version;
import dev.fdl.common.text.Text;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The branches or the tags, newest first, after the default branch. */
record RefList(String heading, List<Entry> first, List<Entry> rest, String more) {
  private static final int SHOWN = 6;
  private static final Pattern DIGITS = Pattern.compile("\\d{1,18}");

  /** A ref. It has no card if it, or its version's record, is damaged. */
  record Entry(String kind, String name, String link, Optional<VersionCard> card) {}

  static List<RefList> of(Timeline timeline) {
    return Stream.of(
            of(timeline, Ref.Kind.BRANCH, "Branches", "refs/heads/"),
            of(timeline, Ref.Kind.TAG, "Tags", "refs/tags/"))
        .filter(list -> !list.first().isEmpty())
        .toList();
  }

  private static RefList of(Timeline timeline, Ref.Kind kind, String heading, String folder) {
    String word = kind.name().toLowerCase(Locale.ROOT);
    Comparator<Ref> oldestFirst =
        Comparator.comparing(timeline::isDefault)
            .thenComparing(
                ref -> timeline.find(ref.version()).map(Version::createdAt).orElse(Instant.MIN))
            .thenComparing(Ref::version)
            .thenComparing(ref -> byNumber(ref.name()));
    List<Entry> all =
        Stream.concat(
                timeline.history().refs().stream()
                    .filter(ref -> ref.kind() == kind)
                    .sorted(oldestFirst.reversed())
                    .map(
                        ref ->
                            new Entry(
                                word,
                                ref.name(),
                                timeline.hasPage(ref)
                                    ? PagePaths.branch(ref.name())
                                    : PagePaths.version(ref.version()),
                                timeline
                                    .find(ref.version())
                                    .map(version -> VersionCard.of(version, timeline)))),
                timeline.history().damagedRefs().stream()
                    .filter(path -> path.startsWith(folder))
                    .map(
                        path ->
                            new Entry(word, path.substring(folder.length()), "", Optional.empty())))
            .toList();
    int shown = Math.min(SHOWN, all.size());
    return new RefList(
        heading,
        all.subList(0, shown),
        all.subList(shown, all.size()),
        shown < all.size() ? Text.grouped((long) all.size() - shown) + " older" : "");
  }

  /** Makes {@code r10} sort after {@code r9}. */
  private static String byNumber(String name) {
    return DIGITS
        .matcher(name)
        .replaceAll(number -> "0".repeat(18 - number.group().length()) + number.group());
  }
}
