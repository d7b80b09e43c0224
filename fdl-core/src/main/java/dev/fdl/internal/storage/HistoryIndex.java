package dev.fdl.internal.storage;

import static dev.fdl.internal.storage.Requests.unlessDenied;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.fdl.VersionId;
import dev.fdl.common.text.Malformed;
import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.format.HistoryFile;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.SweepState;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps copies of the versions' records in two files, so that history can be read in bulk. The
 * index may be missing, stale or damaged, so it decides no write and no delete, and a failure to
 * write it fails nothing. A commit adds to the small file, whose entries now and then move into the
 * large one.
 */
public final class HistoryIndex {
  private static final int RECENT_RECORDS = 64;
  private static final int ATTEMPTS = 3;

  /** A file as it was read, and what a swap from it must expect. */
  private record Part(HistoryFile file, Store.Expect expect) {
    static Part absent() {
      return new Part(HistoryFile.empty(), new Store.Expect.Absent());
    }
  }

  private final Storage repo;
  private @Nullable Part recent;
  private @Nullable Part older;

  public HistoryIndex(Storage repo) {
    this.repo = repo;
  }

  private Part read(Key key) throws IOException {
    SeenFile seen = SeenFile.read(repo.store(), key, HistoryFile.MAX_BYTES);
    // An oversized file is read only in part, so its ETag is of no use.
    boolean oversized = seen.bytes().length > HistoryFile.MAX_BYTES;
    return new Part(
        HistoryFile.parse(seen.bytes()), oversized ? new Store.Expect.Any() : seen.unchanged());
  }

  /** Both files as one; empty if they cannot be read. */
  HistoryFile load() {
    try {
      repo.together(
          () -> recent = unlessDenied(() -> read(Layout.RECENT_HISTORY), Part.absent()),
          () -> older = unlessDenied(() -> read(Layout.HISTORY), Part.absent()));
      HistoryFile all = requireNonNull(older).file();
      all.records().putAll(requireNonNull(recent).file().records());
      return all;
    } catch (IOException unreadable) {
      return HistoryFile.empty();
    }
  }

  /**
   * Whether a file's list of expired versions is still complete. It is if {@code sweep.json} has
   * not changed since, because each sweep changes that before it expires anything.
   */
  boolean isCurrent(HistoryFile file) throws IOException {
    return !file.sweep().equals(SweepState.UNNAMED)
        && unlessDenied(this::idleSweep, Optional.of("")).equals(Optional.of(file.sweep()));
  }

  private Optional<String> idleSweep() throws IOException {
    try {
      return Optional.of(new Sweeps(repo).read())
          .filter(seen -> seen.is(SweepState.Phase.IDLE))
          .map(seen -> seen.state().id());
    } catch (Malformed tellsNothing) {
      return Optional.empty();
    }
  }

  /** Reads what {@link #add} needs, while the caller waits for something else. */
  public void readAhead() {
    try {
      recent = read(Layout.RECENT_HISTORY);
    } catch (IOException triedAgainLater) {
      recent = null;
    }
  }

  /** Adds versions that have just been published. */
  public void add(List<VersionRecord> published) {
    try {
      for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        Part part = attempt == 0 && recent != null ? recent : read(Layout.RECENT_HISTORY);
        NavigableMap<VersionId, String> records = part.file().records();
        if (records.size() >= RECENT_RECORDS) {
          Part all = read(Layout.HISTORY);
          all.file().records().putAll(records);
          write(Layout.HISTORY, all.file(), all.expect());
          records.clear();
        }
        published.forEach(
            record -> HistoryFile.lineOf(record).ifPresent(line -> records.put(record.id(), line)));
        if (!(write(Layout.RECENT_HISTORY, part.file(), part.expect())
            instanceof Store.Outcome.Refused)) {
          return;
        }
      }
    } catch (IOException leftForPrune) {
      // Readers take what the index lacks from the records themselves.
    }
  }

  /** Fills the gaps, and notes which versions have expired. */
  public void refresh(Versions versions) {
    try {
      // Read before the listing, so that a sweep in between makes this stale and not wrong.
      Optional<String> sweep = idleSweep();
      if (sweep.isEmpty()) {
        return;
      }
      Versions.Listing listing = versions.list();
      HistoryFile known = load();
      NavigableMap<VersionId, String> records = new ConcurrentSkipListMap<>(known.records());
      records.keySet().retainAll(listing.recorded());
      Parallel.forEach(
          listing.recorded().stream().filter(id -> !records.containsKey(id)).toList(),
          repo.store().concurrency(),
          repo.progress(),
          "Indexing history",
          id ->
              versions
                  .findIfSound(id)
                  .flatMap(HistoryFile::lineOf)
                  .ifPresent(line -> records.put(id, line)));
      HistoryFile next =
          new HistoryFile(
              records,
              listing.expired().stream().filter(records::containsKey).collect(toSet()),
              sweep.get());
      if (!next.equals(known)) {
        write(Layout.HISTORY, next, new Store.Expect.Any());
      }
    } catch (IOException leftForNextTime) {
      // Readers take what the index lacks from the records themselves.
    }
  }

  /**
   * Deletes the index. Call this after changing a record, or expiring a version outside a sweep.
   */
  public void discard() {
    repo.tidy(List.of(Layout.HISTORY, Layout.RECENT_HISTORY));
  }

  private Store.Outcome write(Key key, HistoryFile file, Store.Expect expect) throws IOException {
    return repo.store().write(key, Body.of(file.toBytes()), expect);
  }
}
