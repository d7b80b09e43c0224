package dev.fdl.cli.write;

import dev.fdl.EncryptedLakeException;
import dev.fdl.FdlException;
import dev.fdl.NoBranchException;
import dev.fdl.Repo;
import dev.fdl.StaleBaseException;
import dev.fdl.UnresolvedMergeException;
import dev.fdl.cli.base.Hints;
import dev.fdl.cli.base.Subcommand;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command on a working catalog. */
public abstract class WorkCommand extends Subcommand {
  public static final String ATTACH_AGAIN =
      "A DuckDB that has it attached can go on, but needs a fresh ATTACH for time travel and new options.";

  @Parameters(index = "0", paramLabel = "WORK", description = "The working catalog.")
  Path work;

  @Option(
      names = "--repo",
      paramLabel = "REPO",
      description = "Where its repository is now, if that has moved.")
  Optional<String> location = Optional.empty();

  /** The start of a command on the same working catalog, for a hint. */
  final String typed(String verb) {
    return "fdl " + verb + " " + Hints.word(work) + Hints.option("--repo", location);
  }

  @Override
  public List<String> waysPast(FdlException failure) {
    if (failure instanceof StaleBaseException) {
      return List.of(typed("push") + " --rebase", typed("push") + " --branch NEW");
    }
    if (MergeFlags.isConflict(failure)) {
      return waysPastConflict();
    }
    if (failure instanceof UnresolvedMergeException open) {
      String abandon =
          "fdl checkout %s %s --ref %s --force"
              .formatted(Hints.word(repository()), Hints.word(work), Hints.word(open.branch()));
      return open.conflicts() == 0
          ? List.of(closingCommit(), abandon)
          : List.of(typed("conflicts"), closingCommit() + " --resolved", abandon);
    }
    String publish = spec.name().equals("push") ? typed("push") : typed("commit") + " -m MESSAGE";
    if (failure instanceof NoBranchException) {
      return List.of(publish + " --branch NEW");
    }
    if (failure instanceof EncryptedLakeException) {
      boolean resolved =
          spec.commandLine().getParseResult().matchedOptionValue("--resolved", false);
      return List.of(publish + (resolved ? " --resolved" : "") + " --allow-encrypted");
    }
    return super.waysPast(failure);
  }

  /** The commands that get past a conflict of this one. */
  List<String> waysPastConflict() {
    return List.of();
  }

  /** The commit that would close an open merge. */
  String closingCommit() {
    return typed("commit") + " -m MESSAGE";
  }

  /** The repository, if that was given in place of a working catalog. */
  final Optional<String> repositoryInstead() {
    // A path makes one slash of a URL's two.
    String typed =
        spec.commandLine().getParseResult().matchedPositional(0).originalStringValues().get(0);
    return Optional.of(typed).filter(place -> place.contains("://") || Files.isDirectory(work));
  }

  final String repository() {
    return location.orElseGet(() -> Repo.locationOf(work));
  }

  final Repo open() {
    return fdl.open(repository());
  }
}
