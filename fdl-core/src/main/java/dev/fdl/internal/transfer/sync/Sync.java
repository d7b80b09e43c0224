package dev.fdl.internal.transfer.sync;

import dev.fdl.Copied;
import dev.fdl.FdlException;
import dev.fdl.RefusedException;
import dev.fdl.Resolution;
import dev.fdl.Standing;
import dev.fdl.Standing.Action;
import dev.fdl.SyncOptions;
import dev.fdl.SyncResult;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.internal.format.Manifest;
import dev.fdl.internal.format.Origin;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.MergeBase;
import dev.fdl.internal.publish.CommitLoop;
import dev.fdl.internal.publish.DeclaredExport;
import dev.fdl.internal.publish.Stage;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.transfer.Arrivals;
import dev.fdl.internal.transfer.Transfer;
import dev.fdl.internal.transfer.sync.SyncPlan.Step;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Brings an origin's changes into a clone, merges there, and sends the clone's back. Refs only ever
 * advance, each by a swap, so it loses nothing whenever it stops and is safe to repeat.
 */
public final class Sync {
  private final Storage clone;
  private final Storage origin;
  private final SyncOptions options;
  private final SyncMerge merger;
  private final Map<String, Standing> standings = new TreeMap<>();
  private final Set<String> warnings = new LinkedHashSet<>();
  private final List<Version> merges = new ArrayList<>();
  private Copied received = Copied.NOTHING;
  private Copied sent = Copied.NOTHING;
  private boolean isReadOnly;
  private boolean hasMovedARef;

  private Sync(Storage clone, Storage origin, SyncOptions options) {
    this.clone = clone;
    this.origin = origin;
    this.options = options;
    this.merger = new SyncMerge(clone, options);
  }

  public static SyncResult run(Storage clone, Storage origin, SyncOptions options)
      throws IOException, SQLException {
    Sync sync = new Sync(clone, origin, options);
    try {
      return CommitLoop.whileStale(sync::attempt);
    } catch (RefusedException e) {
      // A refusal promises that nothing was published.
      if (sync.hasMovedARef) {
        throw new FdlException(
            "The sync is incomplete. " + e.getMessage(), "Nothing is lost. Run it again.", e);
      }
      throw e;
    }
  }

  public static List<Standing> standing(Storage clone, Storage origin) throws IOException {
    return plan(clone, origin, Resolution.none()).standings();
  }

  /** Notes what a new clone shares with its origin. */
  public static void join(Storage clone, Storage origin) throws IOException {
    Side ours = Side.look(clone, List.of());
    Map<RefName, VersionId> agreed = new LinkedHashMap<>();
    ours.refs().forEach((ref, seen) -> agreed.put(ref, seen.version()));
    clone.remember(describe(agreed, ours, Side.look(origin, List.of())));
  }

  private static SyncPlan plan(Storage clone, Storage origin, Resolution resolution)
      throws IOException {
    String location = origin.store().location();
    if (location.equals(clone.store().location())) {
      throw new FdlException(location + " cannot be its own origin", "Give another copy of it.");
    }
    return new SyncPlan(
        clone,
        origin,
        clone
            .origin()
            .filter(known -> known.location().equals(location))
            .orElse(Origin.at(location)),
        resolution);
  }

  private SyncResult attempt() throws IOException, SQLException {
    SyncPlan plan = plan(clone, origin, options.resolution());
    if (!plan.moves.isEmpty()) {
      throw plan.moves.get(0);
    }
    if (!plan.expiredHere.isEmpty() && !options.dryRun() && isWritable()) {
      for (Step step : plan.expiredHere) {
        merges.add(new SyncMerge(origin, options).renew(step.ref(), step.theirs().orElseThrow()));
        hasMovedARef = true;
      }
      return attempt();
    }
    isReadOnly =
        plan.steps.stream().anyMatch(step -> step.is(Action.SEND) || step.is(Action.MERGE))
            && !isWritable();
    for (int i = 0; i < plan.steps.size() && !isReadOnly; i++) {
      plan.steps.set(i, keepingNumbers(plan, plan.steps.get(i)));
    }
    // After a lost race, the first plan still tells where a ref stood.
    plan.standings()
        .forEach(
            now ->
                standings.merge(
                    now.ref(),
                    now,
                    (first, later) -> first.action() == Action.NONE ? later : first));
    warnings.addAll(plan.warnings);
    if (options.dryRun()) {
      for (Step step : stepsOf(plan, Action.MERGE)) {
        merger.merge(step, stage -> preview(plan, step, stage), false);
      }
    } else {
      carryOut(plan);
    }
    return new SyncResult(
        List.copyOf(standings.values()),
        List.copyOf(merges),
        received,
        sent,
        isReadOnly,
        List.copyOf(warnings));
  }

  private boolean isWritable() throws IOException {
    try {
      origin.store().requireWritable();
    } catch (StoreException takesNoWrites) {
      return false;
    }
    try {
      origin.probeOnce();
      return !origin.config().readOnly();
    } catch (StoreException.Denied mayOnlyRead) {
      return false;
    }
  }

  /**
   * To advance the origin to a version that has its tip only as a second parent would renumber its
   * versions.
   */
  private static Step keepingNumbers(SyncPlan plan, Step step) throws IOException {
    boolean renumbers =
        step.is(Action.SEND)
            && step.theirs().isPresent()
            && !plan.history.leadsStraight(
                plan.history.get(step.theirs().get()), plan.history.get(step.ours().orElseThrow()))
            && !plan.ours.versions().isExpired(step.theirs().get());
    return renumbers ? step.as(Action.MERGE, step.standing().ahead(), 0) : step;
  }

  private static List<Step> stepsOf(SyncPlan plan, Action action) {
    return plan.steps.stream().filter(step -> step.is(action)).toList();
  }

  /** Gives a dry run what the merge reads of the origin, without storing it. */
  private static void preview(SyncPlan plan, Step step, Stage stage) throws IOException {
    plan.incoming.versions().values().forEach(stage.versions()::remember);
    VersionId ours = step.ours().orElseThrow();
    Set<VersionId> needed =
        MergeBase.find(plan.history, ours, step.theirs().orElseThrow()).versions();
    needed.add(step.theirs().orElseThrow());
    List<Manifest> known = stage.versions().manifest(stage.versions().get(ours)).stream().toList();
    Arrivals arrivals =
        new Arrivals(
            plan.theirs.repo().versions(), stage.versions(), stage.open(), stage.rows().drafts());
    for (VersionRecord version : plan.incoming.fillingIn(stage.versions(), needed).whole()) {
      if (needed.contains(version.id())) {
        arrivals.add(version);
        arrivals.add(arrivals.filesBeyond(version, known));
      }
    }
  }

  private void carryOut(SyncPlan plan) throws IOException, SQLException {
    Map<RefName, VersionId> agreed = new LinkedHashMap<>();
    for (Step step : plan.steps) {
      (step.is(Action.LEAVE) || step.theirs().isEmpty() ? plan.agreed(step.ref()) : step.theirs())
          .ifPresent(id -> agreed.put(step.ref(), id));
    }
    Map<Step, VersionId> outgoing = bring(plan);
    if (!outgoing.isEmpty() && !isReadOnly) {
      send(plan, outgoing);
      outgoing.forEach((step, tip) -> agreed.put(step.ref(), tip));
    }
    // Looking again now is what lets the next sync ask for so little.
    Origin now =
        hasMovedARef
            ? describe(
                agreed, Side.look(clone, plan.ours.seen()), Side.look(origin, plan.theirs.seen()))
            : describe(agreed, plan.ours, plan.theirs);
    if (!now.equals(plan.known)) {
      clone.remember(now);
    }
  }

  private static Origin describe(Map<RefName, VersionId> agreed, Side ours, Side theirs) {
    List<Origin.Seen> refs = new ArrayList<>();
    agreed.forEach((ref, id) -> refs.add(new Origin.Seen(ref.key().path(), id, Optional.empty())));
    List<VersionId> bases =
        agreed.keySet().stream()
            .filter(ref -> ref.isBranch() && ours.tip(ref).isPresent())
            .map(agreed::get)
            .distinct()
            .toList();
    return new Origin(theirs.repo().store().location(), refs, ours.seen(), theirs.seen(), bases);
  }

  /**
   * Notes versions before they become common to both sides, so that no prune takes a merge's base
   * after a crash.
   */
  private void keep(SyncPlan plan, Collection<VersionId> bases) throws IOException {
    clone.remember(
        clone
            .origin()
            .filter(now -> now.location().equals(plan.known.location()))
            .orElse(plan.known)
            .keeping(bases));
  }

  /**
   * Advances and merges the clone's refs. Returns the version that each of the origin's is then to
   * name.
   */
  private Map<Step, VersionId> bring(SyncPlan plan) throws IOException, SQLException {
    Map<Step, VersionId> outgoing = new LinkedHashMap<>();
    List<Step> diverged = stepsOf(plan, Action.MERGE);
    List<Step> behind = stepsOf(plan, Action.BRING);
    List<VersionId> tips =
        Stream.concat(diverged.stream(), behind.stream())
            .map(step -> step.theirs().orElseThrow())
            .toList();
    if (!tips.isEmpty()) {
      clone.probeOnce();
      keep(plan, tips);
      List<VersionId> needed = new ArrayList<>(tips);
      for (Step step : diverged) {
        needed.addAll(
            MergeBase.find(plan.history, step.ours().orElseThrow(), step.theirs().orElseThrow())
                .versions());
      }
      Transfer transfer =
          Transfer.of(
              plan.incoming.reachedBy(tips).fillingIn(plan.ours.versions(), needed),
              clone.asMirrorTarget().versions(),
              plan.ours.ownTips());
      received = received.plus(transfer.send());
      // The first merge is published only once all the others are known to work.
      for (Step step : diverged.stream().skip(1).toList()) {
        merger.merge(step, stage -> {}, false);
      }
      for (Step step : diverged) {
        VersionRecord made =
            merger.merge(
                step,
                stage -> stage.addCopied(transfer.gainedBy(step.theirs().orElseThrow())),
                true);
        hasMovedARef = true;
        merges.add(made);
        outgoing.put(step, made.id());
      }
      for (Step step : behind) {
        VersionRecord tip = plan.history.get(step.theirs().orElseThrow());
        transfer.publish(step.ref(), step.ours(), tip.id());
        hasMovedARef = true;
        DeclaredExport.of(tip).inCopy().follow(clone, step.ref().at(tip.id()));
      }
      transfer.index();
    }
    stepsOf(plan, Action.SEND).forEach(step -> outgoing.put(step, step.ours().orElseThrow()));
    return outgoing;
  }

  private void send(SyncPlan plan, Map<Step, VersionId> outgoing) throws IOException, SQLException {
    for (Map.Entry<Step, VersionId> ref : outgoing.entrySet()) {
      if (ref.getKey().ref().isBranch() && plan.theirs.versions().isGoneForGood(ref.getValue())) {
        VersionRecord renewed = merger.renew(ref.getKey().ref(), ref.getValue());
        hasMovedARef = true;
        merges.add(renewed);
        ref.setValue(renewed.id());
      }
    }
    keep(plan, outgoing.values());
    Transfer transfer =
        Transfer.of(
            plan.ours
                .lackedBy(plan.theirs, outgoing.values())
                .fillingIn(plan.theirs.versions(), outgoing.values()),
            plan.theirs.versions(),
            plan.theirs.ownTips());
    sent = sent.plus(transfer.send());
    for (Map.Entry<Step, VersionId> ref : outgoing.entrySet()) {
      Step step = ref.getKey();
      transfer.publish(step.ref(), step.theirs(), ref.getValue());
      hasMovedARef = true;
      DeclaredExport.of(plan.ours.versions().get(ref.getValue()))
          .follow(origin, step.ref().at(ref.getValue()));
    }
    transfer.index();
  }
}
