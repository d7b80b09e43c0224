package dev.fdl.cli.upkeep;

import dev.fdl.RetentionOptions;
import dev.fdl.RetentionOptions.Period;
import dev.fdl.cli.base.Subcommand;
import dev.fdl.cli.base.TimeOption;
import java.time.Instant;
import java.util.Map;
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

  @Option(
      names = "--keep-daily",
      paramLabel = "N",
      description = "Keep each branch's last version of its last N days that have one, in UTC.")
  Optional<Integer> daily = Optional.empty();

  @Option(
      names = "--keep-weekly",
      paramLabel = "N",
      description = "Keep each branch's last version of its last N such weeks.")
  Optional<Integer> weekly = Optional.empty();

  @Option(
      names = "--keep-monthly",
      paramLabel = "N",
      description = "Keep each branch's last version of its last N such months.")
  Optional<Integer> monthly = Optional.empty();

  @Option(
      names = "--keep-yearly",
      paramLabel = "N",
      description = "Keep each branch's last version of its last N such years.")
  Optional<Integer> yearly = Optional.empty();

  RetentionOptions options(Subcommand command) {
    if (keep.orElse(1) < 1) {
      throw command.misuse("--keep must be 1 or more: a branch always keeps its tip.");
    }
    RetentionOptions options = RetentionOptions.defaults().withSince(since);
    for (Map.Entry<Period, Optional<Integer>> rule :
        Map.of(
                Period.DAILY,
                daily,
                Period.WEEKLY,
                weekly,
                Period.MONTHLY,
                monthly,
                Period.YEARLY,
                yearly)
            .entrySet()) {
      if (rule.getValue().isPresent()) {
        options = options.withPeriods(rule.getKey(), rule.getValue().get());
      }
    }
    return keep.isPresent() ? options.withKeep(keep.get()) : options;
  }
}
