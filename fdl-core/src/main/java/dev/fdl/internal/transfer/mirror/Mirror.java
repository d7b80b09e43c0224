package dev.fdl.internal.transfer.mirror;

import static java.util.stream.Collectors.toSet;

import dev.fdl.Copied;
import dev.fdl.DamageException;
import dev.fdl.ExpiredException;
import dev.fdl.FdlException;
import dev.fdl.MirrorResult;
import dev.fdl.Ref;
import dev.fdl.RefusedException;
import dev.fdl.VersionId;
import dev.fdl.common.text.Text;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefFile;
import dev.fdl.internal.ops.Init;
import dev.fdl.internal.publish.DeclaredExport;
import dev.fdl.internal.storage.HistoryIndex;
import dev.fdl.internal.storage.Probe;
import dev.fdl.internal.storage.RefIndex;
import dev.fdl.internal.storage.Requests;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.internal.transfer.Shipment;
import dev.fdl.internal.transfer.Transfer;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Copies all that a repository's refs reach to another store, and moves the refs there. */
public final class Mirror {
  private static final int ATTEMPTS = 3;

  /** What a clone adds to a mirror. */
  interface Scope {
    /** Looks at a plan before anything is written, and tells which versions to copy as expired. */
    default Set<VersionId> leftOut(MirrorPlan plan) throws IOException {
      return Set.of();
    }

    /** Runs once the target is known to be a copy, before any version is sent. */
    default void begin(Storage target) throws IOException {}
  }

  private Mirror() {}

  public static MirrorResult run(Storage source, Store target) throws IOException {
    return run(source, target, new Scope() {});
  }

  static MirrorResult run(Storage source, Store target, Scope scope) throws IOException {
    target.requireWritable();
    if (target.location().equals(source.store().location())
        || target.location().startsWith(source.dataPath())) {
      throw new FdlException(
          target.location() + " is the source itself, or lies in its data folder",
          "Copy it to another place.");
    }
    List<Ref> moved = new ArrayList<>();
    for (int attempt = 1; ; attempt++) {
      MirrorPlan plan = new MirrorPlan(source.versions());
      Set<VersionId> leftOut = new HashSet<>(plan.expired);
      leftOut.addAll(scope.leftOut(plan));
      Shipment all = new Shipment(plan.versions, plan.history, leftOut);
      all.requirePins(plan.versions);
      Storage repo = Init.copyOf(source, target);
      try {
        return copy(plan, all, scope, repo, moved);
      } catch (RefusedException e) {
        // A refusal promises that nothing was published, which is untrue once a ref has moved.
        if (moved.isEmpty()) {
          throw e;
        }
        String refs = Text.indentedList(moved.stream().map(Ref::path).toList());
        throw new FdlException(
            "The mirror is incomplete. " + e.getMessage() + ". These refs have been copied:" + refs,
            "Run it again.",
            e);
      } catch (DamageException | ExpiredException e) {
        if (attempt == ATTEMPTS || !all.wasSwept()) {
          throw e;
        }
      }
    }
  }

  private static MirrorResult copy(
      MirrorPlan plan, Shipment all, Scope scope, Storage repo, List<Ref> moved)
      throws IOException {
    Versions target = repo.versions();
    Versions.Listing listing = target.list();
    plan.compare(target, listing);
    for (MirrorPlan.Update update : plan.updates) {
      if (plan.expired.contains(update.version().id())) {
        throw target.expired(update.version());
      }
    }
    Probe.run(repo);
    scope.begin(repo);
    repo.put(Layout.HEAD, RefFile.headBody(plan.head));
    if (listing.recorded().isEmpty()) {
      // Versions with neither a ref nor an index would look like a lost default branch.
      new RefIndex(repo).rebuild();
    }

    Transfer transfer =
        new Transfer(all, target, listing, plan.targetRefs.stream().map(Ref::version).toList());
    // Older versions' files are taken to be there, so that the work does not grow with the history.
    Copied sent = transfer.mirror(plan.sourceRefs.stream().map(Ref::version).collect(toSet()));
    List<Ref> updated = new ArrayList<>();
    for (MirrorPlan.Update update : plan.updates) {
      Ref ref = update.ref().at(update.version().id());
      transfer.publish(update.ref(), update.from(), ref.version());
      moved.add(ref);
      updated.add(ref);
      DeclaredExport.of(update.version()).inCopy().follow(repo, ref);
    }
    finishIndex(plan, target);
    return new MirrorResult(
        sent.versions(),
        sent.files(),
        sent.bytes(),
        List.copyOf(updated),
        List.copyOf(plan.onlyInTarget),
        plan.warnings());
  }

  private static void finishIndex(MirrorPlan plan, Versions target) throws IOException {
    Storage repo = target.repo();
    if (!repo.refs().head().equals(plan.head)) {
      Requests.write(repo, Layout.HEAD, RefFile.headBody(plan.head), new Store.Expect.Any());
      // The index names the default branch too, so it must be written anew.
      repo.tidy(List.of(Layout.REF_INDEX));
    }
    new RefIndex(repo).rebuild();
    plan.history.values().forEach(target::remember);
    new HistoryIndex(repo).refresh(target);
  }
}
