package dev.fdl.cli.write;

import dev.fdl.PushOptions;
import dev.fdl.PushResult;
import dev.fdl.Repo;
import dev.fdl.cli.base.CheckOption;
import dev.fdl.cli.output.Views;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "push",
    description = "Publish the versions that are committed and waiting.",
    footer = {"  fdl push work.sqlite", "  fdl push work.sqlite --branch parked"})
public final class PushCommand extends WorkCommand {
  @Mixin PublishOptions publish;

  @Mixin CheckOption checks;

  @Override
  List<String> waysPastConflict() {
    return publish.waysPastConflict(typed("push"));
  }

  @Override
  public void run() {
    PushOptions options = publish.options(this);
    try (Repo repo = checks.applyTo(open())) {
      PushResult done = repo.push(work, options);
      PublishOptions.noteRebase(done, terminal());
      String text = PublishOptions.describe(done, repo.names(work));
      print(Views.push(done), text.isEmpty() ? "Nothing to push" : text);
    }
  }
}
