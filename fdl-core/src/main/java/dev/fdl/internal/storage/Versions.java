package dev.fdl.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import dev.fdl.DamageException;
import dev.fdl.ExpiredException;
import dev.fdl.FdlException;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.files.Scratch;
import dev.fdl.common.json.Json;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.Malformed;
import dev.fdl.common.threads.Caches;
import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.catalog.LakeFiles;
import dev.fdl.internal.format.Digest;
import dev.fdl.internal.format.ExpiryMark;
import dev.fdl.internal.format.HistoryFile;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.Manifest;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Reads versions, checking each part against its record. Records are cached: they never change. */
public final class Versions {
  private static final int CACHED_MANIFESTS = 3;
  private static final int FOLDERS_LISTED_SINGLY = 64;

  private static final long MANIFEST_BYTES_AT_ONCE = 16 << 20;

  private final Storage repo;
  private final boolean mayUseIndex;
  private volatile @Nullable HistoryFile index;
  private final Map<VersionId, VersionRecord> records = new ConcurrentHashMap<>();
  private final Map<VersionId, Staged> local = new ConcurrentHashMap<>();
  private final Map<VersionId, Manifest> manifests = Caches.ofRecent(CACHED_MANIFESTS);

  /** The version folders in the store: all of them, and those that are whole or expired. */
  public record Listing(
      NavigableMap<VersionId, List<Store.Entry>> folders,
      Set<VersionId> recorded,
      Set<VersionId> expired) {
    public List<Store.Entry> folder(VersionId id) {
      return folders.getOrDefault(id, List.of());
    }

    /** A file in a version's folder. */
    public Optional<Store.Entry> file(Key key) {
      List<Store.Entry> folder = folder(Layout.versionOf(key).orElseThrow());
      return folder.stream().filter(file -> file.key().equals(key)).findAny();
    }

    /** Whether a version's folder has more than its record and its expiry mark. */
    public boolean hasContents(VersionId id) {
      return folder(id).stream()
          .map(file -> file.key().name())
          .anyMatch(name -> !name.equals(Layout.RECORD) && !name.equals(Layout.EXPIRED));
    }
  }

  Versions(Storage repo, boolean mayUseIndex) {
    this.repo = repo;
    this.mayUseIndex = mayUseIndex;
  }

  /** Reads the index once, if this reader may use it. */
  synchronized void loadIndex() {
    if (mayUseIndex && index == null) {
      index = new HistoryIndex(repo).load();
    }
  }

  /** For each version of which the index can tell, whether it has expired. */
  Map<VersionId, Boolean> indexedExpiry() throws IOException {
    HistoryFile known = index;
    return known == null || known.records().isEmpty() || !new HistoryIndex(repo).isCurrent(known)
        ? Map.of()
        : known.records().keySet().stream().collect(toMap(id -> id, known.expired()::contains));
  }

  private void takeFromIndex(VersionId id) {
    HistoryFile known = index;
    String json = known == null ? null : known.records().get(id);
    if (json != null) {
      try {
        records.computeIfAbsent(
            id, absent -> VersionRecord.parse(json.getBytes(UTF_8), id, Layout.HISTORY.path()));
      } catch (FdlException damaged) {
        // The record's own file is read instead.
      }
    }
  }

  /**
   * Runs a task that reads each version's manifest or catalog, on as many at once as fit in memory.
   */
  public void forEach(Collection<VersionRecord> all, String name, Parallel.Task<VersionRecord> task)
      throws IOException {
    long largest = 1;
    for (VersionRecord record : all) {
      Optional<Long> bytes = record.manifest().map(part -> part.digest().bytes());
      largest = Math.max(largest, bytes.orElse(MANIFEST_BYTES_AT_ONCE));
    }
    int threads = (int) Math.min(repo.store().concurrency(), MANIFEST_BYTES_AT_ONCE / largest);
    Parallel.forEach(all, threads, repo.progress(), name, task);
  }

  public Storage repo() {
    return repo;
  }

  /** Reads this version from its local copy from now on. */
  public void remember(Staged staged) {
    records.put(staged.record().id(), staged.record());
    local.put(staged.record().id(), staged);
  }

  /** Caches a record that the store is known to have. */
  public void remember(VersionRecord record) {
    records.put(record.id(), record);
  }

  public void remember(VersionId id, Manifest manifest) {
    manifests.put(id, manifest);
  }

  public Optional<VersionRecord> find(VersionId id) throws IOException {
    VersionRecord known = records.get(id);
    if (known != null) {
      return Optional.of(known);
    }
    Key key = Layout.inVersion(id, Layout.RECORD);
    Optional<VersionRecord> record =
        repo.store()
            .read(key, Json.MAX_BYTES)
            .map(file -> VersionRecord.parse(file.bytes(), id, repo.locate(key)));
    record.ifPresent(found -> records.put(id, found));
    return record;
  }

  /** Empty if the record is absent or cannot be understood. */
  public Optional<VersionRecord> findIfSound(VersionId id) throws IOException {
    try {
      return find(id);
    } catch (FdlException unreadable) {
      return Optional.empty();
    }
  }

  /** Reads the record of a version that must exist, because a ref or a child names it. */
  public VersionRecord get(VersionId id) throws IOException {
    return find(id).orElseThrow(() -> missing(Layout.inVersion(id, Layout.RECORD)));
  }

  /** Reads in parallel the records of versions that must exist. */
  public List<VersionRecord> getAll(Collection<VersionId> ids) throws IOException {
    return List.copyOf(Requests.findEach(repo, ids, id -> Optional.of(get(id))).values());
  }

  /** The record behind a version that a caller gave. */
  public VersionRecord recordOf(Version version) throws IOException {
    return version instanceof VersionRecord record ? record : get(version.id());
  }

  public boolean isLocal(VersionId id) {
    return local.containsKey(id);
  }

  boolean isCached(VersionId id) {
    takeFromIndex(id);
    return records.containsKey(id);
  }

  /** Whether a version has expired. This is for writers, and fails if access is denied. */
  public boolean isExpired(VersionId id) throws IOException {
    return repo.store().stat(Layout.inVersion(id, Layout.EXPIRED)).isPresent();
  }

  /** Whether a version has expired. This is for readers, and takes a denial for an absent mark. */
  public boolean seemsExpired(VersionId id) throws IOException {
    return Requests.unlessDenied(() -> isExpired(id), false);
  }

  /** Whether a version counts as expired only because it never arrived whole. */
  public boolean isLeftOut(VersionId id) throws IOException {
    return Requests.ifVisible(
            () -> repo.store().read(Layout.inVersion(id, Layout.EXPIRED), Json.MAX_BYTES))
        .filter(mark -> ExpiryMark.hasReason(mark.bytes(), ExpiryMark.LEFT_OUT))
        .isPresent();
  }

  /** Whether a version has expired, and no copy can bring it back. */
  public boolean isGoneForGood(VersionId id) throws IOException {
    return seemsExpired(id) && !isLeftOut(id);
  }

  public VersionRecord requireLive(VersionRecord record) throws IOException {
    if (seemsExpired(record.id()) && !(isLocal(record.id()) && isLeftOut(record.id()))) {
      throw expired(record);
    }
    return record;
  }

  public ExpiredException expired(Version version) {
    return new ExpiredException("Version " + label(version) + " has expired");
  }

  /** Labels a version for a message. It reads refs, so use one {@link Names} for many versions. */
  public String label(Version version) {
    return new Names(this, Optional.empty()).label(version);
  }

  /** The label of a version that is likely on this ref. */
  public String label(Version version, RefName ref) {
    return new Names(this, Optional.of(ref).filter(RefName::isBranch)).label(version);
  }

  public Listing list() throws IOException {
    Listing listing = new Listing(new TreeMap<>(), new TreeSet<>(), new TreeSet<>());
    repo.list(
        Layout.VERSIONS,
        entry -> Layout.versionOf(entry.key()).ifPresent(id -> add(listing, id, entry)));
    return listing;
  }

  /** Lists just these versions' folders, or all if that takes fewer requests. */
  public Listing list(Collection<VersionId> ids) throws IOException {
    if (ids.size() > FOLDERS_LISTED_SINGLY) {
      return list();
    }
    Listing listing = new Listing(new TreeMap<>(), new TreeSet<>(), new TreeSet<>());
    Parallel.forEach(
        ids,
        repo.store().concurrency(),
        id ->
            repo.list(
                Layout.VERSIONS + id + "/",
                entry -> {
                  synchronized (listing) {
                    add(listing, id, entry);
                  }
                }));
    return listing;
  }

  private static void add(Listing listing, VersionId id, Store.Entry entry) {
    listing.folders().computeIfAbsent(id, unused -> new ArrayList<>()).add(entry);
    if (entry.key().equals(Layout.inVersion(id, Layout.RECORD))) {
      listing.recorded().add(id);
    } else if (entry.key().equals(Layout.inVersion(id, Layout.EXPIRED))) {
      listing.expired().add(id);
    }
  }

  /** Reads a version's manifest. Empty if the version was written without one. */
  public Optional<Manifest> manifest(VersionRecord record) throws IOException {
    if (record.manifest().isEmpty()) {
      return Optional.empty();
    }
    Manifest cached = manifests.get(record.id());
    if (cached != null) {
      return Optional.of(cached);
    }
    VersionRecord.Part part = record.manifest().get();
    if (part.digest().bytes() > Manifest.MAX_BYTES) {
      throw Malformed.file(repo.locate(part.key()), "it is larger than the limit of 1 GB");
    }
    // The record may overstate the size, so reserve no more than a large lake needs.
    ByteArrayOutputStream bytes =
        new ByteArrayOutputStream((int) Math.min(part.digest().bytes(), 1 << 25));
    copy(record, part, bytes);
    Manifest manifest = Manifest.parse(bytes.toByteArray(), repo.locate(part.key()));
    remember(record.id(), manifest);
    return Optional.of(manifest);
  }

  /** The data and delete files that a version names, in any of its snapshots. */
  public Set<Key> files(VersionRecord record) throws IOException {
    Optional<Manifest> manifest = manifest(record);
    if (manifest.isEmpty()) {
      return sizes(record).keySet();
    }
    Set<Key> files = manifest.get().keys();
    files.remove(record.catalog().key());
    return files;
  }

  /** Those files of some versions that another does not name. */
  public Set<Key> filesBeyond(List<VersionRecord> some, VersionRecord other) throws IOException {
    Optional<Manifest> theirs = manifest(other);
    Set<Key> beyond = ConcurrentHashMap.newKeySet();
    forEach(
        some,
        "Reading manifests",
        record -> {
          Optional<Manifest> ours = theirs.isEmpty() ? Optional.empty() : manifest(record);
          beyond.addAll(
              ours.isEmpty() ? files(record) : ours.get().keysNotIn(theirs.orElseThrow()));
          beyond.remove(record.catalog().key());
        });
    if (theirs.isEmpty() || some.stream().anyMatch(record -> record.manifest().isEmpty())) {
      files(other).forEach(beyond::remove);
    }
    return new TreeSet<>(beyond);
  }

  /** The size of each data and delete file that a version's catalog names. */
  public Map<Key, Long> sizes(VersionRecord record) throws IOException {
    return fromCatalog(record, catalog -> LakeFiles.sizes(catalog, repo.config().dataDir()));
  }

  /** Something to learn from a catalog. */
  @FunctionalInterface
  public interface Query<T> {
    T ask(Catalog catalog) throws SQLException;
  }

  /** Asks a checked copy of a version's catalog. */
  public <T> T fromCatalog(VersionRecord record, Query<T> query) throws IOException {
    try (Scratch scratch = Scratch.create()) {
      Path file = download(record, record.catalog(), scratch.resolve(Layout.CATALOG));
      try (Catalogs catalogs = repo.catalogs()) {
        return query.ask(catalogs.read(file));
      }
    } catch (SQLException e) {
      throw Malformed.file(repo.locate(record.catalog().key()), Sql.reason(e));
    }
  }

  /** Fails unless a version's catalog or manifest is there, and matches its record. */
  public void check(VersionRecord record, VersionRecord.Part part) throws IOException {
    copy(record, part, OutputStream.nullOutputStream());
  }

  /** Copies a version's catalog or manifest to a file, and returns that file. */
  public Path download(VersionRecord record, VersionRecord.Part part, Path file)
      throws IOException {
    try (OutputStream out = Files.newOutputStream(file)) {
      copy(record, part, out);
    }
    return file;
  }

  /** Fills a folder with a checked copy of a version, for {@link Staged#read}. */
  public void downloadAll(VersionRecord record, Path folder) throws IOException {
    repo.together(
        () -> download(record, record.catalog(), folder.resolve(Layout.CATALOG)),
        () -> {
          if (record.manifest().isPresent()) {
            download(record, record.manifest().get(), folder.resolve(Layout.MANIFEST));
          }
        });
    Files.write(folder.resolve(Layout.RECORD), record.toBytes());
  }

  private void copy(VersionRecord record, VersionRecord.Part part, OutputStream out)
      throws IOException {
    Staged staged = local.get(record.id());
    try (InputStream in = staged == null ? open(record, part) : open(staged, part)) {
      if (!Digest.copy(in, out, part.digest().bytes()).equals(part.digest())) {
        String where = staged == null ? repo.locate(part.key()) : "The local copy of " + part.key();
        throw new DamageException(where + " is damaged: it does not match its recorded sha256");
      }
    }
  }

  private InputStream open(VersionRecord record, VersionRecord.Part part) throws IOException {
    Optional<InputStream> in = repo.store().open(part.key());
    if (in.isEmpty()) {
      throw seemsExpired(record.id()) ? expired(record) : missing(part.key());
    }
    return in.get();
  }

  private static InputStream open(Staged staged, VersionRecord.Part part) throws IOException {
    boolean catalog = part.key().equals(staged.record().catalog().key());
    return (catalog ? staged.catalog() : staged.manifest().orElseThrow()).open();
  }

  private DamageException missing(Key key) {
    return new DamageException(repo.locate(key) + " is missing");
  }
}
