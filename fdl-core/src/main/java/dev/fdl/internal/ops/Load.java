package dev.fdl.internal.ops;

import dev.fdl.FdlException;
import dev.fdl.LoadOptions;
import dev.fdl.LoadOptions.Mode;
import dev.fdl.OutcomeUnknownException;
import dev.fdl.RefusedException;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.publish.CommitLoop;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Optional;

/** Appends, overwrites or upserts the rows of one file, as a transaction of its own. */
public final class Load {
  private Load() {}

  public static Optional<Version> run(Storage repo, LoadOptions options)
      throws IOException, SQLException {
    options.commit().requireValid();
    if (!options.key().isEmpty() && options.mode() != Mode.UPSERT) {
      throw new FdlException("Only an upsert takes a key", "Leave the key out, or upsert.");
    }
    String branch =
        options.branch().isPresent() ? options.branch().get() : repo.refs().head().name();
    try {
      // On a newer tip, an overwrite would drop rows that its caller has not seen.
      return options.mode() == Mode.OVERWRITE && options.unless().isEmpty()
          ? attempt(repo, branch, options)
          : CommitLoop.redo(() -> attempt(repo, branch, options));
    } catch (OutcomeUnknownException e) {
      throw new OutcomeUnknownException(
          String.valueOf(e.getMessage()),
          "Load it again only unless that version is published: that finds out, and never publishes twice.",
          e);
    }
  }

  private static Optional<Version> attempt(Storage repo, String branch, LoadOptions options)
      throws IOException, SQLException {
    try (OpenTransaction change = OpenTransaction.begin(repo, branch)) {
      if (!options.unless().isEmpty()) {
        // An earlier try can land only on the tip that it expects, and then this one cannot.
        change.requireUnmoved();
        Optional<Version> landed =
            change.base().isEmpty()
                ? Optional.empty()
                : earlierTry(repo.versions(), options, change.base().get().id());
        if (landed.isPresent()) {
          return landed;
        }
      }
      boolean appends = options.mode() == Mode.APPEND;
      if (!appends) {
        change.requireUnchanged(options.table());
      }
      change.load(options);
      return change.commit(options.commit().withIfChanged(!appends).withForgetSnapshots(!appends));
    }
  }

  /** The one that the tip has. An overwrite is done again only on a tip that it was meant for. */
  private static Optional<Version> earlierTry(Versions versions, LoadOptions options, VersionId tip)
      throws IOException {
    boolean isMeantForTip = false;
    for (VersionId id : options.unless()) {
      Optional<VersionRecord> tried = versions.find(id);
      if (tried.isPresent() && new Ancestry(versions).reaches(tip, id)) {
        return Optional.of(tried.get());
      }
      isMeantForTip |= tried.isPresent() && tried.get().parents().contains(tip);
    }
    if (options.mode() == Mode.OVERWRITE && !isMeantForTip) {
      throw new RefusedException(
          "The earlier overwrite was not published, and the table may have changed since",
          "Look at the table, and overwrite it again if you still want to.");
    }
    return Optional.empty();
  }
}
