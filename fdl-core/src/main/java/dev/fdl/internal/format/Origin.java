package dev.fdl.internal.format;

import dev.fdl.VersionId;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The content of {@code origin.json}: where a clone came from, and how its last sync left the two.
 *
 * @param agreed for each ref, the last version that it reached on both sides
 * @param ours the clone's refs when they were last read, so that one that has not changed needs no
 *     request
 * @param theirs the origin's
 * @param keep versions that the next merge with the origin may start from. No sweep expires them
 */
public record Origin(
    String location, List<Seen> agreed, List<Seen> ours, List<Seen> theirs, List<VersionId> keep) {
  /** A ref's path and version. {@code modified} is its file's time in a listing. */
  public record Seen(String ref, VersionId version, Optional<String> modified) {}

  public static Origin at(String location) {
    return new Origin(location, List.of(), List.of(), List.of(), List.of());
  }

  public Origin keeping(Collection<VersionId> more) {
    return new Origin(
        location,
        agreed,
        ours,
        theirs,
        Stream.concat(keep.stream(), more.stream()).distinct().toList());
  }
}
