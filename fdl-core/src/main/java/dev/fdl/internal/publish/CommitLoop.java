package dev.fdl.internal.publish;

import dev.fdl.ConflictException;
import dev.fdl.RefusedException;
import dev.fdl.StaleBaseException;
import dev.fdl.VersionId;
import dev.fdl.common.errors.Errors;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.Refusals;
import dev.fdl.internal.storage.Refs;
import dev.fdl.internal.storage.Staged;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.internal.work.Upstream;
import dev.fdl.internal.work.WorkingCatalog;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The one road by which new versions reach a ref. A verb stages its change, which builds and checks
 * the versions. The loop publishes them. If another writer got in first, it has the verb stage the
 * change again.
 */
public final class CommitLoop {
  private static final int MAX_LOSSES = 200;
  private static final int MAX_SPREAD = 24;
  private static final long MAX_PAUSE_NANOS = 30_000_000_000L;

  /** A verb's change. */
  @FunctionalInterface
  public interface Proposal<T> {
    /**
     * Reads the branch's tip, and stages what should follow it. To give up after a lost race,
     * throw.
     *
     * @return what makes the verb's result, once the stage is published
     */
    Errors.Call<T> stage(Stage stage) throws IOException, SQLException;
  }

  /** Another writer got in first. */
  private static final class Lost extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Lost(RefusedException refusal) {
      super(refusal.getMessage(), refusal);
    }
  }

  private CommitLoop() {}

  public static <T> T run(Storage repo, Proposal<T> proposal) throws IOException, SQLException {
    return run(() -> Stage.of(repo), proposal);
  }

  /** The new versions are also kept beside the working catalog. */
  public static <T> T run(WorkingCatalog work, Proposal<T> proposal)
      throws IOException, SQLException {
    AtomicBoolean hasTried = new AtomicBoolean();
    return run(
        () -> {
          if (hasTried.getAndSet(true)) {
            work.tidy();
          }
          return Stage.of(work);
        },
        proposal);
  }

  private static <T> T run(Errors.Call<Stage> stages, Proposal<T> proposal)
      throws IOException, SQLException {
    return untilItWins(
        () -> {
          try (Stage stage = stages.call()) {
            Errors.Call<T> result = proposal.stage(stage);
            publish(stage);
            return result.call();
          }
        });
  }

  /**
   * Repeats a whole change for as long as other writers make it stale or conflict with it. It must
   * start from the branch's tip, and be right on any tip.
   */
  public static <T> T redo(Errors.Call<T> change) throws IOException, SQLException {
    return untilItWins(
        () -> {
          try {
            return change.call();
          } catch (StaleBaseException | ConflictException e) {
            throw new Lost(e);
          }
        });
  }

  /** Like {@link #redo}, but a conflict ends it. */
  public static <T> T whileStale(Errors.Call<T> change) throws IOException, SQLException {
    return untilItWins(
        () -> {
          try {
            return change.call();
          } catch (StaleBaseException e) {
            throw new Lost(e);
          }
        });
  }

  private static <T> T untilItWins(Errors.Call<T> attempt) throws IOException, SQLException {
    for (int losses = 1; ; losses++) {
      long started = System.nanoTime();
      try {
        return attempt.call();
      } catch (Lost lost) {
        if (losses == MAX_LOSSES) {
          throw new RefusedException(
              lost.getMessage() + ", and others got there first " + losses + " times in a row",
              "Your work is kept. Run it again when the branch is less busy.");
        }
        pause(System.nanoTime() - started, losses);
      }
    }
  }

  private static void publish(Stage stage) throws IOException, SQLException {
    Stage.Target target = stage.target().orElse(null);
    if (target == null) {
      return;
    }
    Versions versions = stage.versions();
    List<Staged> uploads = stage.staged();
    VersionRecord last = uploads.get(uploads.size() - 1).record();
    try {
      if (stage.hasBuilt() && target.tip().isPresent()) {
        // Building takes time, and a race that is lost later leaves its upload behind.
        Optional<VersionId> now = versions.repo().refs().read(target.ref()).map(Refs.Tip::id);
        if (now.isPresent() && !now.equals(target.tip())) {
          throw Refusals.stale(versions, target.ref(), versions.get(now.get()));
        }
      }
      if (stage.work().isPresent()) {
        new Upstream(stage.work().get()).probeOnce();
      } else {
        versions.repo().probeOnce();
      }
      versions.repo().progress().publishing(last.id());
      stage.storeFiles();
      target.lastStep().run();
      Publish.upload(versions, target.ref(), target.tip(), stage.copied(), uploads);
    } catch (StaleBaseException e) {
      throw new Lost(e);
    }
  }

  /** Waits a random number of the times that a try takes, which spreads the writers out. */
  private static void pause(long tryNanos, int losses) throws InterruptedIOException {
    long spread = tryNanos * Math.min(1L << Math.min(losses, 8), MAX_SPREAD);
    try {
      TimeUnit.NANOSECONDS.sleep(
          ThreadLocalRandom.current().nextLong(1 + Math.min(spread, MAX_PAUSE_NANOS)));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted");
    }
  }
}
