package dev.fdl.cli.upkeep;

import dev.fdl.FdlException;
import dev.fdl.Repo;
import dev.fdl.RetentionOptions;
import dev.fdl.SweepPlan;
import dev.fdl.cli.base.RepoCommand;
import dev.fdl.common.text.Times;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "prune",
    aliases = "gc",
    description = "Expire versions, then delete the data files that only they named.",
    footer = {"  fdl prune towns --keep 10", "  fdl prune towns --keep 10 --since 30d --yes"})
public final class PruneCommand extends RepoCommand {
  @Mixin RetentionFlags retention;

  @Option(
      names = "--grace",
      paramLabel = "PERIOD",
      description =
          "Spare only what is younger than this, such as 12h, and also delete unpushed work and"
              + " deleted branches. Without it those stay, as do files younger than 7d.")
  @Nullable String grace;

  @Option(
      names = {"-y", "--yes"},
      description = "Carry out the plan. Without it, nothing changes.")
  boolean yes;

  @Override
  public void run() {
    RetentionOptions options = retention.options(this);
    if (grace != null) {
      try {
        options = options.withGrace(Times.duration(grace));
      } catch (FdlException e) {
        throw misuse("--grace: " + e.getMessage() + ". " + e.hint());
      }
    }
    try (Repo repo = open()) {
      SweepPlan plan = repo.planPrune(options);
      SweepReport report = new SweepReport(this, repo.names(), plan, true);
      if (yes) {
        report.printResult(repo.prune(plan));
      } else {
        report.printPlan();
        note("Nothing was changed. To carry out this plan, add --yes.");
      }
    }
  }
}
