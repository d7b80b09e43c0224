package dev.fdl.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.fdl.FdlException;
import dev.fdl.LogEntry;
import dev.fdl.Progress;
import dev.fdl.RefusedException;
import dev.fdl.Repo;
import dev.fdl.RepoOptions;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.text.Text;
import dev.fdl.common.text.WebAddress;
import dev.fdl.common.threads.Parallel;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.DigestUtils;

/** Writes a repository's pages into it, for a static host. */
public final class Site {
  private static final int MAX_PAGE_BYTES = 256 << 20;
  private static final Seal GONE = new Seal("gone");

  /**
   * What a run did.
   *
   * @param index where the first page is, for a browser if a base was given
   */
  public record Result(String index, int pages, int written, int removed) {}

  /** A page of an earlier run. */
  private record Stored(Seal seal, String etag) {}

  private final Repo repo;
  private final Store store;
  private final Progress progress;
  private final Edition edition;
  private final List<Version> versions;
  private final Timeline timeline;
  private final Address address;
  private final Map<Key, Stored> stored = new ConcurrentHashMap<>();
  private final AtomicInteger written = new AtomicInteger();

  private Site(Repo repo, Store store, Progress progress, Pages pages, Address address) {
    this.repo = repo;
    this.store = store;
    this.progress = progress;
    this.timeline = pages.timeline();
    this.address = address;
    this.versions = timeline.ids().stream().flatMap(id -> timeline.find(id).stream()).toList();
    Set<VersionId> expired =
        timeline.history().entries(versions).stream()
            .filter(LogEntry::expired)
            .map(entry -> entry.version().id())
            .collect(toSet());
    this.edition = new Edition(pages, timeline, address, version -> expired.contains(version.id()));
  }

  /**
   * Brings the pages up to date. Safe to repeat. The store stays the caller's to close.
   *
   * @param base the address at which readers will find the repository
   * @param withRows if not, no page has a value from a table, and those of earlier runs are removed
   * @param problems told of damage, which the pages then mark, and of files that a static host will
   *     miss
   */
  public static Result write(
      Store store,
      RepoOptions options,
      Optional<String> base,
      boolean withRows,
      Consumer<String> problems) {
    Address address =
        base.map(url -> new Address(WebAddress.root(url), false, false)).orElse(Address.UNKNOWN);
    Set<String> told = ConcurrentHashMap.newKeySet();
    Consumer<String> once =
        problem -> {
          if (told.add(problem)) {
            problems.accept(problem);
          }
        };
    RepoOptions quiet = options.withProgress(Progress.none());
    return Errors.call(
        () -> {
          Store served = ServedStore.of(store, quiet);
          try (Repo reader = Repo.open(served, quiet.withKeepStoreOpen(true));
              Repo writer = Repo.open(store, options.withKeepStoreOpen(true))) {
            Pages pages =
                new Pages(
                    reader,
                    served,
                    quiet,
                    withRows ? Pages.Medium.SITE : Pages.Medium.SITE_WITHOUT_ROWS,
                    RowLimits.SITE,
                    once);
            Site site = new Site(writer, store, options.progress(), pages, address);
            Result result = site.run();
            site.warning().ifPresent(warning -> problems.accept("warning: " + warning));
            return result;
          }
        });
  }

  private Result run() throws IOException {
    repo.hosting().requireWritable(versions);
    requireRoom();
    Map<VersionId, List<PageDraft>> drafts = new ConcurrentHashMap<>();
    Parallel.forEach(
        versions,
        store.concurrency(),
        version -> drafts.put(version.id(), PageDraft.of(edition, version)));
    Set<Key> wanted = new HashSet<>();
    drafts.values().forEach(ofVersion -> ofVersion.forEach(draft -> wanted.add(draft.key())));
    IntStream.rangeClosed(1, HistoryPage.count(timeline))
        .forEach(page -> wanted.add(new Key(PagePaths.history(page))));
    findStoredPages(wanted);

    // Pages go before those that link to them, and the first page last.
    Parallel.forEach(
        versions.stream().map(version -> requireNonNull(drafts.get(version.id()))).toList(),
        store.concurrency(),
        progress,
        "Writing pages",
        ofVersion -> {
          for (PageDraft draft : ofVersion) {
            write(draft);
          }
        });
    for (int page = HistoryPage.count(timeline); page >= 1; page--) {
      String html = edition.history(page).text();
      put(new Key(PagePaths.history(page)), seal(html), html);
    }
    int changed = written.get();
    int removed = retire(stored.keySet().stream().filter(key -> !wanted.contains(key)).toList());
    String root = address.guessed() ? store.location() : address.base();
    return new Result(root + PagePaths.INDEX, wanted.size(), changed, removed);
  }

  /**
   * Links to a version or a branch live on, so their pages give way to a note with a link home.
   * Returns how many pages went.
   */
  private int retire(List<Key> stale) throws IOException {
    Map<Boolean, List<Key>> linked =
        stale.stream()
            .collect(
                Collectors.partitioningBy(
                    key ->
                        PagePaths.versionOf(key.path()).isPresent()
                            || PagePaths.isBranch(key.path())));
    List<Key> deleted = requireNonNull(linked.get(false));
    delete(deleted);
    List<Key> replaced =
        requireNonNull(linked.get(true)).stream().filter(key -> !isCurrent(key, GONE)).toList();
    Parallel.forEach(
        replaced, store.concurrency(), key -> put(key, GONE, edition.missing(key.path()).text()));
    return deleted.size() + replaced.size();
  }

  private void delete(List<Key> keys) throws IOException {
    Map<Key, String> failures = store.delete(keys);
    if (!failures.isEmpty()) {
      throw new FdlException(
          "Old pages could not be removed:" + Text.indentedList(failures.entrySet()),
          "Check the right to delete, then run it again.");
    }
  }

  private Optional<String> warning() {
    try {
      return timeline.tip().flatMap(repo.hosting()::staticHostWarning);
    } catch (FdlException forVerifyToReport) {
      return Optional.empty();
    }
  }

  private void requireRoom() throws IOException {
    String dataDir = repo.hosting().dataDir();
    if (dataDir.startsWith(PagePaths.FOLDER) || dataDir.startsWith(PagePaths.INDEX + "/")) {
      throw new FdlException(
          "The pages would go where this repository keeps its data, " + dataDir,
          "Show it with serve, which writes nothing.");
    }
    Key folder = new Key(PagePaths.FOLDER.replace("/", ""));
    if (store.stat(folder).isPresent()) {
      throw inTheWay(List.of(folder));
    }
  }

  /**
   * Finds the pages of earlier runs. Refuses, before anything is written, if a file is in the way.
   */
  private void findStoredPages(Set<Key> wanted) throws IOException {
    Set<Key> present = new HashSet<>(Set.of(new Key(PagePaths.INDEX)));
    for (String folder : List.of(PagePaths.FOLDER, "versions/")) {
      store.list(folder, entry -> present.add(entry.key()));
    }
    present.removeIf(key -> !PagePaths.isPage(key.path()));
    Set<Key> foreign = ConcurrentHashMap.newKeySet();
    Parallel.forEach(
        present,
        store.concurrency(),
        key ->
            store
                .read(key, MAX_PAGE_BYTES)
                .ifPresent(
                    file ->
                        Seal.of(file.bytes())
                            .ifPresentOrElse(
                                seal -> stored.put(key, new Stored(seal, file.etag())),
                                () -> foreign.add(key))));
    foreign.retainAll(wanted);
    if (!foreign.isEmpty()) {
      throw inTheWay(new TreeSet<>(foreign));
    }
  }

  private FdlException inTheWay(Collection<Key> keys) {
    return new FdlException(
        "The site would overwrite what fdl did not write, or what was edited since:"
            + Text.indentedList(keys.stream().map(key -> store.location() + key).toList()),
        "Move or delete that, then run it again.");
  }

  private void write(PageDraft draft) throws IOException {
    Seal seal = seal(draft.outline().get());
    if (isCurrent(draft.key(), seal)) {
      return;
    }
    Html html = draft.page().get();
    // A page that tells of damage never matches its outline, so the next run tries again.
    put(draft.key(), html.whole() ? seal : seal(html.text() + "?"), html.text());
    // A sweep marks a version, then lists its pages. So it has seen this one, or its mark is seen
    // here.
    if (draft.sources().stream()
        .flatMap(id -> timeline.find(id).stream())
        .anyMatch(repo.hosting()::isExpired)) {
      delete(List.of(draft.key()));
    }
  }

  private static Seal seal(String source) {
    return new Seal(DigestUtils.sha256Hex(Templates.FINGERPRINT + source).substring(0, 32));
  }

  private boolean isCurrent(Key key, Seal seal) {
    Stored old = stored.get(key);
    return old != null && old.seal().equals(seal);
  }

  private void put(Key key, Seal seal, String html) throws IOException {
    if (isCurrent(key, seal)) {
      return;
    }
    Stored old = stored.get(key);
    Store.Expect expect =
        old == null ? new Store.Expect.Absent() : new Store.Expect.Unchanged(old.etag());
    Store.Outcome outcome = store.write(key, Body.of(seal.close(html).getBytes(UTF_8)), expect);
    if (outcome instanceof Store.Outcome.Unknown unknown) {
      throw unknown.cause();
    }
    if (outcome instanceof Store.Outcome.Refused) {
      throw new RefusedException(
          "Something else wrote " + store.location() + key + " while the site was being written",
          "Run it again.");
    }
    written.incrementAndGet();
  }
}
