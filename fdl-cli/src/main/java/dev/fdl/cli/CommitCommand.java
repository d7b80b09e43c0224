package dev.fdl.cli;

import dev.fdl.CommitOptions;
import dev.fdl.CommitResult;
import dev.fdl.Repo;
import dev.fdl.Version;
import dev.fdl.internal.format.Json;
import java.util.List;
import java.util.Map;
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

  @Override
  public void run() {
    if (noPush && publish.isGiven()) {
      throw misuse("--no-push publishes nothing, so give the other option to fdl push later.");
    }
    CommitOptions options =
        CommitOptions.of(message)
            .withAuthor(author.resolve(fdl))
            .withAllowEncrypted(allowEncrypted);
    try (Repo repo = open()) {
      CommitResult done =
          repo.commit(work, noPush ? options.withoutPush() : options.withPush(publish.options()));
      done.push().ifPresent(push -> PublishOptions.noteRebase(push, terminal()));
      Map<String, Object> result = Json.object("version", Views.versionOrNull(done.version()));
      result.putAll(done.push().map(Views::push).orElse(Map.of("published", List.of())));
      print(result, describe(done));
    }
  }

  private static String describe(CommitResult done) {
    String pushed = done.push().map(PublishOptions::describe).orElse("");
    if (done.version().isEmpty()) {
      return pushed.isEmpty() ? "Nothing to commit: no change" : "Nothing new to commit\n" + pushed;
    }
    Version version = done.version().get();
    return pushed.isEmpty()
        ? "Committed " + version.label() + ", not pushed: " + LogLines.subject(version)
        : pushed;
  }
}
