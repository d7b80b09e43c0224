package dev.fdl.serve.internal.rows;

import static java.util.Objects.requireNonNullElseGet;

import dev.fdl.ExpiredException;
import dev.fdl.FdlException;
import dev.fdl.Lake;
import dev.fdl.LakeDiff;
import dev.fdl.Repo;
import dev.fdl.RepoOptions;
import dev.fdl.Version;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.eclipse.jetty.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/**
 * Runs all that reads rows, within {@link RowLimits}. Each piece of work has a DuckDB of its own.
 * Any failure is a {@link Refusal}.
 */
public final class RowWork {

  /** What one DuckDB may use. A memory limit in the options takes the place of this one. */
  private record Budget(int threads, String memory, String spill) {}

  private static final Budget PAGE =
      new Budget(Math.min(4, Runtime.getRuntime().availableProcessors()), "256MB", "2GB");

  /** With one thread, a view gives its rows in the same order each time. */
  private static final Budget VIEW = new Budget(1, PAGE.memory(), PAGE.spill());

  /** With one thread DuckDB buffers little, but a sort holds some 120,000 whole rows at a time. */
  private static final Budget DOWNLOAD = new Budget(1, "1GB", "10GB");

  /** Work on a version, attached as {@code lake}. */
  public interface OnLake<T> {
    T run(Db db) throws IOException, SQLException;
  }

  /** Work that may open more DuckDBs, and hands each to the limiter. */
  interface Limited<T> {
    T run(Consumer<Connection> limiter) throws IOException, SQLException;
  }

  private final Repo repo;
  private final Optional<String> memory;
  private final RowLimits limits;
  private final Consumer<String> problems;
  private final Semaphore places;
  private final Semaphore turns;
  private final Semaphore downloads;
  private @Nullable Boolean available;

  public RowWork(Repo repo, RepoOptions options, RowLimits limits, Consumer<String> problems) {
    this.repo = repo;
    this.memory = options.memoryLimit();
    this.limits = limits;
    this.problems = problems;
    this.places = new Semaphore(limits.atOnce() + limits.waiting());
    this.turns = new Semaphore(limits.atOnce(), true);
    this.downloads = new Semaphore(limits.atOnce());
  }

  public RowLimits limits() {
    return limits;
  }

  /** Whether DuckDB's extensions are at hand. It is tried once. */
  public synchronized boolean isAvailable() {
    if (available == null) {
      try {
        repo.hosting().connect().close();
        available = true;
      } catch (FdlException e) {
        problems.accept(
            "The pages show no rows. %s\n%s Then run this again."
                .formatted(e.getMessage(), e.hint()));
        available = false;
      }
    }
    return available;
  }

  /** Waits for a turn, unless too many are waiting. */
  public <T> T inTurn(Errors.Call<T> work) {
    if (!places.tryAcquire()) {
      throw busy();
    }
    turns.acquireUninterruptibly();
    try {
      return explained(work);
    } finally {
      turns.release();
      places.release();
    }
  }

  /**
   * Gives a remembered result at once. Otherwise it works one out in a turn, and remembers that if
   * it is final.
   */
  <K, V> V remembered(Map<K, V> recent, K key, Supplier<V> work, Predicate<V> isFinal) {
    V known = recent.get(key);
    if (known != null) {
      return known;
    }
    return inTurn(
        () -> {
          // Another request may have worked it out during the wait.
          V found = requireNonNullElseGet(recent.get(key), work);
          if (isFinal.test(found)) {
            recent.put(key, found);
          }
          return found;
        });
  }

  /** Call this in a turn. */
  public <T> T onLake(Version version, OnLake<T> work) {
    return explained(() -> onLake(version, PAGE, List.of(), limits.pageTime(), work));
  }

  /** Call this in a turn. */
  <T> T onRowsOf(Version version, Relation table, OnLake<T> work) {
    Budget budget = table.isView() ? VIEW : PAGE;
    return explained(() -> onLake(version, budget, List.of(), limits.pageTime(), work));
  }

  /** Call this in a turn. */
  <T> T onDiff(LakeDiff diff, Limited<T> work) {
    return explained(
        () ->
            within(
                limits.pageTime(),
                stopper -> {
                  Consumer<Connection> limiter =
                      stopper.andThen(
                          connection -> Errors.run(() -> limit(new Db(connection), PAGE)));
                  limiter.accept(diff.connection());
                  return work.run(limiter);
                }));
  }

  /** Downloads have turns of their own, since a slow reader keeps one for long. */
  public <T> T download(Version version, Path folder, OnLake<T> work) {
    if (!downloads.tryAcquire()) {
      throw busy();
    }
    try {
      return explained(
          () -> onLake(version, DOWNLOAD, List.of(folder), limits.downloadTime(), work));
    } finally {
      downloads.release();
    }
  }

  private <T> T onLake(
      Version version, Budget budget, List<Path> folders, Duration time, OnLake<T> work)
      throws IOException, SQLException {
    try (Lake lake = repo.connect(version)) {
      Db db = new Db(lake.connection());
      limit(db, budget);
      // DuckDB limits a row group's bytes only if it may reorder rows, which one thread never does.
      db.execute("SET preserve_insertion_order = " + (budget.threads() > 1));
      // In use, the lake could put its own macros in the place of the functions that pages call.
      db.execute("USE memory");
      lake.confine(folders);
      return within(
          time,
          stopper -> {
            stopper.accept(lake.connection());
            return work.run(db);
          });
    }
  }

  private void limit(Db db, Budget budget) throws SQLException {
    db.execute(
        "SET memory_limit = %s; SET threads = %d; SET max_temp_directory_size = %s; SET enable_external_file_cache = false; SET TimeZone = 'UTC'"
            .formatted(
                Sql.literal(memory.orElse(budget.memory())),
                budget.threads(),
                Sql.literal(budget.spill())));
  }

  /** Closing a connection stops its running query, and all that would follow it. */
  private static <T> T within(Duration time, Limited<T> work) throws IOException, SQLException {
    CompletableFuture<Boolean> alarm =
        new CompletableFuture<Boolean>()
            .completeOnTimeout(true, time.toMillis(), TimeUnit.MILLISECONDS);
    List<CompletableFuture<?>> stops = new ArrayList<>();
    TimeoutException late = new TimeoutException();
    try {
      T result =
          work.run(
              connection ->
                  stops.add(
                      alarm.thenAcceptAsync(
                          rang -> {
                            if (rang) {
                              Errors.run(connection::close);
                            }
                          })));
      // A check that was stopped ends in a result, which says that it failed.
      if (!alarm.getNow(false)) {
        return result;
      }
    } catch (SQLException | FdlException e) {
      if (!alarm.getNow(false)) {
        throw e;
      }
      late.initCause(e);
    } finally {
      alarm.complete(false);
    }
    stops.forEach(CompletableFuture::join);
    throw pastLimit("longer than the limit of " + Text.count(time.toSeconds(), "second"), late);
  }

  private <T> T explained(Errors.Call<T> work) {
    try {
      return Errors.onRows(work);
    } catch (ExpiredException e) {
      throw new Refusal(HttpStatus.GONE_410, "The version has expired, and its rows with it.", e);
    } catch (FdlException e) {
      problems.accept(String.valueOf(e.getMessage()));
      if (String.valueOf(e.getMessage()).startsWith("DuckDB ran out of")) {
        throw pastLimit("more memory than a page may use", e);
      }
      throw new Refusal(
          HttpStatus.INTERNAL_SERVER_ERROR_500,
          "The rows cannot be read. The publisher can find out why with fdl verify.",
          e);
    }
  }

  private static Refusal pastLimit(String cost, Exception cause) {
    String advice = "Attach the lake in your own DuckDB, which has no such limit.";
    return new Refusal(
        HttpStatus.UNPROCESSABLE_ENTITY_422,
        "Reading these rows takes " + cost + ". " + advice,
        cause);
  }

  private static Refusal busy() {
    return new Refusal(
        HttpStatus.SERVICE_UNAVAILABLE_503,
        "The server is busy reading rows for others. Try again in a moment.");
  }
}
