package dev.fdl.cli;

import dev.fdl.RetentionOptions;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say which versions to keep. */
final class RetentionFlags {
  @Option(
      names = "--keep",
      paramLabel = "N",
      description = "Keep the newest N versions of each branch.")
  @Nullable Integer keep;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      converter = TimeOption.class,
      description = "Keep the versions made since a time, such as 2026-12-01 or 30d.")
  @Nullable Instant since;

  boolean isGiven() {
    return keep != null || since != null;
  }

  RetentionOptions options(Subcommand command) {
    RetentionOptions options = RetentionOptions.defaults();
    if (keep != null) {
      if (keep < 1) {
        throw command.misuse("--keep must be 1 or more: a branch always keeps its tip.");
      }
      options = options.withKeep(keep);
    }
    return since == null ? options : options.withSince(since);
  }
}
