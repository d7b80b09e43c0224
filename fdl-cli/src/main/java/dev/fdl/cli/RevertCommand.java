package dev.fdl.cli;

import dev.fdl.MergeOptions;
import dev.fdl.MergeResult;
import dev.fdl.OpenMerge;
import dev.fdl.Repo;
import dev.fdl.RevertOptions;
import dev.fdl.Revision;
import dev.fdl.Version;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "revert",
    description = {
      "Undo one version and keep the later ones, or go back to an old version with --to.",
      "In an undo, ours is the branch as it is, and theirs is the state before REV. Give a working catalog for REPO to undo on its branch, as --no-commit needs."
    },
    footer = {
      "  fdl revert towns v5",
      "  fdl revert towns draft~1 --branch draft --dry-run",
      "  fdl revert work.sqlite v5 --no-commit",
      "  fdl revert towns --to v3"
    })
final class RevertCommand extends RepoCommand {
  @Parameters(index = "1", arity = "0..1", paramLabel = "REV", description = "The version to undo.")
  @Nullable String undone;

  @Option(
      names = "--to",
      paramLabel = "REV",
      description = "Instead publish this version's contents again. No data is copied.")
  @Nullable String target;

  @Option(
      names = "--branch",
      paramLabel = "NAME",
      description = "The branch to revert. Default: the default branch.")
  @Nullable String branch;

  @Mixin MergeFlags flags;

  @Override
  public void run() {
    if (target != null && undone == null) {
      goBack(target);
    } else if (undone != null && target == null) {
      String source = undone;
      inWork().ifPresentOrElse(this::runInWork, () -> undo(source));
    } else {
      throw misuse("Give either the version to undo, or --to and the version to go back to.");
    }
  }

  /** The command that does the job, if this is an undo in a working catalog. */
  Optional<MergeCommand> inWork() {
    return undone != null && Fdl.isWorkingCatalog(location)
        ? Optional.of(new MergeCommand.Undo(this, Path.of(location), undone))
        : Optional.empty();
  }

  private void runInWork(MergeCommand undo) {
    if (branch != null) {
      throw misuse(
          "A working catalog has its own branch. Leave --branch out, or give the repository.");
    }
    undo.run();
  }

  private void undo(String source) {
    MergeOptions options = flags.options(this, OpenMerge.Kind.UNDO, source);
    try (Repo repo = flags.checks.applyTo(fdl.open(location))) {
      MergeResult done = repo.undo(branch == null ? repo.defaultBranch() : branch, options);
      flags.report(this, OpenMerge.Kind.UNDO, source, done, repo.names(), Optional.empty());
    }
  }

  private void goBack(String old) {
    if (flags.dryRun || flags.noCommit || flags.sides.isGiven()) {
      throw misuse(
          "--to has no conflicts, so it takes no --dry-run, --no-commit, --ours or --theirs. To preview it, use fdl diff.");
    }
    RevertOptions options =
        RevertOptions.to(Revision.of(old)).withAuthor(flags.author.resolve(fdl));
    options = branch == null ? options : options.withBranch(branch);
    options = flags.message == null ? options : options.withMessage(flags.message);
    try (Repo repo = flags.checks.applyTo(fdl.open(location))) {
      Optional<Version> made = repo.revert(options);
      print(
          new Views.Made(made.orElse(null)),
          made.map(
                  version ->
                      "Pushed " + repo.names().label(version) + ": " + LogLines.subject(version))
              .orElse("Nothing to revert: the branch already has those contents"));
    }
  }

  /** The commands that get past a conflict of an undo in a repository. */
  List<String> waysPastConflict() {
    String repository = Hints.word(location);
    String source = Hints.word(String.valueOf(undone));
    List<String> ways =
        new ArrayList<>(
            flags.settling(
                "fdl revert "
                    + repository
                    + " "
                    + source
                    + (branch == null ? "" : " --branch " + Hints.word(branch))));
    ways.add(
        "fdl checkout "
            + repository
            + " WORK"
            + (branch == null ? "" : " --ref " + Hints.word(branch))
            + " && "
            + flags.leavingOpen("fdl revert WORK " + source));
    return ways;
  }
}
