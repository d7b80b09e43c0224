package dev.fdl.cli.upkeep;

import static java.util.stream.Collectors.joining;

import dev.fdl.DamageException;
import dev.fdl.FdlException;
import dev.fdl.RepairOptions;
import dev.fdl.RepairResult;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.cli.base.Hints;
import dev.fdl.cli.base.RepoCommand;
import dev.fdl.cli.output.LogLines;
import dev.fdl.cli.output.Terminal;
import dev.fdl.cli.output.Views;
import dev.fdl.common.json.JsonObject;
import dev.fdl.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "repair",
    description =
        "Find a way out of damage. It deletes no data file, and keeps a copy of what it replaces.",
    footer = {
      "  fdl repair towns",
      "  fdl repair towns --yes",
      "  fdl repair towns --set main=8e1a4b6c --yes"
    })
public final class RepairCommand extends RepoCommand {

  @Option(
      names = "--set",
      paramLabel = "REF=REV",
      description = "The version for a branch or tag that cannot be read.")
  Map<String, String> refs = new LinkedHashMap<>();

  @Option(
      names = "--work",
      paramLabel = "WORK",
      description = "Also mend this working catalog, and restore versions from its copies.")
  Optional<Path> work = Optional.empty();

  @Option(
      names = {"-y", "--yes"},
      description = "Carry out the plan. Without it, nothing changes.")
  boolean yes;

  @Override
  public void run() throws IOException {
    RepairOptions options = RepairOptions.defaults().withDryRun(!yes).withWork(work);
    for (Map.Entry<String, String> ref : refs.entrySet()) {
      options = options.withRef(ref.getKey(), Revision.of(ref.getValue()));
    }
    RepairResult done;
    try (Store store = fdl.repositoryStore(location)) {
      done = Repo.repair(store, fdl.options(), options);
    }
    List<RepairResult.Choice> undecided = done.undecided();
    print(
        JsonObject.of("dry_run", !yes)
            .with("steps", done.steps())
            .with("undecided", undecided.stream().map(RepairCommand::json).toList())
            .with("copies", done.copies().filter(folder -> yes)),
        describe(done));
    if (!undecided.isEmpty()) {
      String choices =
          undecided.stream()
              .map(choice -> " --set " + choice.ref() + "=" + choice.candidates().get(0).id())
              .collect(joining());
      throw new DamageException(
          "Only you can tell which version "
              + undecided.stream().map(RepairResult.Choice::ref).collect(joining(" and "))
              + " named",
          "Choose one of those listed. For the likeliest:\n  fdl repair "
              + Hints.word(location)
              + choices
              + " --yes");
    } else if (!yes && !done.steps().isEmpty()) {
      note("Nothing was changed. To carry out this plan, add --yes.");
    }
  }

  @Override
  public List<String> waysPast(FdlException failure) {
    return failure instanceof DamageException ? List.of() : super.waysPast(failure);
  }

  private static JsonObject json(RepairResult.Choice choice) {
    return JsonObject.of("ref", choice.ref()).with("candidates", Views.ids(choice.candidates()));
  }

  private String describe(RepairResult done) {
    StringJoiner lines = new StringJoiner("\n").setEmptyValue("Nothing to repair");
    for (RepairResult.Step step : done.steps()) {
      lines.add(Terminal.oneLine(step.path()) + "\n  " + Terminal.oneLine(step.action()));
    }
    for (RepairResult.Choice choice : done.undecided()) {
      lines.add(choice.ref() + " may have named:");
      for (Version version : choice.candidates()) {
        String time = LogLines.time(version.createdAt());
        lines.add("  " + version.id() + "  " + time + "  " + LogLines.subject(version));
      }
    }
    done.copies()
        .filter(folder -> yes)
        .ifPresent(folder -> lines.add("What was replaced is kept in " + folder));
    return lines.toString();
  }
}
