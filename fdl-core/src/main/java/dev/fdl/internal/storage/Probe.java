package dev.fdl.internal.storage;

import dev.fdl.FdlException;
import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.format.Layout;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.List;

/** Finds out whether a store honours conditional writes. Without them, pushes overwrite others. */
public final class Probe {
  private static final String NO_SUCH_TAG = "\"00000000000000000000000000000000\"";

  private Probe() {}

  /** Probes with {@code fdl.json} and its own bytes, so a write that gets through does no harm. */
  public static void run(Storage repo) throws IOException {
    run(repo.store(), Layout.CONFIG, Body.of(repo.configBytes()));
  }

  /** Probes with an object that exists and has this content. */
  public static void run(Store store, Key key, Body same) throws IOException {
    Parallel.forEach(
        List.<Store.Expect>of(new Store.Expect.Absent(), new Store.Expect.Unchanged(NO_SUCH_TAG)),
        store.concurrency(),
        cannotHold -> {
          Store.Outcome outcome = store.write(key, same, cannotHold);
          for (int retry = 0; retry < 2 && outcome instanceof Store.Outcome.Unknown; retry++) {
            outcome = store.write(key, same, cannotHold);
          }
          if (outcome instanceof Store.Outcome.Unknown unknown) {
            throw unknown.cause();
          }
          if (outcome instanceof Store.Outcome.Written) {
            throw new FdlException(
                store.location()
                    + " ignores the condition on a write, so racing commits could overwrite each other",
                "Use a store that honours If-Match and If-None-Match, such as Amazon S3 or MinIO.");
          }
        });
  }
}
