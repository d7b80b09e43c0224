package dev.fdl.cli;

import dev.fdl.CommitOptions;
import dev.fdl.CommitResult;
import dev.fdl.Repo;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.VersionNames;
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
final class CommitCommand extends WorkCommand {
  @Option(
      names = {"-m", "--message"},
      required = true,
      paramLabel = "MESSAGE",
      description = "What changed, in up to 64 KB.")
  String message = "";

  @Mixin AuthorOption author;

  @Option(names = "--no-push", description = "Keep the version here, for a later push.")
  boolean noPush;

  @Mixin PublishOptions publish;

  @Option(
      names = "--allow-encrypted",
      description = "Commit an encrypted lake, giving its keys to all who can read the repository.")
  boolean allowEncrypted;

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

  @Mixin MetaOption meta;

  private record NotPushed(List<VersionId> published) {}

  @Mixin CheckOption checks;

  @Override
  List<String> waysPastConflict() {
    return publish.waysPastConflict(this);
  }

  @Override
  String closingCommit() {
    return typed("commit")
        + " -m "
        + Hints.word(message)
        + author.typed()
        + meta.typed()
        + (forgetSnapshots ? " --forget-snapshots" : "")
        + (noPush ? " --no-push" : publish.typed())
        + (allowEncrypted ? " --allow-encrypted" : "");
  }

  @Override
  public void run() {
    if (noPush && publish.isGiven()) {
      throw misuse("--no-push publishes nothing, so give the other option to fdl push later.");
    }
    CommitOptions options =
        meta.addTo(CommitOptions.of(message), this)
            .withIfChanged(ifChanged)
            .withForgetSnapshots(forgetSnapshots)
            .withAuthor(author.resolve(fdl))
            .withAllowEncrypted(allowEncrypted)
            .withResolved(resolved)
            .withPush(publish.options(this));
    try (Repo repo = checks.applyTo(open())) {
      VersionNames names = repo.names(work);
      CommitResult done = repo.commit(work, noPush ? options.withoutPush() : options);
      done.push().ifPresent(push -> PublishOptions.noteRebase(push, terminal()));
      Record push = done.push().<Record>map(Views::push).orElse(new NotPushed(List.of()));
      print(
          JsonObject.of(new Views.Made(done.version().orElse(null))).with(push),
          describe(done, names));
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
