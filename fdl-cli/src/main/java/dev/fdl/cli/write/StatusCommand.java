package dev.fdl.cli.write;

import static java.util.stream.Collectors.joining;

import dev.fdl.OpenMerge;
import dev.fdl.Repo;
import dev.fdl.Standing;
import dev.fdl.Status;
import dev.fdl.Version;
import dev.fdl.VersionNames;
import dev.fdl.cli.output.ChangeLines;
import dev.fdl.cli.output.CopyLines;
import dev.fdl.cli.output.LogLines;
import dev.fdl.cli.output.Views;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.text.Text;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import picocli.CommandLine.Command;

@Command(
    name = "status",
    description =
        "Show what a working catalog has not committed or pushed. Given a clone instead, show how far it is ahead of its origin and behind it.",
    footer = {"  fdl status work.sqlite", "  fdl status towns"})
public final class StatusCommand extends WorkCommand {

  @Override
  public void run() throws IOException {
    Optional<String> clone = repositoryInstead();
    if (clone.isPresent()) {
      ofClone(clone.get());
    } else {
      ofWork();
    }
  }

  private void ofClone(String clone) throws IOException {
    try (Repo repo = fdl.open(clone);
        Store origin =
            fdl.store(
                SyncCommand.originOf(repo, "For uncommitted work, give its working catalog. "))) {
      List<Standing> refs = repo.standing(origin);
      print(
          JsonObject.of("repository", repo.location())
              .with("origin", origin.location())
              .with("refs", refs),
          "A clone of "
              + origin.location()
              + refs.stream().map(ref -> "\n" + CopyLines.of(ref)).collect(joining()));
    }
  }

  private void ofWork() {
    try (Repo repo = open()) {
      Status status = repo.status(work);
      JsonObject result =
          JsonObject.of("repository", repo.location())
              .with("branch", status.branch().orElse(null))
              .with("base", status.base().map(Version::id).orElse(null))
              .with("tip", status.tip().map(Version::id).orElse(null))
              .with("stale", status.isStale())
              .with("unpushed", Views.ids(status.unpushed()))
              .with("dirty", status.dirty())
              .with("changes", Views.changes(status.changes()))
              .with("merge", status.merge().orElse(null));
      print(result, describe(status, repo.names(work)));
    }
  }

  private static String describe(Status status, VersionNames names) {
    StringJoiner lines = new StringJoiner("\n");
    lines.add(
        status.branch().map(name -> "On branch " + name).orElse("On no branch")
            + status
                .base()
                .map(base -> ", at " + names.label(base))
                .orElse(", with no version yet"));
    if (status.isStale()) {
      lines.add(
          status
              .tip()
              .map(tip -> "The branch has moved on to " + names.label(tip))
              .orElse("The branch has been deleted"));
    }
    for (Version version : status.unpushed()) {
      lines.add("Not pushed: " + names.label(version) + " " + LogLines.subject(version));
    }
    status.merge().map(StatusCommand::describe).ifPresent(lines::add);
    if (!status.dirty()) {
      lines.add("Nothing to commit: no change");
    } else if (status.changes().isEmpty()) {
      lines.add(
          status.merge().isPresent()
              ? "Not committed: only the merge, which changes no table"
              : "Not committed: only the catalog's snapshots differ");
    } else {
      lines.add("Not committed:" + ChangeLines.below(status.changes()));
    }
    return lines.toString();
  }

  private static String describe(OpenMerge merge) {
    String noun = MergeFlags.Words.of(merge.kind()).noun();
    String conflicts =
        merge.conflicts() == 0 ? "no conflict" : Text.count(merge.conflicts(), "conflict");
    return "A " + noun + " of " + merge.source().abbreviated() + " is open, with " + conflicts;
  }
}
