package dev.fdl.internal.storage;

import static java.util.stream.Collectors.toSet;

import dev.fdl.History;
import dev.fdl.Ref;
import dev.fdl.VersionId;
import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.text.Malformed;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefName;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Keeps {@code refs.json}, the list of refs for readers that cannot list the store. It may lag
 * behind the refs. But a ref's deletion is noted here before it happens, so a ref that is listed,
 * is gone and has no such note has been lost.
 */
public final class RefIndex {
  /** An id that no version has, for a ref whose value is not known. */
  public static final VersionId UNKNOWN = new VersionId(new UUID(0, 0).toString());

  private static final int ATTEMPTS = 32;

  /** After this long, a deletion that has not ended is taken for the leftover of a crash. */
  private static final Duration LONGEST_DELETION = Duration.ofHours(1);

  /**
   * The content of the file.
   *
   * @param refs maps the path of each ref to a version id
   * @param deletions those under way, and the last one that ended. Keeping that one means that the
   *     content never repeats, so a swap prepared before a deletion cannot succeed after it.
   */
  private record Index(String head, JsonObject refs, Optional<List<Deletion>> deletions) {
    List<Deletion> notes() {
      return deletions.orElse(List.of());
    }

    boolean expects(RefName ref) {
      Optional<String> path = Optional.of(ref.key().path());
      return refs.has(path.get()) && notes().stream().noneMatch(note -> note.ref().equals(path));
    }
  }

  /** The note of a deletion. Its ref is taken out when the deletion ends. */
  private record Deletion(VersionId id, Optional<String> ref) {}

  /** The default branch and the refs' names. */
  record Listed(List<RefName> head, List<RefName> refs) {}

  private final Storage repo;
  private @Nullable SeenFile early;

  public RefIndex(Storage repo) {
    this.repo = repo;
  }

  /**
   * Reads the file for the next {@link #update} while the caller waits for something else. If it
   * changes in between, the swap is refused and it is read again.
   */
  public void readAhead() {
    try {
      early = look();
    } catch (IOException triedAgainLater) {
      early = null;
    }
  }

  /** Whether {@link #readAhead} found this to be the default branch. */
  public boolean sawAsDefault(RefName ref) {
    return early != null && headIn(early).equals(Optional.of(ref));
  }

  /**
   * Records that a ref has changed. The change has already happened, so a failure here only leaves
   * the index out of date, and tells the user so.
   */
  public void update(RefName ref, Optional<VersionId> from, Optional<VersionId> to) {
    refresh(change(ref, from, to));
  }

  private Edit change(RefName ref, Optional<VersionId> from, Optional<VersionId> to) {
    // A new ref may have been deleted again already, unless it is the default branch.
    boolean trusted = from.isPresent() || sawAsDefault(ref);
    return (refs, deletions) -> {
      String path = ref.key().path();
      // If the entry is not the old value, writers are racing, so read the ref itself.
      boolean inStep = Objects.equals(refs.get(path), from.map(VersionId::text).orElse(null));
      Optional<VersionId> now = trusted && inStep ? to : repo.refs().read(ref).map(Refs.Tip::id);
      refs.remove(path);
      now.ifPresent(id -> refs.put(path, id.text()));
    };
  }

  /** Notes that a ref is about to be deleted. Returns the id for {@link #endDeletion}. */
  public VersionId beginDeletion(RefName ref) throws IOException {
    Deletion note = new Deletion(new VersionId(repo.ids().next()), Optional.of(ref.key().path()));
    swap((refs, deletions) -> deletions.add(note));
    return note.id();
  }

  /** Notes that a deletion has ended. A failure only leaves the index out of date. */
  public void endDeletion(VersionId id, RefName ref, VersionId named) {
    Edit removal = change(ref, Optional.of(named), Optional.empty());
    refresh(
        (refs, deletions) -> {
          removal.apply(refs, deletions);
          deletions.removeIf(note -> note.ref().isEmpty() || note.id().equals(id));
          deletions.add(new Deletion(id, Optional.empty()));
        });
  }

  /** Writes the index again from the refs themselves, as well as it can. */
  public void rebuild() {
    Instant stale = repo.options().clock().instant().minus(LONGEST_DELETION);
    refresh(
        (refs, deletions) -> {
          fill(refs);
          deletions.removeIf(
              note -> note.ref().isPresent() && Ids.timeOf(note.id()).isBefore(stale));
        });
  }

  /**
   * What the index would hold if it were up to date. It lists a damaged ref, so that verify finds
   * it.
   */
  public static byte[] current(History history) {
    Map<String, Object> refs = new TreeMap<>();
    history.refs().forEach(ref -> refs.put(ref.path(), ref.version().text()));
    history.damagedRefs().forEach(path -> refs.put(path, UNKNOWN.text()));
    return toBytes(RefName.branch(history.defaultBranch()).key().path(), refs, List.of());
  }

  private static byte[] toBytes(String head, Map<String, Object> refs, List<Deletion> deletions) {
    Optional<List<Deletion>> notes =
        deletions.isEmpty() ? Optional.empty() : Optional.of(deletions);
    return Json.bytes(new Index(head, new JsonObject(refs, ""), notes));
  }

  private interface Edit {
    void apply(Map<String, Object> refs, Set<Deletion> deletions) throws IOException;
  }

  private void fill(Map<String, Object> refs) throws IOException {
    refs.clear();
    for (Ref ref : repo.refs().read(repo.refs().names())) {
      refs.put(ref.path(), ref.version().text());
    }
  }

  /** The paths of the refs on which the index is wrong. None if the store cannot list them. */
  public List<String> behind() throws IOException {
    if (!repo.refs().canList()) {
      return List.of();
    }
    Map<String, Object> indexed = read().map(index -> index.refs().members()).orElse(Map.of());
    Set<String> paths = new TreeSet<>(indexed.keySet());
    for (Ref ref : repo.refs().listSound()) {
      if (ref.version().text().equals(indexed.get(ref.path()))) {
        paths.remove(ref.path());
      } else {
        paths.add(ref.path());
      }
    }
    return List.copyOf(paths);
  }

  /** The version that the index has for each ref. */
  public Map<RefName, VersionId> entries() throws IOException {
    Map<RefName, VersionId> entries = new LinkedHashMap<>();
    read()
        .ifPresent(
            index ->
                index
                    .refs()
                    .members()
                    .forEach(
                        (path, id) ->
                            RefName.fromPath(path)
                                .filter(ref -> VersionId.isValid(id.toString()))
                                .ifPresent(ref -> entries.put(ref, new VersionId(id.toString())))));
    return entries;
  }

  /** The version that the index has for a ref. */
  public Optional<VersionId> entry(RefName ref) throws IOException {
    return Optional.ofNullable(entries().get(ref));
  }

  private void refresh(Edit edit) {
    try {
      swap(edit);
    } catch (IOException | Malformed e) {
      repo.progress()
          .note(
              "%s is out of date, so readers over HTTP may miss a branch or tag: %s\nA prune rebuilds it."
                  .formatted(repo.locate(Layout.REF_INDEX), e.getMessage()));
    }
  }

  private void swap(Edit edit) throws IOException {
    Store.Expect failedAt = null;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      SeenFile stored = early == null ? look() : early;
      early = null;
      try {
        if (tryRefresh(stored, edit)) {
          return;
        }
      } catch (IOException e) {
        // A store that limits its rate fails some writers. Try again as long as the file keeps
        // changing, which shows that others are getting through.
        if (stored.unchanged().equals(failedAt)) {
          throw e;
        }
        failedAt = stored.unchanged();
      }
    }
    throw new StoreException(
        "Other writers kept getting to refs.json first", "Run it again.", null);
  }

  private boolean tryRefresh(SeenFile stored, Edit edit) throws IOException {
    Optional<Index> index = parse(stored);
    Map<String, Object> refs = new TreeMap<>();
    Set<Deletion> deletions = new LinkedHashSet<>(index.map(Index::notes).orElse(List.of()));
    String head;
    if (index.isPresent()) {
      head = index.get().head();
      refs.putAll(index.get().refs().members());
      edit.apply(refs, deletions);
      repo.noteIndexed(new Listed(namesOf(Set.of(head)), namesOf(refs.keySet())));
      if (refs.equals(index.get().refs().members())
          && List.copyOf(deletions).equals(index.get().notes())) {
        return true;
      }
    } else {
      head = repo.refs().head().key().path();
      edit.apply(refs, deletions);
      fill(refs);
    }
    Body body = Body.of(toBytes(head, refs, List.copyOf(deletions)));
    return Requests.write(repo, Layout.REF_INDEX, body, stored.unchanged());
  }

  /** The refs that the index knows of. Their versions must be read from the refs themselves. */
  List<RefName> names() throws IOException {
    SeenFile stored = look();
    Set<String> paths = new TreeSet<>(Set.of(repo.refs().head().key().path()));
    if (stored.content().isPresent()) {
      JsonObject index = Json.parse(stored.bytes(), repo.locate(Layout.REF_INDEX));
      paths.addAll(index.get("refs", JsonObject.class).members().keySet());
    }
    return namesOf(paths);
  }

  private static List<RefName> namesOf(Set<String> paths) {
    return paths.stream().flatMap(path -> RefName.fromPath(path).stream()).toList();
  }

  /** The default branch that the index has. */
  public Optional<RefName> head() throws IOException {
    return headIn(look());
  }

  private static Optional<RefName> headIn(SeenFile stored) {
    return parse(stored).flatMap(index -> RefName.fromPath(index.head())).filter(RefName::isBranch);
  }

  /** The index's default branch, if that exists and the one that {@code HEAD} names does not. */
  public Optional<RefName> otherHead() throws IOException {
    Optional<RefName> indexed = head();
    RefName named = repo.refs().head();
    boolean wrong =
        indexed.isPresent()
            && !indexed.get().equals(named)
            && repo.store().stat(named.key()).isEmpty()
            && repo.store().stat(indexed.get().key()).isPresent();
    return indexed.filter(unused -> wrong);
  }

  /**
   * The refs that once existed, that are gone, and that no command has deleted.
   *
   * @param present refs that were just seen in the store
   */
  public List<RefName> lost(Collection<Key> present) throws IOException {
    Optional<Index> before = read();
    if (before.isEmpty()) {
      return lostWithTheIndex().stream().toList();
    }
    List<RefName> existing = namesOf(present.stream().map(Key::path).collect(toSet()));
    List<RefName> lost = new ArrayList<>();
    for (RefName ref : namesOf(before.get().refs().members().keySet())) {
      if (!present.contains(ref.key())
          && before.get().expects(ref)
          && existing.stream().noneMatch(ref::clashesWith)
          && repo.store().stat(ref.key()).isEmpty()) {
        lost.add(ref);
      }
    }
    if (!lost.isEmpty()) {
      // A deletion may have begun since the index was read.
      Optional<Index> after = read().filter(now -> now.notes().equals(before.get().notes()));
      if (after.isEmpty()) {
        return lost(present);
      }
      lost.removeIf(ref -> !after.get().expects(ref));
    }
    return lost;
  }

  /**
   * Without the index, the only sign that a missing default branch once existed is a version that
   * no ref reaches.
   */
  private Optional<RefName> lostWithTheIndex() throws IOException {
    RefName head;
    try {
      head = repo.refs().head();
    } catch (Malformed damageOfItsOwn) {
      return Optional.empty();
    }
    if (repo.store().stat(head.key()).isPresent()) {
      return Optional.empty();
    }

    Versions versions = repo.versions();
    Set<VersionId> unreached = new HashSet<>(versions.list().recorded());
    new Ancestry(versions)
        .reachedBy(repo.refs().listSound(), OnDamage.SKIP)
        .forEach(version -> unreached.remove(version.id()));
    return Optional.of(head).filter(unused -> !unreached.isEmpty());
  }

  /** The default branch, if it once existed and is gone. No command deletes it. */
  public Optional<RefName> lostHead() throws IOException {
    Optional<Index> index = read();
    RefName head = repo.refs().head();
    boolean listed = index.isPresent() && index.get().refs().has(head.key().path());
    return listed && repo.store().stat(head.key()).isEmpty() ? Optional.of(head) : Optional.empty();
  }

  /** Like {@link #lostHead}, for a reader who may be denied any file that is absent. */
  public Optional<RefName> lostHeadIfVisible() throws IOException {
    return Requests.ifVisible(this::lostHead);
  }

  private SeenFile look() throws IOException {
    return SeenFile.read(repo.store(), Layout.REF_INDEX, Json.MAX_BYTES);
  }

  private Optional<Index> read() throws IOException {
    return parse(look());
  }

  /** Empty if the file is absent or damaged. */
  private static Optional<Index> parse(SeenFile file) {
    try {
      return Optional.of(Json.parse(file.bytes(), Layout.REF_INDEX.path()).as(Index.class));
    } catch (Malformed rebuiltInstead) {
      return Optional.empty();
    }
  }
}
