package dev.fdl.cli;

import dev.fdl.CompactOptions;
import dev.fdl.Repo;
import dev.fdl.Version;
import dev.fdl.VersionNames;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "compact",
    description = "Publish the same rows in fewer files, and forget DuckLake's old snapshots.",
    footer = {"  fdl compact towns", "  fdl compact towns --table people --all"})
final class CompactCommand extends RepoCommand {
  @Option(
      names = "--branch",
      paramLabel = "NAME",
      description = "The branch. Default: the default branch.")
  @Nullable String branch;

  @Option(names = "--table", paramLabel = "TABLE", description = "Rewrite only this table's files.")
  @Nullable String table;

  @Option(names = "--all", description = "Rewrite every file that has a deleted row.")
  boolean all;

  @Mixin AuthorOption author;
  @Mixin CheckOption checks;

  @Override
  public void run() {
    CompactOptions options = CompactOptions.defaults().withAll(all).withAuthor(author.resolve(fdl));
    options = branch == null ? options : options.withBranch(branch);
    options = table == null ? options : options.withTable(table);
    try (Repo repo = checks.applyTo(fdl.open(location))) {
      Optional<Version> made = repo.compact(options);
      print(
          new Views.Made(made.orElse(null)),
          made.map(version -> describe(version, repo.names())).orElse("Nothing to compact"));
    }
  }

  private static String describe(Version version, VersionNames names) {
    StringJoiner lines =
        new StringJoiner("\n  ")
            .add("Pushed " + names.label(version) + ": " + LogLines.subject(version));
    ChangeLines.of(version.changes()).forEach(lines::add);
    if (version.changes().isEmpty()) {
      lines.add("forgot old snapshots, which held files or statistics of deleted rows");
    }
    return lines + "\nThe old files stay until a prune expires the versions that have them.";
  }
}
