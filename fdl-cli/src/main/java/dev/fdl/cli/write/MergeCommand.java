package dev.fdl.cli.write;

import dev.fdl.MergeOptions;
import dev.fdl.MergeResult;
import dev.fdl.OpenMerge;
import dev.fdl.Repo;
import dev.fdl.cli.base.Hints;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Merges, picks or undoes a version on a working catalog's branch, or straight in a repository. */
public abstract class MergeCommand extends WorkCommand {
  @Parameters(index = "1", paramLabel = "REV", description = "The branch or version to bring in.")
  String source;

  @Mixin MergeFlags flags;

  @Option(
      names = "--branch",
      paramLabel = "NAME",
      description =
          "With a repository in place of WORK, the branch to publish on. Default: the default branch.")
  Optional<String> branch = Optional.empty();

  private final OpenMerge.Kind kind;

  MergeCommand(OpenMerge.Kind kind) {
    this.kind = kind;
  }

  @Command(
      name = "merge",
      description = "Publish a version that brings another branch's changes into this one.",
      footer = {
        "  fdl merge work.sqlite draft",
        "  fdl merge towns draft --ff-only",
        "  fdl merge work.sqlite draft --dry-run",
        "  fdl merge work.sqlite draft --theirs --ours=towns",
        "  fdl merge work.sqlite draft -m 'Publish the 2026 census'"
      })
  public static final class Merge extends MergeCommand {
    @Option(
        names = "--ff-only",
        description = "Only move the branch to REV. Exit 3 if it has versions that REV lacks.")
    boolean fastForwardOnly;

    @Override
    MergeOptions options() {
      return super.options().withFastForwardOnly(fastForwardOnly);
    }

    public Merge() {
      super(OpenMerge.Kind.MERGE);
    }
  }

  @Command(
      name = "cherry-pick",
      description = "Publish the changes of one version on this branch, without those before it.",
      footer = {
        "  fdl cherry-pick work.sqlite draft~1",
        "  fdl cherry-pick work.sqlite draft@v8 --dry-run",
        "  fdl cherry-pick work.sqlite 8e1a4b6c --theirs -m 'Take the fix'"
      })
  public static final class CherryPick extends MergeCommand {
    public CherryPick() {
      super(OpenMerge.Kind.PICK);
    }
  }

  /** What {@link RevertCommand} runs when it is given a working catalog. */
  static final class Undo extends MergeCommand {
    Undo(RevertCommand revert, Path work, String source) {
      super(OpenMerge.Kind.UNDO);
      this.fdl = revert.fdl;
      this.spec = revert.spec;
      this.json = revert.json;
      this.flags = revert.flags;
      this.work = work;
      this.source = source;
    }
  }

  MergeOptions options() {
    return flags.options(this, kind, source);
  }

  @Override
  public final void run() {
    Optional<String> repository = repositoryInstead();
    if (repository.isPresent()) {
      inRepository(repository.get());
    } else if (branch.isPresent()) {
      throw misuse(
          "A working catalog has its own branch. Leave --branch out, or give the repository.");
    } else {
      inWork();
    }
  }

  private void inRepository(String repository) {
    MergeOptions options = options();
    try (Repo repo = flags.checks.applyTo(fdl.open(repository))) {
      String into = branch.orElseGet(repo::defaultBranch);
      MergeResult done =
          kind == OpenMerge.Kind.PICK ? repo.cherryPick(into, options) : repo.merge(into, options);
      flags.report(this, kind, source, done, repo.names(), Optional.empty());
    }
  }

  private void inWork() {
    MergeOptions options = options();
    try (Repo repo = flags.checks.applyTo(open())) {
      MergeResult done =
          switch (kind) {
            case MERGE -> repo.merge(work, options);
            case PICK -> repo.cherryPick(work, options);
            case UNDO -> repo.undo(work, options);
          };
      flags.report(this, kind, source, done, repo.names(work), Optional.of(this));
    }
  }

  @Override
  final List<String> waysPastConflict() {
    Optional<String> repository = repositoryInstead().map(Hints::word);
    if (repository.isPresent()) {
      return flags.waysInRepository(spec.name(), repository.get(), Hints.word(source), branch);
    }
    String again = typed(spec.name()) + " " + Hints.word(source);
    List<String> ways = new ArrayList<>(flags.settling(again));
    if (!flags.noCommit) {
      ways.add(flags.leavingOpen(again));
    }
    return ways;
  }

  @Override
  final String closingCommit() {
    return typed("commit")
        + " -m "
        + Hints.word(flags.message.orElse("MESSAGE"))
        + flags.author.typed();
  }
}
