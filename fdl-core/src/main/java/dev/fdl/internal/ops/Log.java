package dev.fdl.internal.ops;

import dev.fdl.DamageException;
import dev.fdl.FdlException;
import dev.fdl.LogEntry;
import dev.fdl.LogOptions;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.HistoryReader;
import dev.fdl.internal.history.Resolver;
import dev.fdl.internal.review.TableLog;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.RefIndex;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Lists history. */
public final class Log {
  private Log() {}

  public static List<VersionRecord> versions(Storage repo, Revision from) throws IOException {
    Versions versions = repo.indexedVersions();
    return new Ancestry(versions).walk(tip(versions, from), Integer.MAX_VALUE);
  }

  public static List<LogEntry> entries(Storage repo, LogOptions options)
      throws IOException, SQLException {
    int limit = options.table().isPresent() ? Integer.MAX_VALUE : options.limit();
    Versions versions = repo.indexedVersions();
    HistoryReader history = new HistoryReader(versions);
    List<Version> listed =
        options.revision().isPresent()
            ? walk(history, versions, options.revision().get(), limit)
            : history.walk(limit);
    history.requireNoDamage();
    Optional<RefName> lost =
        history.tip().isEmpty() ? new RefIndex(repo).lostHeadIfVisible() : Optional.empty();
    if (lost.isPresent()) {
      throw new DamageException(
          repo.locate(lost.get().key()) + " is missing, though refs.json lists it");
    }
    if (options.table().isPresent()) {
      listed =
          TableLog.filter(versions, listed, options.table().get()).stream()
              .limit(options.limit())
              .toList();
    }
    return history.entries(listed);
  }

  /** A revision and its ancestors or, for {@code A..B}, those of B that A lacks. */
  private static List<Version> walk(
      HistoryReader history, Versions versions, Revision revision, int limit) throws IOException {
    String[] ends = revision.text().split("\\.\\.", 2);
    // A ref's name may have two dots too.
    String name = revision.text().replaceFirst("[@~].*", "");
    if (ends.length == 1 || (name.contains("..") && new Resolver(versions).isRef(name))) {
      return history.walk(tip(versions, revision), limit);
    }
    Revision last = endOfRange(ends[1]);
    List<VersionId> from = tip(versions, endOfRange(ends[0]));
    List<VersionId> to = tip(versions, revision.time().map(last::at).orElse(last));
    if (from.isEmpty() || to.isEmpty()) {
      return history.walk(to, limit);
    }
    return List.copyOf(
        new Ancestry(versions).between(from.get(0), to.get(0)).stream().limit(limit).toList());
  }

  private static Revision endOfRange(String text) {
    if (text.startsWith(".")) {
      throw new FdlException(
          "A range in the log has two dots", "Write A..B, for the versions of B that A lacks.");
    }
    return text.isBlank() ? Revision.head() : Revision.of(text);
  }

  private static List<VersionId> tip(Versions versions, Revision revision) throws IOException {
    return new Resolver(versions)
        .withoutHashing().resolve(revision).version().map(Version::id).stream().toList();
  }
}
