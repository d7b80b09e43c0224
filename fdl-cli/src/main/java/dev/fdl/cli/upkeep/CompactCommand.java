package dev.fdl.cli.upkeep;

import dev.fdl.CompactOptions;
import dev.fdl.Repo;
import dev.fdl.Version;
import dev.fdl.VersionNames;
import dev.fdl.cli.base.AuthorOption;
import dev.fdl.cli.base.CheckOption;
import dev.fdl.cli.base.RepoCommand;
import dev.fdl.cli.output.ChangeLines;
import dev.fdl.cli.output.LogLines;
import dev.fdl.cli.output.Views;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "compact",
    description = "Publish the same rows in fewer files, and forget DuckLake's old snapshots.",
    footer = {"  fdl compact towns", "  fdl compact towns --table people --all"})
public final class CompactCommand extends RepoCommand {
  @Option(
      names = "--branch",
      paramLabel = "NAME",
      description = "The branch. Default: the default branch.")
  Optional<String> branch = Optional.empty();

  @Option(names = "--table", paramLabel = "TABLE", description = "Rewrite only this table's files.")
  Optional<String> table = Optional.empty();

  @Option(names = "--all", description = "Rewrite every file that has a deleted row.")
  boolean all;

  @Mixin AuthorOption author;
  @Mixin CheckOption checks;

  @Override
  public void run() {
    CompactOptions options =
        CompactOptions.defaults()
            .withAll(all)
            .withAuthor(author.resolve(fdl))
            .withBranch(branch)
            .withTable(table);
    try (Repo repo = checks.applyTo(open())) {
      Optional<Version> made = repo.compact(options);
      print(
          Views.made(made),
          made.map(version -> describe(version, repo.names())).orElse("Nothing to compact"));
    }
  }

  private static String describe(Version version, VersionNames names) {
    return LogLines.pushed(version, names)
        + (version.changes().isEmpty()
            ? "\n  forgot old snapshots, which held files or statistics of deleted rows"
            : ChangeLines.below(version.changes()))
        + "\nThe old files stay until a prune expires the versions that have them.";
  }
}
