package dev.fdl.internal.storage;

import dev.fdl.DamageException;
import dev.fdl.common.json.Json;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.SweepList;
import dev.fdl.internal.format.SweepState;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads and swaps {@code sweep.json}, through which publishers and sweeps see each other. */
public final class Sweeps {
  /** The state as read or written, and what a swap from it must expect. */
  public record Seen(SweepState state, Store.Expect expect) {
    public boolean is(SweepState.Phase phase) {
      return state.phase() == phase;
    }
  }

  /** Ends the name of a list that a sweep took over, and that two processes may be working on. */
  private static final String SHARED = ".shared";

  /** No process may stall for longer than this. */
  private static final Duration LONGEST_STALL = Duration.ofHours(1);

  private final Storage repo;

  public Sweeps(Storage repo) {
    this.repo = repo;
  }

  public Seen read() throws IOException {
    SeenFile file = SeenFile.read(repo.store(), Layout.SWEEP, Json.MAX_BYTES);
    return new Seen(
        file.content().isEmpty()
            ? new SweepState(SweepState.Phase.IDLE, "")
            : SweepState.parse(file.bytes(), repo.locate(Layout.SWEEP)),
        file.unchanged());
  }

  /** Fails if the state, or the list that it needs, is damaged. It changes nothing. */
  public Seen requireReadable() throws IOException {
    Seen seen = read();
    if (seen.is(SweepState.Phase.SEALED)
        || (seen.is(SweepState.Phase.PROPOSED)
            && repo.store().stat(seen.state().listKey()).isPresent())) {
      list(seen);
    }
    return seen;
  }

  /**
   * Reads a sweep's list.
   *
   * @return empty if that sweep is over, so the state must be read again
   */
  public Optional<SweepList> list(Seen seen) throws IOException {
    Key key = seen.state().listKey();
    Optional<Store.Tagged> file = repo.store().read(key, SweepList.MAX_BYTES);
    if (file.isPresent()) {
      return Optional.of(SweepList.parse(file.get().bytes(), repo.locate(key)));
    }
    if (seen.is(SweepState.Phase.PROPOSED)) {
      end(seen);
    } else if (read().state().equals(seen.state())) {
      throw new DamageException(
          repo.locate(key) + " is missing, though sweep.json says that its sweep is under way");
    }
    return Optional.empty();
  }

  /** Writes a list, then swaps to a state that names it. Empty if the swap was lost. */
  public Optional<Seen> advance(Seen from, SweepState.Phase phase, SweepList list)
      throws IOException {
    SweepState state = new SweepState(phase, repo.ids().next());
    repo.put(state.listKey(), Body.of(list.toBytes()));
    Store.Outcome outcome = swap(from, state);
    Optional<Seen> now = Optional.empty();
    if (outcome instanceof Store.Outcome.Written written) {
      now = Optional.of(new Seen(state, new Store.Expect.Unchanged(written.etag())));
    } else if (outcome instanceof Store.Outcome.Unknown) {
      now = Optional.of(read()).filter(seen -> seen.state().equals(state));
    } else {
      repo.tidy(List.of(state.listKey()));
    }
    if (now.isPresent()) {
      dropList(from);
    }
    return now;
  }

  /** Swaps to idle. False if that is not known to have happened. */
  public boolean end(Seen from) throws IOException {
    SweepState idle = new SweepState(SweepState.Phase.IDLE, repo.ids().next());
    if (swap(from, idle) instanceof Store.Outcome.Written) {
      dropList(from);
      return true;
    }
    return false;
  }

  /**
   * Returns the lists that crashed sweeps left behind, once it is safe to delete them. A running
   * sweep may be about to name one, but it read the state before it wrote its list. So swapping the
   * state after the listing makes that sweep's own swap fail.
   */
  public List<Key> abandonLists() throws IOException {
    List<Key> lists = new ArrayList<>();
    for (Store.Entry list : lists()) {
      if (!isShared(list)) {
        lists.add(list.key());
      }
    }
    if (lists.isEmpty()) {
      return lists;
    }
    Seen seen = read();
    return !seen.is(SweepState.Phase.SEALED) && end(seen) ? lists : List.of();
  }

  /**
   * Notes a sealed list before a second process works on it. The first to finish ends the sweep,
   * while the other may go on deleting.
   *
   * @return the note, which {@link #mayYetDelete} heeds
   */
  public Key share(SweepList list) throws IOException {
    Key note = new Key(Layout.SWEEPS + repo.ids().next() + SHARED);
    repo.put(note, Body.of(list.toBytes()));
    return note;
  }

  /** Whether the process that sealed a sweep may still be at work. */
  public boolean isRecent(Seen sealed) throws IOException {
    Optional<Store.Entry> list = repo.store().stat(sealed.state().listKey());
    return list.isEmpty() || isRecent(list.get());
  }

  /**
   * Whether a sweep that is past its last look may still delete one of these files. The state is
   * read first, since a sweep can be shared only while it is sealed.
   */
  public boolean mayYetDelete(Set<Key> files) throws IOException {
    Seen seen = read();
    if (seen.is(SweepState.Phase.SEALED) && names(seen.state().listKey(), files)) {
      return true;
    }
    for (Store.Entry list : lists()) {
      if (isShared(list) && names(list.key(), files)) {
        return true;
      }
    }
    return false;
  }

  private boolean names(Key list, Set<Key> files) throws IOException {
    Optional<Store.Tagged> file = repo.store().read(list, SweepList.MAX_BYTES);
    return file.isPresent()
        && !SweepList.parse(file.get().bytes(), repo.locate(list)).among(files).isEmpty();
  }

  private List<Store.Entry> lists() throws IOException {
    List<Store.Entry> lists = new ArrayList<>();
    repo.list(Layout.SWEEPS, lists::add);
    return lists;
  }

  private boolean isShared(Store.Entry list) throws IOException {
    return list.key().name().endsWith(SHARED) && isRecent(list);
  }

  private boolean isRecent(Store.Entry list) throws IOException {
    return list.modified().plus(LONGEST_STALL).isAfter(repo.store().now());
  }

  private Store.Outcome swap(Seen from, SweepState to) throws IOException {
    return repo.store().write(Layout.SWEEP, Body.of(to.toBytes()), from.expect());
  }

  private void dropList(Seen ended) {
    if (!ended.is(SweepState.Phase.IDLE)) {
      repo.tidy(List.of(ended.state().listKey()));
    }
  }
}
