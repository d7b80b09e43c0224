package dev.fdl.cli;

import static java.util.stream.Collectors.joining;

import dev.fdl.CommitOptions;
import dev.fdl.common.text.Text;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** Facts for a version's record. */
final class MetaOption {
  @Option(
      names = "--meta",
      paramLabel = "KEY=VALUE",
      description = "Record a fact, such as the pipeline's Git commit. May be repeated.")
  List<String> facts = new ArrayList<>();

  CommitOptions addTo(CommitOptions options, Subcommand command) {
    CommitOptions all = options;
    for (String fact : facts) {
      int equals = fact.indexOf('=');
      if (equals < 1) {
        throw command.misuse("Write --meta as KEY=VALUE.");
      }
      if (all.meta().containsKey(fact.substring(0, equals))) {
        throw command.misuse("--meta gives " + Text.quote(fact.substring(0, equals)) + " twice.");
      }
      all = all.withMeta(fact.substring(0, equals), fact.substring(equals + 1));
    }
    return all;
  }

  /** This option as it was given, to add to a command in a hint. */
  String typed() {
    return facts.stream().map(fact -> " --meta " + Hints.word(fact)).collect(joining());
  }
}
