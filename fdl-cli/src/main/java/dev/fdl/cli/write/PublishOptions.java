package dev.fdl.cli.write;

import dev.fdl.PushOptions;
import dev.fdl.PushResult;
import dev.fdl.Version;
import dev.fdl.VersionNames;
import dev.fdl.cli.base.Hints;
import dev.fdl.cli.base.Subcommand;
import dev.fdl.cli.output.LogLines;
import dev.fdl.cli.output.Terminal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that commit, push and run share. */
final class PublishOptions {
  @Option(
      names = "--branch",
      paramLabel = "NEW",
      description = "Publish as a new branch, and go on working there.")
  Optional<String> branch = Optional.empty();

  @Option(names = "--rebase", description = "If the branch has moved, carry the work onto its tip.")
  boolean rebase;

  @Mixin SideOptions sides;

  boolean isGiven() {
    return branch.isPresent() || rebase || sides.isGiven();
  }

  /** These options as they were given, to add to a command in a hint. */
  String typed() {
    return Hints.option("--branch", branch) + (rebase ? " --rebase" : "") + sides.typed();
  }

  /** The commit is made by the time that a rebase conflicts, so only the push is left. */
  List<String> waysPastConflict(String push) {
    List<String> ways = new ArrayList<>(sides.settling(push + " --rebase"));
    ways.add(push + " --branch NEW");
    return ways;
  }

  /** Set by a command that merges, whose conflicts a side can settle too. */
  boolean merges;

  PushOptions options(Subcommand command) {
    if (sides.isGiven() && !rebase && !merges) {
      throw command.misuse(
          "--ours and --theirs settle the conflicts of a rebase, so add --rebase.");
    }
    return PushOptions.defaults()
        .withRebase(rebase)
        .withResolution(sides.resolution(command))
        .withNewBranch(branch);
  }

  static void noteRebase(PushResult push, Terminal terminal) {
    if (push.note().isPresent()) {
      terminal.note(push.note().get());
    } else if (push.rebases() > 0) {
      terminal.note("Rebased onto the branch's tip. " + WorkCommand.ATTACH_AGAIN);
    }
  }

  /** Says what was pushed. The text is empty if the push did nothing. */
  static String describe(PushResult push, VersionNames names) {
    String branch = (push.createdBranch() ? "the new branch " : "") + push.branch().orElse("");
    if (push.published().isEmpty()) {
      return push.createdBranch() ? "Now on " + branch : "";
    }
    StringJoiner lines = new StringJoiner("\n");
    for (Version version : push.published()) {
      String label = names.labelOn(push.branch().orElseThrow(), version);
      lines.add("Pushed " + label + " to " + branch + ": " + LogLines.subject(version));
    }
    return lines.toString();
  }
}
