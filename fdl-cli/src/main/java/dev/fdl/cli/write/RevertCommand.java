package dev.fdl.cli.write;

import dev.fdl.FdlException;
import dev.fdl.MergeOptions;
import dev.fdl.MergeResult;
import dev.fdl.OpenMerge;
import dev.fdl.Repo;
import dev.fdl.RevertOptions;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.cli.base.Fdl;
import dev.fdl.cli.base.Hints;
import dev.fdl.cli.base.RepoCommand;
import dev.fdl.cli.output.LogLines;
import dev.fdl.cli.output.Views;
import java.nio.file.Path;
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
public final class RevertCommand extends RepoCommand {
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
  Optional<String> branch = Optional.empty();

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
  private Optional<MergeCommand> inWork() {
    return undone != null && Fdl.isWorkingCatalog(location)
        ? Optional.of(new MergeCommand.Undo(this, Path.of(location), undone))
        : Optional.empty();
  }

  private void runInWork(MergeCommand undo) {
    if (branch.isPresent()) {
      throw misuse(
          "A working catalog has its own branch. Leave --branch out, or give the repository.");
    }
    undo.run();
  }

  private void undo(String source) {
    MergeOptions options = flags.options(this, OpenMerge.Kind.UNDO, source);
    try (Repo repo = flags.checks.applyTo(open())) {
      MergeResult done = repo.undo(branch.orElseGet(repo::defaultBranch), options);
      flags.report(this, OpenMerge.Kind.UNDO, source, done, repo.names(), Optional.empty());
    }
  }

  private void goBack(String old) {
    if (flags.dryRun || flags.noCommit || flags.sides.isGiven()) {
      throw misuse(
          "--to has no conflicts, so it takes no --dry-run, --no-commit, --ours or --theirs. To preview it, use fdl diff.");
    }
    RevertOptions options =
        RevertOptions.to(Revision.of(old))
            .withAuthor(flags.author.resolve(fdl))
            .withBranch(branch)
            .withMessage(flags.message);
    try (Repo repo = flags.checks.applyTo(open())) {
      Optional<Version> made = repo.revert(options);
      print(
          Views.made(made),
          made.map(version -> LogLines.pushed(version, repo.names()))
              .orElse("Nothing to revert: the branch already has those contents"));
    }
  }

  @Override
  public List<String> waysPast(FdlException failure) {
    Optional<MergeCommand> inWork = inWork();
    if (inWork.isPresent()) {
      return inWork.get().waysPast(failure);
    }
    if (!MergeFlags.isConflict(failure)) {
      return super.waysPast(failure);
    }
    return flags.waysInRepository(
        "revert", Hints.word(location), Hints.word(String.valueOf(undone)), branch);
  }
}
