package dev.fdl.internal.ops;

import dev.fdl.LogEntry;
import dev.fdl.LogOptions;
import dev.fdl.Ref;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.repo.History;
import dev.fdl.internal.repo.Repository;
import dev.fdl.internal.repo.Resolver;
import dev.fdl.internal.repo.Versions;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Lists history. */
public final class Log {
  private Log() {}

  public static List<VersionRecord> versions(Repository repo, Revision from) throws IOException {
    Versions versions = repo.versions();
    return new History(versions).walk(tip(versions, from), Integer.MAX_VALUE);
  }

  public static List<LogEntry> entries(Repository repo, LogOptions options) throws IOException {
    Versions versions = repo.versions();
    List<Ref> refs = repo.refs().list();
    List<VersionId> tips =
        options.revision().isPresent()
            ? tip(versions, options.revision().get())
            : refs.stream().map(Ref::version).toList();
    History history = new History(versions);
    List<VersionRecord> records = history.walk(tips, options.limit());
    Set<VersionId> expired = history.expired(records);
    Map<VersionId, List<Ref>> named = refs.stream().collect(Collectors.groupingBy(Ref::version));
    return records.stream()
        .map(
            record ->
                new LogEntry(
                    record,
                    List.copyOf(named.getOrDefault(record.id(), List.of())),
                    expired.contains(record.id())))
        .toList();
  }

  private static List<VersionId> tip(Versions versions, Revision revision) throws IOException {
    return new Resolver(versions).resolve(revision).version().map(Version::id).stream().toList();
  }
}
