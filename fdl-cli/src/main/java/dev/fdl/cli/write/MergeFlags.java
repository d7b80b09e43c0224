package dev.fdl.cli.write;

import dev.fdl.ConflictException;
import dev.fdl.FdlException;
import dev.fdl.MergeOptions;
import dev.fdl.MergeResult;
import dev.fdl.OpenMerge;
import dev.fdl.RefusedException;
import dev.fdl.Revision;
import dev.fdl.UnresolvedMergeException;
import dev.fdl.VersionNames;
import dev.fdl.cli.base.AuthorOption;
import dev.fdl.cli.base.CheckOption;
import dev.fdl.cli.base.Hints;
import dev.fdl.cli.base.Subcommand;
import dev.fdl.cli.output.ChangeLines;
import dev.fdl.cli.output.ConflictLines;
import dev.fdl.cli.output.LogLines;
import dev.fdl.cli.output.Terminal;
import dev.fdl.cli.output.Views;
import dev.fdl.common.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options and the report that merge, cherry-pick and revert share. */
final class MergeFlags {
  @Option(
      names = {"-m", "--message"},
      paramLabel = "MESSAGE",
      description = "The new version's message, instead of the default.")
  Optional<String> message = Optional.empty();

  @Mixin AuthorOption author;

  @Mixin SideOptions sides;

  @Option(
      names = "--dry-run",
      description =
          "Only show what would change and what conflicts, and exit as the command would.")
  boolean dryRun;

  @Option(
      names = "--no-commit",
      description = "Leave the result in the working catalog, with ours where they conflict.")
  boolean noCommit;

  @Mixin CheckOption checks;

  /** The words with which messages name a merge, a pick or an undo. */
  record Words(String noun, String verb, String past, String upToDate) {
    static Words of(OpenMerge.Kind kind) {
      return switch (kind) {
        case MERGE -> new Words("merge", "merge", "Merged", "the branch already has all of %s");
        case PICK ->
            new Words("cherry-pick", "pick", "Picked", "%s has no change that the branch lacks");
        case UNDO -> new Words("revert", "undo", "Undid", "%s has no change left on the branch");
      };
    }
  }

  /** Ends a dry run that has printed conflicts. */
  private static final class WouldConflict extends RefusedException {
    private static final long serialVersionUID = 1L;

    WouldConflict(String noun, long conflicts) {
      super(
          "The " + noun + " would stop at " + Text.count(conflicts, "conflict"),
          "Choose whose side wins where they conflict, or merge without committing and correct the result with SQL.");
    }
  }

  MergeOptions options(Subcommand command, OpenMerge.Kind kind, String source) {
    if (dryRun && noCommit) {
      throw command.misuse("Give either --dry-run or --no-commit.");
    }
    MergeOptions options =
        MergeOptions.of(Revision.of(source))
            .withMessage(message)
            .withResolution(sides.resolution(command))
            .withMode(
                dryRun
                    ? MergeOptions.Mode.DRY_RUN
                    : noCommit ? MergeOptions.Mode.NO_COMMIT : MergeOptions.Mode.PUBLISH);
    // A picked version keeps its own author, unless another is given.
    return kind == OpenMerge.Kind.PICK && !author.isGiven()
        ? options
        : options.withAuthor(author.resolve(command.fdl));
  }

  static boolean isConflict(FdlException failure) {
    return failure instanceof ConflictException || failure instanceof WouldConflict;
  }

  /** Prints the result, and throws if conflicts are left. {@code work} is empty in a repository. */
  void report(
      Subcommand command,
      OpenMerge.Kind kind,
      String source,
      MergeResult done,
      VersionNames names,
      Optional<WorkCommand> work) {
    // Even with nothing to merge, the working catalog catches up with its branch.
    if (done.moved()) {
      command.note(WorkCommand.ATTACH_AGAIN);
    }
    done.note().ifPresent(command::note);
    Words words = Words.of(kind);
    command.print(
        Views.made(done.version())
            .with("up_to_date", done.upToDate())
            .with("changes", Views.changes(done.changes()))
            .with(Views.conflicts(done.conflicts())),
        describe(words, Terminal.oneLine(source), done, names));
    long conflicts =
        done.conflicts().stream().mapToLong(conflict -> Math.max(1, conflict.count())).sum();
    if (conflicts > 0) {
      throw dryRun
          ? new WouldConflict(words.noun(), conflicts)
          : new UnresolvedMergeException(work.orElseThrow().work, done.branch(), conflicts);
    }
    if (noCommit && !done.upToDate()) {
      String commit = work.orElseThrow().closingCommit();
      command.note("The " + words.noun() + " is open. To publish it:\n  " + commit);
    }
  }

  private String describe(Words words, String source, MergeResult done, VersionNames names) {
    if (done.upToDate()) {
      return "Nothing to " + words.verb() + ": " + words.upToDate().formatted(source);
    }
    String unpublished =
        dryRun
            ? "Would " + words.verb() + " " + source
            : words.past() + " " + source + ", not committed";
    String heading = done.version().map(made -> LogLines.pushed(made, names)).orElse(unpublished);
    StringJoiner lines = new StringJoiner("\n").add(heading + ChangeLines.below(done.changes()));
    if (!done.conflicts().isEmpty()) {
      lines.add("Conflicts:");
      ConflictLines.of(done.conflicts()).forEach(lines::add);
    }
    return lines.toString();
  }

  /** The commands that choose a side. {@code start} is the command with its arguments. */
  List<String> settling(String start) {
    return sides.settling(start + typed());
  }

  /**
   * The ways past a conflict of a command that had no working catalog. The words are quoted
   * already.
   */
  List<String> waysInRepository(
      String verb, String repository, String source, Optional<String> branch) {
    List<String> ways =
        new ArrayList<>(
            settling(
                "fdl "
                    + verb
                    + " "
                    + repository
                    + " "
                    + source
                    + Hints.option("--branch", branch)));
    ways.add(
        "fdl checkout "
            + repository
            + " WORK"
            + Hints.option("--ref", branch)
            + " && "
            + leavingOpen("fdl " + verb + " WORK " + source));
    return ways;
  }

  /** The command that leaves the conflicts in the working catalog. */
  String leavingOpen(String start) {
    return start + typed() + sides.typed() + " --no-commit";
  }

  private String typed() {
    return Hints.option("-m", message) + author.typed();
  }
}
