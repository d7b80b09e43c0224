package dev.fdl.cli;

import static java.util.stream.Collectors.joining;

import dev.fdl.CheckFailedException;
import dev.fdl.ConflictException;
import dev.fdl.DamageException;
import dev.fdl.EncryptedLakeException;
import dev.fdl.FdlException;
import dev.fdl.NoBranchException;
import dev.fdl.OutcomeUnknownException;
import dev.fdl.StaleBaseException;
import dev.fdl.UnresolvedMergeException;
import dev.fdl.UnsavedWorkException;
import dev.fdl.common.text.WebAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The library's hints name an action. These are the commands to type for it. */
final class Hints {
  private Hints() {}

  static List<String> commandsFor(FdlException failure, Object command) {
    boolean conflicts =
        failure instanceof ConflictException || failure instanceof MergeFlags.WouldConflict;
    if (command instanceof RevertCommand revert) {
      Optional<MergeCommand> inWork = revert.inWork();
      if (inWork.isPresent()) {
        return commandsFor(failure, inWork.get());
      } else if (conflicts) {
        return revert.waysPastConflict();
      }
    }
    if (failure instanceof UnsavedWorkException && command instanceof CheckoutCommand checkout) {
      String work = word(checkout.work.toString());
      String ref =
          checkout.revision.isGiven() ? " --ref " + word(checkout.revision.revision().text()) : "";
      String at = checkout.revision.revision().time().map(time -> " --at " + time).orElse("");
      return List.of(
          "fdl commit " + work + " -m MESSAGE",
          "fdl checkout " + word(checkout.location) + " " + work + ref + at + " --force");
    }
    if (failure instanceof DamageException && !(command instanceof RepairCommand)) {
      return repairFor(command).stream().toList();
    }
    if (command instanceof RunCommand run) {
      return run.waysPast(failure);
    }
    if (failure instanceof OutcomeUnknownException unknown && unknown.work().isPresent()) {
      return List.of("fdl push " + word(unknown.work().get().toString()) + " --rebase");
    }
    if (failure instanceof CheckFailedException && command instanceof Subcommand asked) {
      return List.of(again(asked, "--no-check"));
    }
    if (!(command instanceof WorkCommand working)) {
      return List.of();
    }
    String push = working.typed("push");
    String again = command instanceof PushCommand ? push : working.typed("commit") + " -m MESSAGE";
    if (failure instanceof StaleBaseException) {
      return List.of(push + " --rebase", push + " --branch NEW");
    }
    if (conflicts) {
      return working.waysPastConflict();
    }
    if (failure instanceof UnresolvedMergeException open) {
      String abandon =
          "fdl checkout %s %s --ref %s --force"
              .formatted(
                  word(working.repository()), word(working.work.toString()), word(open.branch()));
      return open.conflicts() == 0
          ? List.of(working.closingCommit(), abandon)
          : List.of(working.typed("conflicts"), working.closingCommit() + " --resolved", abandon);
    }
    if (failure instanceof NoBranchException) {
      return List.of(again + " --branch NEW");
    }
    if (failure instanceof EncryptedLakeException) {
      return List.of(
          again
              + (command instanceof CommitCommand commit && commit.resolved ? " --resolved" : "")
              + " --allow-encrypted");
    }
    return List.of();
  }

  /**
   * A command as it was typed, with an option right after its name, since a later "--" ends the
   * options. A job's arguments may hold a secret, and are left out.
   */
  static String again(Subcommand command, String... option) {
    List<String> typed =
        new ArrayList<>(command.spec.root().commandLine().getParseResult().originalArgs());
    typed.addAll(1, List.of(option));
    if (command instanceof RunCommand run && run.command.size() > 1) {
      typed.subList(typed.size() - run.command.size() + 1, typed.size()).clear();
      typed.add("...");
    }
    return "fdl " + typed.stream().map(Hints::word).collect(joining(" "));
  }

  private static Optional<String> repairFor(Object command) {
    Optional<String> location = Optional.empty();
    if (command instanceof RepoCommand repo) {
      location = Optional.of(repo.location);
    } else if (command instanceof CheckoutCommand checkout) {
      location = Optional.of(checkout.location);
    } else if (command instanceof LakeCommand lake && lake.work().isEmpty()) {
      location = Optional.of(lake.target);
    }
    return location.filter(repo -> !WebAddress.isWeb(repo)).map(repo -> "fdl repair " + word(repo));
  }

  /** Quotes a word for a POSIX shell, if it needs that. */
  static String word(String text) {
    return text.matches("[A-Za-z0-9_./:@%+=,-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }
}
