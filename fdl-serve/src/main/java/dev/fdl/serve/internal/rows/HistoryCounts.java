package dev.fdl.serve.internal.rows;

import dev.fdl.RowCounts;
import dev.fdl.VersionId;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * The rows that versions added, removed and updated, for the history. A record tells only a table's
 * gain, so the rest takes a comparison. A server makes those one at a time, beside its requests.
 */
public final class HistoryCounts implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(2);
  private static final Duration BETWEEN_TRIES = Duration.ofMinutes(5);
  private static final int MAX_WAITING = 100;

  private final ReviewReader reviews;
  private final Map<VersionId, List<RowCounts>> known = new ConcurrentHashMap<>();
  private final Map<VersionId, Instant> asked = new HashMap<>();
  private final ThreadPoolExecutor worker =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(MAX_WAITING),
          new ThreadPoolExecutor.DiscardPolicy());

  public HistoryCounts(ReviewReader reviews) {
    this.reviews = reviews;
  }

  /** Empty while they are not known. */
  public List<RowCounts> of(VersionId version) {
    return known.getOrDefault(version, List.of());
  }

  public void remember(VersionId version, List<RowCounts> counts) {
    if (!counts.isEmpty()) {
      known.put(version, counts);
    }
  }

  /** Starts the comparisons that are missing, and waits a moment for them. */
  public void prepare(List<Review> wanted) {
    CompletableFuture<?>[] started =
        wanted.stream()
            .filter(this::isDue)
            .map(
                review ->
                    CompletableFuture.runAsync(
                        () -> remember(review.later().id(), reviews.read(review, false).counts()),
                        worker))
            .toArray(CompletableFuture<?>[]::new);
    CompletableFuture.allOf(started)
        .handle((done, failure) -> true)
        .completeOnTimeout(false, PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }

  private synchronized boolean isDue(Review review) {
    VersionId id = review.later().id();
    Instant now = Instant.now();
    asked.values().removeIf(time -> time.plus(BETWEEN_TRIES).isBefore(now));
    return !known.containsKey(id) && asked.putIfAbsent(id, now) == null;
  }

  /** Lets the running comparison end, so that it removes its temporary files. */
  @Override
  public void close() {
    worker.shutdown();
    worker.getQueue().clear();
    try {
      worker.awaitTermination(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
