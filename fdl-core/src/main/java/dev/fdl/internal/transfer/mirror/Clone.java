package dev.fdl.internal.transfer.mirror;

import dev.fdl.CloneOptions;
import dev.fdl.MirrorResult;
import dev.fdl.PinException;
import dev.fdl.Ref;
import dev.fdl.RefusedException;
import dev.fdl.VersionId;
import dev.fdl.internal.format.Origin;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.MergeBase;
import dev.fdl.internal.history.Resolver;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.transfer.sync.Sync;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Makes a mirror that remembers where it came from. */
public final class Clone {
  private Clone() {}

  public static MirrorResult run(Storage source, Store store, CloneOptions options)
      throws IOException {
    Origin origin = Origin.at(source.store().location());
    Optional<Storage> found = Storage.find(store, source.options());
    // A clone that was cut short has an origin with which it has agreed on nothing.
    if (found.isPresent()
        && !found.get().origin().map(origin::equals).orElse(found.get().refs().names().isEmpty())) {
      throw new RefusedException(
          store.location() + " is already a repository",
          "Clone to a new or empty place. To join a copy to its origin, sync it.");
    }
    MirrorResult done =
        Mirror.run(
            source,
            store,
            new Mirror.Scope() {
              @Override
              public Set<VersionId> leftOut(MirrorPlan plan) throws IOException {
                return Clone.leftOut(plan, options);
              }

              @Override
              public void begin(Storage target) throws IOException {
                target.remember(origin);
              }
            });
    Sync.join(Storage.open(store, source.options()), source);
    return done;
  }

  /**
   * All but what the refs name, the newest versions of each branch, the bases of their merges, and
   * what is pinned.
   */
  private static Set<VersionId> leftOut(MirrorPlan plan, CloneOptions options) throws IOException {
    Set<VersionId> leftOut =
        new HashSet<>(options.depth().isPresent() ? plan.history.keySet() : Set.of());
    if (options.pin().isPresent()) {
      VersionRecord pinned =
          new Resolver(plan.versions).withoutHashing().pinned(options.pin().get());
      if (!plan.history.containsKey(pinned.id())) {
        throw new PinException(
            "No branch or tag reaches " + pinned + ", so a clone would not have it");
      }
      leftOut.remove(plan.versions.requireLive(pinned).id());
    }
    if (options.depth().isPresent()) {
      plan.sourceRefs.forEach(ref -> leftOut.remove(ref.version()));
      List<VersionId> tips =
          plan.sourceRefs.stream()
              .filter(ref -> ref.kind() == Ref.Kind.BRANCH)
              .map(Ref::version)
              .distinct()
              .toList();
      Ancestry history = new Ancestry(plan.versions);
      leftOut.removeAll(history.newest(tips, options.depth().get()));
      leftOut.removeAll(MergeBase.ofEachPair(history, tips));
    }
    return leftOut;
  }
}
