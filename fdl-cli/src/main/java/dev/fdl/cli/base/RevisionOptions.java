package dev.fdl.cli.base;

import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.Version;
import java.time.Instant;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The options that pick a version. */
public final class RevisionOptions {
  @Option(
      names = "--ref",
      paramLabel = "REV",
      description = "A branch, tag, id, v12, draft@v12 or main~2. Default: the default branch.")
  Optional<String> ref = Optional.empty();

  @Option(
      names = "--at",
      paramLabel = "TIME",
      converter = TimeOption.class,
      description = "Its newest version at a time, such as '2026-12-01 09:30' or '2 days ago'.")
  Optional<Instant> at = Optional.empty();

  public boolean isGiven() {
    return ref.isPresent() || at.isPresent();
  }

  public Revision revision() {
    return revisionOf(ref);
  }

  /** For a command that also takes the version as an argument. */
  public Revision revision(Subcommand command, Optional<String> argument) {
    if (argument.isPresent() && ref.isPresent()) {
      throw command.misuse("Give the version once: as an argument or with --ref.");
    }
    return revisionOf(argument.or(() -> ref));
  }

  private Revision revisionOf(Optional<String> name) {
    Revision named = name.map(Revision::of).orElse(Revision.head());
    return at.map(named::at).orElse(named);
  }

  public Version resolve(Repo repo) {
    return repo.resolve(revision());
  }

  /** These options as they were given, to add to a command in a hint. */
  public String typed() {
    return isGiven() ? " --ref " + Hints.word(revision().text()) + Hints.option("--at", at) : "";
  }
}
