package dev.fdl.internal.ops;

import dev.fdl.FdlException;
import dev.fdl.OutcomeUnknownException;
import dev.fdl.Ref;
import dev.fdl.Revision;
import dev.fdl.VersionId;
import dev.fdl.common.errors.Failures;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.Pins;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.Refusals;
import dev.fdl.internal.history.Resolver;
import dev.fdl.internal.publish.Claims;
import dev.fdl.internal.publish.Publish;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.RefIndex;
import dev.fdl.internal.storage.Refs;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.TagNotes;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Creates, moves and deletes branches and tags. */
public final class RefChanges {
  private RefChanges() {}

  /** A ref that already names this version is left as it is, so the call is safe to repeat. */
  public static Ref create(Storage repo, RefName ref, Revision revision) throws IOException {
    Versions versions = repo.versions();
    VersionRecord target = new Resolver(versions).version(revision);
    repo.requireWritable(List.of(target));
    repo.probeOnce();
    Publish.name(versions, ref, target);
    Optional<Pins.Claim> first = ref.isBranch() ? Optional.empty() : new TagNotes(repo).first(ref);
    if (first.isPresent() && !first.get().version().equals(target.id())) {
      repo.progress()
          .note(
              "warning: The %s %s."
                  .formatted(ref, TagNotes.remade(target.id(), first.get().version())));
    }
    return ref.at(target.id());
  }

  /** Returns the branch as it was. */
  public static Ref move(Storage repo, RefName branch, Revision revision) throws IOException {
    Optional<Refs.Tip> tip = repo.refs().read(branch);
    if (tip.isEmpty()) {
      throw Refusals.absent(branch, repo.refs().names());
    }
    Versions versions = repo.versions();
    set(versions, branch, tip.get().id(), new Resolver(versions).version(revision));
    return branch.at(tip.get().id());
  }

  static void set(Versions versions, RefName branch, VersionId from, VersionRecord target)
      throws IOException {
    versions.repo().requireWritable(List.of(target));
    versions.repo().probeOnce();
    try {
      Publish.reset(versions, branch, from, target);
    } catch (OutcomeUnknownException e) {
      throw new OutcomeUnknownException(
          e.getMessage() + ". It named " + from + " before",
          "Move it to " + target.id() + " again, which finds out.",
          e);
    }
  }

  /** Returns the ref as it was. Its versions stay until they are expired. */
  public static Ref delete(Storage repo, RefName ref) throws IOException {
    RefName head = repo.refs().head();
    if (ref.equals(head)) {
      throw new FdlException(
          "The " + ref + " cannot be deleted: HEAD names it as the default",
          "To undo its changes, revert it.");
    }
    Optional<Refs.Tip> tip = repo.refs().read(ref);
    if (tip.isEmpty()) {
      throw Refusals.absent(ref, repo.refs().names());
    }
    Optional<Refs.Tip> main = repo.refs().read(head);
    repo.requireWritable(repo.versions().find(main.orElse(tip.get()).id()).stream().toList());
    Optional<VersionRecord> tagged =
        ref.isBranch() ? Optional.empty() : repo.versions().findIfSound(tip.get().id());
    if (tagged.isPresent()) {
      new TagNotes(repo).note(ref, tagged.get());
    }
    RefIndex index = new RefIndex(repo);
    // Without this note, a crash after the delete would leave what looks like a lost ref.
    VersionId deletion = index.beginDeletion(ref);
    Optional<VersionId> indexed = index.entry(ref);
    // No store has a conditional delete, so look again as late as possible.
    VersionId last = repo.refs().read(ref).orElse(tip.get()).id();
    String failure = repo.store().delete(List.of(ref.key())).get(ref.key());
    if (failure != null) {
      throw new StoreException(
          "The " + ref + " may not have been deleted: " + failure, Failures.hintFor(failure), null);
    }
    VersionId named = ref.isBranch() ? afterLatePushes(repo, ref, last, indexed) : last;
    index.endDeletion(deletion, ref, named);
    if (ref.isBranch()) {
      repo.tidy(List.of(Layout.noteOf(ref)));
    }
    return ref.at(named);
  }

  /**
   * Finds a push that landed between the last read and the delete. A push updates the index and
   * then removes its claim, so one of the two shows it, if they are read in the other order.
   */
  private static VersionId afterLatePushes(
      Storage repo, RefName branch, VersionId last, Optional<VersionId> indexed) {
    try {
      List<VersionId> underWay = new ArrayList<>();
      for (Claims.Claim claim : Claims.on(repo, branch::equals)) {
        repo.refs().read(claim.hold()).ifPresent(held -> underWay.add(held.id()));
      }
      Ancestry history = new Ancestry(repo.versions());
      Optional<VersionId> now = new RefIndex(repo).entry(branch);
      boolean moved = now.isPresent() && !now.equals(indexed) && history.reaches(now.get(), last);
      VersionId named = moved ? now.get() : last;
      for (VersionId pushed : underWay) {
        if (!pushed.equals(named) && history.reaches(pushed, named)) {
          repo.progress()
              .note(
                  "A push of %s was under way, and may have landed first. To keep it, create the %s again at that version."
                      .formatted(pushed, branch));
        }
      }
      return named;
    } catch (IOException | FdlException e) {
      repo.progress()
          .note(
              "The %s is deleted, but a push to it at that moment cannot be ruled out: %s"
                  .formatted(branch, e.getMessage()));
      return last;
    }
  }
}
