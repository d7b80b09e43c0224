package dev.fdl.cli.upkeep;

import dev.fdl.Repo;
import dev.fdl.RetentionOptions;
import dev.fdl.Revision;
import dev.fdl.SweepPlan;
import dev.fdl.SweepResult;
import dev.fdl.Version;
import dev.fdl.cli.base.Hints;
import dev.fdl.cli.base.RepoCommand;
import dev.fdl.lake.LakeView;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "expire",
    description = "Take versions out of retention. They stay in the log, but cannot be opened.",
    footer = {"  fdl expire towns v3 v4", "  fdl expire towns --keep 10 --since 30d --dry-run"})
public final class ExpireCommand extends RepoCommand {
  @Parameters(
      index = "1..*",
      paramLabel = "REV",
      description = "The versions to expire. This also discards one that a repair retired.")
  List<String> revisions = new ArrayList<>();

  @Mixin RetentionFlags retention;

  @Option(names = "--dry-run", description = "Print the plan, and change nothing.")
  boolean dryRun;

  @Override
  public void run() {
    RetentionOptions options = retention.options(this);
    try (Repo repo = open()) {
      if (revisions.isEmpty()
          ? !options.hasRules() && !declaresRetention(repo)
          : options.hasRules()) {
        throw misuse("Give either the versions to expire, or --keep or --since.");
      }
      SweepPlan plan =
          revisions.isEmpty()
              ? repo.planExpire(options)
              : repo.planExpire(revisions.stream().map(Revision::of).toList());
      SweepReport report = new SweepReport(this, repo.names(), plan, false);
      if (dryRun) {
        report.printPlan();
        return;
      }
      SweepResult result = repo.expire(plan);
      report.printResult(result);
      if (!result.expired().isEmpty()) {
        note("To delete their data files: fdl prune " + Hints.word(location) + " --yes");
      }
    }
  }

  private static boolean declaresRetention(Repo repo) {
    Optional<Version> tip = repo.find(Revision.head());
    if (tip.isEmpty()) {
      return false;
    }
    try (LakeView lake = repo.read(tip.get())) {
      return !lake.declarations().retention().isEmpty();
    }
  }
}
