package dev.fdl.cli;

import dev.fdl.Revision;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that pick a version. */
final class RevisionOptions {
  @Option(
      names = "--ref",
      paramLabel = "REV",
      description = "A branch, tag, id, v12 or main~2. Default: the default branch.")
  @Nullable String ref;

  boolean isGiven() {
    return ref != null;
  }

  Revision revision() {
    return ref == null ? Revision.head() : Revision.of(ref);
  }
}
