package dev.fdl.spark.internal.publish;

import static java.util.Objects.requireNonNull;

import dev.fdl.Author;
import dev.fdl.CommitOptions;
import dev.fdl.Transaction;
import dev.fdl.common.text.Text;
import dev.fdl.lake.EngineEdits;
import dev.fdl.spark.internal.Location;
import dev.fdl.spark.internal.QueryFailure;
import dev.fdl.spark.internal.lake.LakeVersion;
import dev.fdl.spark.internal.lake.VersionFinder;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One statement's transaction. It begins at the first step, since Spark also plans what it never
 * runs.
 */
public final class Change implements AutoCloseable {
  private final VersionFinder versions;
  private final Optional<LakeVersion> read;
  private @Nullable Transaction transaction;
  private @Nullable EngineEdits edits;

  /** {@code read} is the version on which the statement was planned. */
  public Change(VersionFinder versions, Optional<LakeVersion> read) {
    this.versions = versions;
    this.read = read;
  }

  /** Publishes a statement that writes no rows. */
  public void publishOnly(String message, Consumer<EngineEdits> steps) {
    step(
        edits -> {
          steps.accept(edits);
          return true;
        });
    publish(message, Map.of());
  }

  Location location() {
    return versions.location();
  }

  /** A failure ends the change. */
  <T> T step(Function<EngineEdits, T> step) {
    try {
      return QueryFailure.call(
          () -> {
            if (edits == null) {
              transaction = versions.begin();
              edits = transaction.forEngine(read.map(LakeVersion::version));
            }
            return step.apply(edits);
          });
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Ends the change. */
  void publish(String defaultMessage, Map<String, String> options) {
    step(unused -> requireNonNull(transaction).commit(describe(defaultMessage, options)));
    close();
  }

  /** Refuses a bad message or author. A write's own options come before the session's settings. */
  CommitOptions describe(String defaultMessage, Map<String, String> options) {
    Function<String, Optional<String>> given =
        name -> Optional.ofNullable(options.get(name)).or(() -> versions.setting(name));
    return QueryFailure.call(
        () -> {
          CommitOptions commit =
              CommitOptions.of(given.apply("message").orElse(Text.oneLine(defaultMessage)))
                  .withAuthor(
                      given
                          .apply("author")
                          .or(
                              () ->
                                  Optional.ofNullable(System.getenv("FDL_AUTHOR"))
                                      .filter(name -> !name.isBlank()))
                          .map(Author::parse)
                          .orElseGet(Author::login));
          commit.requireValid();
          return commit;
        });
  }

  @Override
  public void close() {
    if (transaction != null) {
      transaction.close();
    }
  }
}
