package dev.fdl.cli.write;

import static java.util.stream.Collectors.joining;

import dev.fdl.CommitOptions;
import dev.fdl.cli.base.AuthorOption;
import dev.fdl.cli.base.CheckOption;
import dev.fdl.cli.base.Hints;
import dev.fdl.cli.base.Subcommand;
import dev.fdl.common.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that commit and run share. */
final class CommitFlags {
  @Option(
      names = {"-m", "--message"},
      required = true,
      paramLabel = "MESSAGE",
      description = "What changed, in up to 64 KB.")
  String message = "";

  @Mixin AuthorOption author;

  @Option(
      names = "--meta",
      paramLabel = "KEY=VALUE",
      description = "Record a fact, such as the pipeline's Git commit. May be repeated.")
  List<String> facts = new ArrayList<>();

  @Option(
      names = "--allow-encrypted",
      description = "Commit an encrypted lake, giving its keys to all who can read the repository.")
  boolean allowEncrypted;

  @Mixin PublishOptions publish;
  @Mixin CheckOption checks;

  CommitOptions options(Subcommand command) {
    Map<String, String> meta = new TreeMap<>();
    for (String fact : facts) {
      String[] parts = fact.split("=", 2);
      if (parts.length < 2 || parts[0].isEmpty()) {
        throw command.misuse("Write --meta as KEY=VALUE.");
      }
      if (meta.put(parts[0], parts[1]) != null) {
        throw command.misuse("--meta gives " + Text.quote(parts[0]) + " twice.");
      }
    }
    return CommitOptions.of(message)
        .withMeta(meta)
        .withAuthor(author.resolve(command.fdl))
        .withAllowEncrypted(allowEncrypted)
        .withPush(publish.options(command));
  }

  /**
   * The message, author, facts and way to publish as they were given, to add to a command in a
   * hint.
   */
  String typed() {
    return " -m "
        + Hints.word(message)
        + author.typed()
        + facts.stream().map(fact -> " --meta " + Hints.word(fact)).collect(joining())
        + publish.typed();
  }
}
