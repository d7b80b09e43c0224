package dev.fdl.cli.read;

import dev.fdl.DamageException;
import dev.fdl.History;
import dev.fdl.LogEntry;
import dev.fdl.LogOptions;
import dev.fdl.Repo;
import dev.fdl.Version;
import dev.fdl.VersionNames;
import dev.fdl.cli.base.RepoCommand;
import dev.fdl.cli.base.RevisionOptions;
import dev.fdl.cli.output.LogLines;
import dev.fdl.cli.output.Views;
import dev.fdl.common.json.Json;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "log",
    description = "List versions, newest first.",
    footer = {
      "  fdl log towns -n 5",
      "  fdl log towns --table towns",
      "  fdl log s3://my-bucket/towns/ --ref draft --json"
    })
public final class LogCommand extends RepoCommand {
  @Mixin RevisionOptions revision;

  @Option(
      names = {"-n", "--max-count"},
      paramLabel = "N",
      description = "Stop after N versions.")
  int limit = Integer.MAX_VALUE;

  @Option(names = "--all", description = "List what any branch or tag reaches.")
  boolean all;

  @Option(names = "--graph", description = "Draw how the versions branch and merge.")
  boolean graph;

  @Option(
      names = "--table",
      paramLabel = "TABLE",
      description = "List only the versions that changed this table, under any of its names.")
  Optional<String> table = Optional.empty();

  @Override
  public void run() {
    if (graph && table.isPresent()) {
      throw misuse("Give either --graph or --table: a graph needs every version.");
    }
    if (limit < 0) {
      throw misuse("-n cannot be negative.");
    }
    if (all && revision.isGiven()) {
      throw misuse("Give either --all or a version to start from.");
    }
    LogOptions options = all ? LogOptions.all() : LogOptions.of(revision.revision());
    try (Repo repo = open()) {
      try {
        List<LogEntry> entries = repo.log(options.withTable(table).withLimit(limit));
        if (!json && entries.isEmpty() && limit > 0) {
          note("No versions yet");
        }
        show(entries, repo.names());
      } catch (DamageException damage) {
        if (table.isEmpty()) {
          show(readable(repo), repo.names());
        }
        throw damage;
      }
    }
  }

  /** The versions that can be reached without passing a damaged file. */
  private List<LogEntry> readable(Repo repo) {
    History history = repo.history();
    return history.entries(
        all
            ? history.walk(limit)
            : history.walk(
                repo.find(revision.revision()).map(Version::id).stream().toList(), limit));
  }

  private void show(List<LogEntry> entries, VersionNames names) {
    if (json) {
      terminal().result(Json.text(entries.stream().map(Views::entry).toList()));
    } else if (!entries.isEmpty()) {
      List<String> lines = LogLines.of(entries, names);
      (graph ? GraphLines.draw(entries, lines) : lines).forEach(terminal()::result);
    }
  }
}
