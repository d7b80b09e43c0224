package dev.fdl.internal.work;

import dev.fdl.DamageException;
import dev.fdl.FdlException;
import dev.fdl.VersionId;
import dev.fdl.common.files.ExclusiveLock;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.common.json.Json;
import dev.fdl.common.text.Malformed;
import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.format.Digest;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Staged;
import dev.fdl.internal.storage.Versions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** The folder {@code <work>.fdl/}: the state, and local copies of the versions that it names. */
public final class WorkFolder {
  private static final String STATE = "state.json";
  private static final String NEXT_STATE = "state.next.json";
  private static final String LOCK = "lock";
  private static final String VERSIONS = "versions";
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Path file;
  private final Path folder;

  /** Of the finished files that this command has written or hashed. It holds the lock. */
  private final Map<Path, Digest> digests = new ConcurrentHashMap<>();

  private WorkFolder(Path file) {
    this.file = file;
    this.folder = file.resolveSibling(file.getFileName() + ".fdl");
  }

  public static WorkFolder of(Path work) throws IOException {
    Path file = Files.isSymbolicLink(work) ? work.toRealPath() : work.toAbsolutePath().normalize();
    if (Files.isDirectory(file)) {
      throw new FdlException(
          file + " is a folder, not a working catalog",
          "Give the path of a file, such as work.sqlite.");
    }
    if (file.toString().contains("?")) {
      throw new FdlException(
          "DuckDB cannot write a catalog to a path that has a \"?\": " + file,
          "Put the working catalog somewhere else. The repository can stay where it is.");
    }
    return new WorkFolder(file);
  }

  /** The SQLite file. */
  public Path file() {
    return file;
  }

  public Path resolve(String name) {
    return folder.resolve(name);
  }

  /** Lists the conflicts of the open merge. */
  public Path conflicts() {
    return resolve("conflicts.parquet");
  }

  public boolean hasState() {
    return Files.exists(resolve(STATE)) || Files.exists(resolve(NEXT_STATE));
  }

  ExclusiveLock lock() throws IOException {
    Files.createDirectories(folder);
    return ExclusiveLock.acquire(folder, LOCK, PATIENCE);
  }

  /** The state without taking the lock, which will do for finding the repository. */
  public WorkState peek() throws IOException {
    Optional<WorkState> state = read(STATE);
    return (state.isPresent() ? state : read(NEXT_STATE)).orElseThrow(this::notAWorkingCatalog);
  }

  public FdlException notAWorkingCatalog() {
    if (!Files.exists(file)) {
      return new FdlException(
          "There is no working catalog at " + file, "Check the path, or make one with checkout.");
    }
    return new FdlException(
        file + " is not a working catalog of fdl: its folder " + folder + " is missing or empty",
        "Make one with checkout. If you moved the file, move that folder along with it. If the folder is lost, run repair with --work.");
  }

  /**
   * The state, after finishing or forgetting a rewrite that was cut short.
   *
   * @param token the SQLite file's, if it has one
   */
  Optional<WorkState> recover(OptionalInt token) throws IOException {
    Optional<WorkState> next = read(NEXT_STATE);
    if (next.isPresent() && token.equals(OptionalInt.of(next.get().token()))) {
      promote();
    }
    Files.deleteIfExists(resolve(NEXT_STATE));
    return read(STATE);
  }

  boolean isRewriting() {
    return Files.exists(resolve(NEXT_STATE));
  }

  @SuppressWarnings(
      "UnusedException") // It has the same message, and a hint for a repository's files.
  private Optional<WorkState> read(String name) throws IOException {
    try (InputStream in = Files.newInputStream(resolve(name))) {
      return Optional.of(
          WorkState.parse(in.readNBytes(Json.MAX_BYTES + 1), resolve(name).toString()));
    } catch (NoSuchFileException absent) {
      return Optional.empty();
    } catch (Malformed e) {
      throw damage(String.valueOf(e.getMessage()));
    }
  }

  /** Damage to this folder, which leaves the work in the SQLite file whole. */
  public DamageException damage(String problem) {
    return new DamageException(
        problem,
        "The working catalog still has the work. Run repair on its repository, with --work "
            + file
            + " --yes, and then commit to a new branch.");
  }

  /** The versions that have a copy here, oldest first. */
  public List<VersionId> copiedVersions() throws IOException {
    return LocalFiles.children(resolve(VERSIONS)).stream()
        .map(copy -> copy.getFileName().toString())
        .filter(VersionId::isValid)
        .sorted()
        .map(VersionId::new)
        .toList();
  }

  void save(WorkState state) throws IOException {
    LocalFiles.replace(resolve(STATE), state.toBytes());
  }

  /** Writes a state that takes effect at the moment the SQLite file gets its token. */
  void prepare(WorkState state) throws IOException {
    LocalFiles.replace(resolve(NEXT_STATE), state.toBytes());
  }

  void promote() throws IOException {
    LocalFiles.move(resolve(NEXT_STATE), resolve(STATE));
  }

  /** A new folder that lasts until the next {@link #tidy}, unless the state names a file in it. */
  public Path draft() throws IOException {
    String name = "draft-" + Long.toHexString(ThreadLocalRandom.current().nextLong());
    return Files.createDirectory(resolve(name));
  }

  /** A path below this folder, as the state writes it. */
  public String nameOf(Path inside) {
    return folder.relativize(inside).toString().replace('\\', '/');
  }

  public Path catalogOf(VersionId id) {
    return folderOf(id).resolve(Layout.CATALOG);
  }

  private Path folderOf(VersionId id) {
    return resolve(VERSIONS).resolve(id.text());
  }

  /** Brings a version here, and returns the path of its catalog, which has passed its sha256. */
  public Path fetch(Versions versions, VersionRecord version) throws IOException {
    Optional<Staged> copy = copyOf(version.id());
    if (copy.isEmpty() || !hasRightHashes(copy.get().record())) {
      Path draft = draft();
      versions.repo().versions().downloadAll(version, draft);
      copy = Optional.of(keep(draft, version.id()));
    }
    versions.remember(copy.get());
    return catalogOf(version.id());
  }

  /** Keeps a draft that holds a whole version, just hashed, durably. */
  public Staged keep(Path draft, VersionId id) throws IOException {
    for (Path part : LocalFiles.children(draft)) {
      LocalFiles.sync(part);
    }
    LocalFiles.syncFolder(draft);
    Files.createDirectories(resolve(VERSIONS));
    LocalFiles.deleteTree(folderOf(id));
    LocalFiles.move(draft, folderOf(id));
    Staged kept = Staged.read(folderOf(id), id);
    digests.putAll(partsOf(kept.record()));
    return kept;
  }

  Digest digest(Path finished) throws IOException {
    Digest digest = digests.get(finished);
    if (digest == null) {
      digest = Digest.of(finished);
      digests.put(finished, digest);
    }
    return digest;
  }

  /** Whether the local copy of a version matches its record. */
  public boolean hasRightHashes(VersionRecord record) throws IOException {
    Map<Path, Digest> parts = partsOf(record);
    Parallel.forEach(parts.keySet(), parts.size(), this::digest);
    return digests.entrySet().containsAll(parts.entrySet());
  }

  private Map<Path, Digest> partsOf(VersionRecord record) {
    Map<Path, Digest> parts = new HashMap<>();
    parts.put(catalogOf(record.id()), record.catalog().digest());
    record
        .manifest()
        .ifPresent(p -> parts.put(folderOf(record.id()).resolve(Layout.MANIFEST), p.digest()));
    return parts;
  }

  /** The local copy of a version, if its files are all there at their sizes. */
  public Optional<Staged> copyOf(VersionId id) throws IOException {
    try {
      Staged copy = Staged.read(folderOf(id), id);
      return copy.hasRightSizes() ? Optional.of(copy) : Optional.empty();
    } catch (NoSuchFileException | Malformed unusable) {
      return Optional.empty();
    }
  }

  private List<Path> drafts() throws IOException {
    return LocalFiles.children(folder).stream()
        .filter(child -> child.getFileName().toString().startsWith("draft-"))
        .toList();
  }

  /** For a first checkout that failed, and so left no state. */
  void deleteDrafts() throws IOException {
    for (Path draft : drafts()) {
      LocalFiles.deleteTree(draft);
    }
  }

  /** Deletes the drafts and the versions that the state does not name. */
  void tidy(WorkState state) throws IOException {
    if (state.merge().isEmpty()) {
      Files.deleteIfExists(conflicts());
    }
    Path baseline = resolve(state.baseline());
    Set<Path> kept = new HashSet<>();
    state.base().ifPresent(id -> kept.add(folderOf(id)));
    state.pending().forEach(id -> kept.add(folderOf(id)));
    List<Path> candidates = new ArrayList<>(LocalFiles.children(resolve(VERSIONS)));
    candidates.addAll(drafts());
    for (Path candidate : candidates) {
      if (!kept.contains(candidate) && !baseline.startsWith(candidate)) {
        LocalFiles.deleteTree(candidate);
      }
    }
  }
}
