package dev.fdl.cli;

import dev.fdl.Revision;
import org.jspecify.annotations.Nullable;

/** A version that may be given as the second argument, as well as by the usual options. */
final class RevisionArgument {
  private RevisionArgument() {}

  static Revision of(Subcommand command, @Nullable String argument, RevisionOptions options) {
    if (argument == null) {
      return options.revision();
    }
    if (options.ref != null) {
      throw command.misuse("Give the version once: as an argument or with --ref.");
    }
    return options.at == null ? Revision.of(argument) : Revision.of(argument).at(options.at);
  }
}
