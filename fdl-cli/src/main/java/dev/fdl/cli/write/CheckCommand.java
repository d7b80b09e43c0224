package dev.fdl.cli.write;

import static java.util.stream.Collectors.joining;

import dev.fdl.CheckResult;
import dev.fdl.Repo;
import dev.fdl.cli.base.Exits;
import dev.fdl.cli.base.LakeCommand;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.text.CheckText;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    name = "check",
    description = "Run the declared checks, and exit 6 if any fails.",
    footer = {"  fdl check work.sqlite", "  fdl check towns --ref v3"})
public final class CheckCommand extends LakeCommand {
  @Override
  public void run() {
    try (Repo repo = open()) {
      List<CheckResult> results =
          work().map(repo::check).orElseGet(() -> repo.check(revision.resolve(repo)));
      print(
          JsonObject.of("checks", results),
          results.isEmpty()
              ? "No check is declared"
              : results.stream().map(CheckText::of).collect(joining("\n")));
      if (results.stream().anyMatch(result -> result.outcome() == CheckResult.Outcome.FAILED)) {
        exitCode = Exits.CHECK;
      }
    }
  }
}
