package dev.fdl.cli.upkeep;

import dev.fdl.RetentionOptions;
import dev.fdl.cli.base.Subcommand;
import dev.fdl.cli.base.TimeOption;
import java.time.Instant;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The options that say which versions to keep. */
final class RetentionFlags {
  @Option(
      names = "--keep",
      paramLabel = "N",
      description = "Keep the newest N versions of each branch.")
  Optional<Integer> keep = Optional.empty();

  @Option(
      names = "--since",
      paramLabel = "TIME",
      converter = TimeOption.class,
      description = "Keep the versions made since a time, such as 2026-12-01 or 30d.")
  Optional<Instant> since = Optional.empty();

  boolean isGiven() {
    return keep.isPresent() || since.isPresent();
  }

  RetentionOptions options(Subcommand command) {
    if (keep.orElse(1) < 1) {
      throw command.misuse("--keep must be 1 or more: a branch always keeps its tip.");
    }
    RetentionOptions options = RetentionOptions.defaults().withSince(since);
    return keep.isPresent() ? options.withKeep(keep.get()) : options;
  }
}
