package dev.fdl.cli.read;

import dev.fdl.DamageException;
import dev.fdl.History;
import dev.fdl.LogEntry;
import dev.fdl.LogOptions;
import dev.fdl.Repo;
import dev.fdl.Revision;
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
import picocli.CommandLine.Parameters;

@Command(
    name = "log",
    description = "List versions, newest first.",
    footer = {
      "  fdl log towns -n 5",
      "  fdl log towns --table towns",
      "  fdl log towns main..draft",
      "  fdl log s3://my-bucket/towns/ --ref draft --json"
    })
public final class LogCommand extends RepoCommand {
  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "REV",
      description = "Where to start, or A..B for the versions of B that A lacks.")
  Optional<String> named = Optional.empty();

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
    if (all && (revision.isGiven() || named.isPresent())) {
      throw misuse("Give either --all or a version to start from.");
    }
    Revision start = revision.revision(this, named);
    boolean isRange = start.text().contains("..");
    LogOptions options = all ? LogOptions.all() : LogOptions.of(start);
    try (Repo repo = open()) {
      try {
        List<LogEntry> entries = repo.log(options.withTable(table).withLimit(limit));
        if (!json && entries.isEmpty() && limit > 0) {
          note(isRange ? "No versions in that range" : "No versions yet");
        }
        show(entries, repo.names());
      } catch (DamageException damage) {
        if (table.isEmpty() && !isRange) {
          show(readable(repo, start), repo.names());
        }
        throw damage;
      }
    }
  }

  /** The versions that can be reached without passing a damaged file. */
  private List<LogEntry> readable(Repo repo, Revision start) {
    History history = repo.history();
    return history.entries(
        all
            ? history.walk(limit)
            : history.walk(repo.find(start).map(Version::id).stream().toList(), limit));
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
