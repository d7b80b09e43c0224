package dev.fdl.cli.write;

import dev.fdl.PullResult;
import dev.fdl.Repo;
import dev.fdl.Resolution;
import dev.fdl.cli.base.CheckOption;
import dev.fdl.cli.output.Views;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.text.Text;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "pull",
    description = "Bring a working catalog up to its branch's tip, keeping its own work.",
    footer = "  fdl pull work.sqlite")
public final class PullCommand extends WorkCommand {
  @Mixin SideOptions sides;

  @Mixin CheckOption checks;

  @Override
  List<String> waysPastConflict() {
    List<String> ways = new ArrayList<>(sides.settling(typed("pull")));
    ways.add(typed("commit") + " -m MESSAGE --branch NEW");
    return ways;
  }

  @Override
  public void run() {
    Resolution resolution = sides.resolution(this);
    try (Repo repo = checks.applyTo(open())) {
      PullResult done = repo.pull(work, resolution);
      if (done.moved()) {
        note(ATTACH_AGAIN);
      }
      JsonObject result =
          JsonObject.of("version", done.tip().map(Views::pinned).orElse(null))
              .with("moved", done.moved())
              .with("unpushed", Views.ids(done.unpushed()));
      String at = done.tip().map(tip -> " at " + repo.names(work).label(tip)).orElse("");
      int waiting = done.unpushed().size();
      print(
          result,
          (done.moved() ? "Now" : "Already up to date")
              + at
              + (waiting == 0 ? "" : ", with " + Text.count(waiting, "unpushed commit")));
    }
  }
}
