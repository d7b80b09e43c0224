package dev.fdl.internal.transfer.sync;

import dev.fdl.RefusedException;
import dev.fdl.Resolution;
import dev.fdl.Standing;
import dev.fdl.Standing.Action;
import dev.fdl.VersionId;
import dev.fdl.common.text.Text;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.Origin;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Requests;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.TagNotes;
import dev.fdl.internal.storage.Versions;
import dev.fdl.internal.transfer.Shipment;
import dev.fdl.internal.transfer.Transfer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;

/** What a sync has to do with each ref. It only reads. */
final class SyncPlan {
  /** One ref, and what it names on each side. */
  record Step(
      RefName ref, Optional<VersionId> ours, Optional<VersionId> theirs, Standing standing) {
    boolean is(Action action) {
      return standing.action() == action;
    }

    Step as(Action action, long ahead, long behind) {
      return new Step(
          ref,
          ours,
          theirs,
          new Standing(ref.key().path(), action, ahead, behind, Optional.empty()));
    }

    Step left(String why) {
      return new Step(
          ref,
          ours,
          theirs,
          new Standing(
              ref.key().path(),
              Action.LEAVE,
              standing.ahead(),
              standing.behind(),
              Optional.of(why)));
    }
  }

  final Origin known;
  final Side ours;
  final Side theirs;
  final List<Step> steps = new ArrayList<>();
  final List<String> warnings = new ArrayList<>();

  /** The branches that one side has moved off the last version that both had. */
  final List<RefusedException> moves = new ArrayList<>();

  /** The branches whose tip at the origin the clone has expired. */
  final List<Step> expiredHere = new ArrayList<>();

  /** All that the origin's changed refs would add. */
  final Shipment incoming;

  /** Knows the records of both sides. */
  final Ancestry history;

  private final Map<String, VersionId> agreed = new HashMap<>();
  private final Resolution resolution;

  SyncPlan(Storage clone, Storage origin, Origin known, Resolution resolution) throws IOException {
    this.known = known;
    this.resolution = resolution;
    known.agreed().forEach(ref -> agreed.put(ref.ref(), ref.version()));
    this.ours = Side.look(clone, known.ours());
    this.theirs = Side.look(origin, known.theirs());
    if (!Transfer.areRelated(
        clone, origin, () -> theirs.lackedBy(ours, theirs.tips()).hasNoRoot())) {
      throw new RefusedException(
          "%s is a repository that is unrelated to %s"
              .formatted(origin.store().location(), clone.store().location()),
          "Give one that is a clone or a mirror of it, or its origin.");
    }
    SortedSet<RefName> refs = new TreeSet<>(Comparator.comparing(RefName::key));
    refs.addAll(ours.refs().keySet());
    refs.addAll(theirs.refs().keySet());
    for (RefName ref : refs) {
      steps.add(byRefs(ref));
    }
    List<VersionId> wanted =
        steps.stream()
            .filter(
                step ->
                    step.is(Action.BRING)
                        || step.is(Action.MERGE)
                        || (step.is(Action.NONE) && !step.theirs().equals(agreed(step.ref()))))
            .map(step -> step.theirs().orElseThrow())
            .toList();
    this.incoming = theirs.lackedBy(ours, wanted);
    Versions both = clone.versions();
    incoming.versions().values().forEach(both::remember);
    this.history = new Ancestry(both);
    for (int i = 0; i < steps.size(); i++) {
      steps.set(i, byHistory(steps.get(i)));
    }
  }

  /** Decides as far as the refs alone tell. A branch that differs counts as a merge for now. */
  private Step byRefs(RefName ref) throws IOException {
    Step step =
        new Step(
            ref,
            ours.tip(ref),
            theirs.tip(ref),
            new Standing(ref.key().path(), Action.NONE, 0, 0, Optional.empty()));
    Optional<VersionId> last = agreed(ref);
    if (step.ours().equals(step.theirs())) {
      return step;
    }
    if (step.ours().isPresent() && step.theirs().isPresent()) {
      if (!ref.isBranch()) {
        warnings.add(
            "The %s names %s here and %s at the origin%s. Delete the wrong one, and sync again."
                .formatted(
                    ref,
                    step.ours().get().abbreviated(),
                    step.theirs().get().abbreviated(),
                    last.equals(step.ours())
                        ? ", where it was made again"
                        : last.equals(step.theirs()) ? ", since it was made again here" : ""));
        return step.left("the two sides differ");
      }
      return isFetched(ref) ? step.left("a fetch made it") : step.as(Action.MERGE, 0, 0);
    }
    boolean isOurs = step.ours().isPresent();
    VersionId tip = step.ours().or(step::theirs).orElseThrow();
    if (last.equals(Optional.of(tip))) {
      return step.left(isOurs ? "it was deleted at the origin" : "it was deleted here");
    } else if (isOurs && isFetched(ref)) {
      return step.left("a fetch made it");
    } else if (!ref.isBranch() && last.isPresent()) {
      warnings.add("The %s %s.".formatted(ref, TagNotes.remade(tip, last.get())));
    }
    Optional<RefName> rival =
        (isOurs ? theirs : ours).refs().keySet().stream().filter(ref::clashesWith).findFirst();
    return rival.isPresent()
        ? step.left("it cannot stand beside the " + rival.get())
        : step.as(isOurs ? Action.SEND : Action.BRING, 0, 0);
  }

  private boolean isFetched(RefName ref) throws IOException {
    return ref.isBranch()
        && Requests.ifVisible(() -> ours.repo().store().stat(Layout.noteOf(ref))).isPresent();
  }

  private Step byHistory(Step first) throws IOException {
    Step step = first;
    if (step.is(Action.MERGE)) {
      VersionId here = step.ours().orElseThrow();
      VersionId there = step.theirs().orElseThrow();
      long ahead = history.onlyIn(here, there).size();
      long behind = history.onlyIn(there, here).size();
      step =
          step.as(
              behind == 0 ? Action.SEND : ahead == 0 ? Action.BRING : Action.MERGE, ahead, behind);
      Optional<VersionId> last = agreed(step.ref());
      if (last.isPresent()
          && history.reaches(here, last.get()) != history.reaches(there, last.get())) {
        boolean byOrigin = history.reaches(here, last.get());
        if (!resolution
            .everywhere()
            .equals(Optional.of(byOrigin ? Resolution.Side.OURS : Resolution.Side.THEIRS))) {
          moves.add(moved(step, last.get(), byOrigin));
          return step.left("it was moved " + (byOrigin ? "at the origin" : "here"));
        }
      }
    } else if (step.is(Action.SEND)) {
      step =
          step.as(
              Action.SEND,
              ours.lackedBy(theirs, List.of(step.ours().orElseThrow())).versions().size(),
              0);
    } else if (step.is(Action.BRING)) {
      step =
          step.as(
              Action.BRING,
              0,
              incoming.reachedBy(List.of(step.theirs().orElseThrow())).versions().size());
    }
    if ((step.is(Action.BRING) || step.is(Action.MERGE))
        && ours.versions().isGoneForGood(step.theirs().orElseThrow())) {
      if (step.ref().isBranch()) {
        expiredHere.add(step);
      }
      return step.left("the origin's version has expired here. A new clone would have it");
    } else if (step.is(Action.SEND)
        && !step.ref().isBranch()
        && theirs.versions().isGoneForGood(step.ours().orElseThrow())) {
      return step.left("its version has expired at the origin");
    }
    return step;
  }

  /** To join the two would bring back the versions that someone took off the branch. */
  private RefusedException moved(Step step, VersionId last, boolean byOrigin) throws IOException {
    String follow =
        history.mergeBases(step.ours().orElseThrow(), step.theirs().orElseThrow()).stream()
            .findFirst()
            .map(base -> "%s --move".formatted(base))
            .orElse("--delete");
    return new RefusedException(
        "The %s was moved off %s %s, or deleted and made again, and a sync would bring that version back"
            .formatted(step.ref(), last.abbreviated(), byOrigin ? "at the origin" : "here"),
        "Nothing has changed. To bring it back, sync with %s. Or move the other side too, once any later work there is on another branch:\n  fdl branch %s %s %s"
            .formatted(
                byOrigin ? "--ours" : "--theirs",
                Text.shellWord((byOrigin ? ours : theirs).repo().store().location()),
                step.ref().name(),
                follow));
  }

  Optional<VersionId> agreed(RefName ref) {
    return Optional.ofNullable(agreed.get(ref.key().path()));
  }

  /** Each branch, and each tag that differs. */
  List<Standing> standings() {
    return steps.stream()
        .filter(step -> step.ref().isBranch() || !step.is(Action.NONE))
        .map(Step::standing)
        .toList();
  }
}
