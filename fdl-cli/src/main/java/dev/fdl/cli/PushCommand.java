package dev.fdl.cli;

import dev.fdl.PushResult;
import dev.fdl.Repo;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "push",
    description = "Publish the versions that are committed and waiting.",
    footer = {"  fdl push work.sqlite", "  fdl push work.sqlite --branch parked"})
final class PushCommand extends WorkCommand {
  @Mixin PublishOptions publish;

  @Override
  public void run() {
    try (Repo repo = open()) {
      PushResult done = repo.push(work, publish.options());
      PublishOptions.noteRebase(done, terminal());
      String text = PublishOptions.describe(done);
      print(Views.push(done), text.isEmpty() ? "Nothing to push" : text);
    }
  }
}
