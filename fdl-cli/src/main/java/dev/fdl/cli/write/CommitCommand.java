package dev.fdl.cli.write;

import dev.fdl.CommitOptions;
import dev.fdl.CommitResult;
import dev.fdl.Repo;
import dev.fdl.Version;
import dev.fdl.VersionNames;
import dev.fdl.cli.output.LogLines;
import dev.fdl.cli.output.Views;
import dev.fdl.common.json.JsonObject;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "commit",
    description = "Freeze the working catalog into a version, and push it.",
    footer = {
      "  fdl commit work.sqlite -m 'Add 2026 figures'",
      "  fdl commit work.sqlite -m 'Try a new layout' --branch layout"
    })
public final class CommitCommand extends WorkCommand {
  @Mixin CommitFlags flags;

  @Option(names = "--no-push", description = "Keep the version here, for a later push.")
  boolean noPush;

  @Option(
      names = "--resolved",
      description = "Say that the conflicts of the open merge are dealt with.")
  boolean resolved;

  @Option(
      names = "--if-changed",
      description = "Store only what changed: a table rebuilt with the same rows keeps its files.")
  boolean ifChanged;

  @Option(
      names = "--forget-snapshots",
      description = "Keep only DuckLake's last snapshot, so that prune can free the rest.")
  boolean forgetSnapshots;

  @Override
  List<String> waysPastConflict() {
    return flags.publish.waysPastConflict(typed("push"));
  }

  @Override
  String closingCommit() {
    return typed("commit")
        + flags.typed()
        + (forgetSnapshots ? " --forget-snapshots" : "")
        + (noPush ? " --no-push" : "")
        + (flags.allowEncrypted ? " --allow-encrypted" : "");
  }

  @Override
  public void run() {
    if (noPush && flags.publish.isGiven()) {
      throw misuse("--no-push publishes nothing, so give the other option to fdl push later.");
    }
    CommitOptions options =
        flags
            .options(this)
            .withIfChanged(ifChanged)
            .withForgetSnapshots(forgetSnapshots)
            .withResolved(resolved);
    try (Repo repo = flags.checks.applyTo(open())) {
      VersionNames names = repo.names(work);
      CommitResult done = repo.commit(work, noPush ? options.withoutPush() : options);
      done.push().ifPresent(push -> PublishOptions.noteRebase(push, terminal()));
      JsonObject push = done.push().map(Views::push).orElse(JsonObject.of("published", List.of()));
      print(Views.made(done.version()).with(push), describe(done, names));
    }
  }

  private static String describe(CommitResult done, VersionNames names) {
    String pushed = done.push().map(push -> PublishOptions.describe(push, names)).orElse("");
    if (done.version().isEmpty()) {
      return pushed.isEmpty() ? "Nothing to commit: no change" : "Nothing new to commit\n" + pushed;
    }
    Version version = done.version().get();
    return pushed.isEmpty()
        ? "Committed " + names.label(version) + ", not pushed: " + LogLines.subject(version)
        : pushed;
  }
}
