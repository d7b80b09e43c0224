package dev.fdl.internal.repair;

import dev.fdl.FdlException;
import dev.fdl.OutcomeUnknownException;
import dev.fdl.RepairResult;
import dev.fdl.common.errors.Failures;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.Manifest;
import dev.fdl.internal.storage.SeenFile;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Changes stored files for a repair. It keeps a copy of each first, replaces one only if it is
 * still as it was seen, and notes each step for the report.
 */
final class Edits {
  private final Store store;
  private final String copies;
  private final List<RepairResult.Step> steps = new ArrayList<>();
  private final Set<Key> copied = new HashSet<>();

  Edits(Store store, String id) {
    this.store = store;
    this.copies = Layout.REPAIRS + id + "/";
  }

  SeenFile look(Key key) throws IOException {
    return SeenFile.read(store, key, Manifest.MAX_BYTES);
  }

  void replace(SeenFile seen, Body body, String action) throws IOException {
    keepCopy(seen);
    write(seen.key(), body, seen.unchanged());
    note(seen.key().path(), action);
  }

  void remove(SeenFile seen, String action) throws IOException {
    keepCopy(seen);
    String failure = store.delete(List.of(seen.key())).get(seen.key());
    if (failure != null) {
      throw new StoreException(
          "Cannot delete " + seen.key() + ": " + failure, Failures.hintFor(failure), null);
    }
    note(seen.key().path(), action);
  }

  void note(String path, String action) {
    steps.add(new RepairResult.Step(path, action));
  }

  void keepCopy(SeenFile seen) throws IOException {
    if (seen.content().isPresent() && copied.add(seen.key())) {
      write(new Key(copies + seen.key()), Body.of(seen.bytes()), new Store.Expect.Absent());
    }
  }

  private void write(Key key, Body body, Store.Expect expect) throws IOException {
    Store.Outcome outcome = store.write(key, body, expect);
    if (outcome instanceof Store.Outcome.Unknown unknown) {
      throw new OutcomeUnknownException(
          "It is not known whether " + key + " was repaired",
          "Run it again, which finds out.",
          unknown.cause());
    } else if (outcome instanceof Store.Outcome.Refused) {
      throw new FdlException(key + " changed while it was being repaired", "Run it again.");
    }
  }

  RepairResult result(List<RepairResult.Choice> undecided) {
    return new RepairResult(
        List.copyOf(steps), undecided, Optional.of(copies).filter(folder -> !copied.isEmpty()));
  }
}
