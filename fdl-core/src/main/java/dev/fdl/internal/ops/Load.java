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
      Versions versions = repo.versions();
      for (VersionId earlier : options.unless()) {
        // An earlier try can land only on the tip that it expects, and then this one cannot.
        change.requireUnmoved();
        Optional<VersionRecord> tried = versions.find(earlier);
        if (tried.isPresent() && change.base().isPresent()) {
          if (new Ancestry(versions).reaches(change.base().get().id(), earlier)) {
            return Optional.of(tried.get());
          }
          if (options.mode() == Mode.OVERWRITE
              && !tried.get().parents().contains(change.base().get().id())) {
            throw new RefusedException(
                "The earlier overwrite was not published, and the branch has moved since",
                "Look at the table, and overwrite it again if you still want to.");
          }
        }
      }
      boolean appends = options.mode() == Mode.APPEND;
      if (!appends) {
        change.requireUnchanged(options.table());
      }
      change.load(options);
      return change.commit(
          options
              .commit()
              .withIfChanged(options.mode() == Mode.OVERWRITE)
              .withForgetSnapshots(!appends));
    }
  }
}
