package dev.fdl.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.fdl.FdlException;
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
import dev.fdl.serve.internal.pages.Address;
import dev.fdl.serve.internal.pages.Edition;
import dev.fdl.serve.internal.pages.HistoryPage;
import dev.fdl.serve.internal.pages.Html;
import dev.fdl.serve.internal.pages.Page;
import dev.fdl.serve.internal.pages.PagePaths;
import dev.fdl.serve.internal.pages.Pages;
import dev.fdl.serve.internal.pages.Templates;
import dev.fdl.serve.internal.rows.RowLimits;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.ArrayList;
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
import java.util.function.Predicate;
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

  private final Edition edition;
  private final Map<Key, Stored> stored = new ConcurrentHashMap<>();
  private final AtomicInteger written = new AtomicInteger();

  private Site(Repo repo, Store store, Edition edition) {
    this.repo = repo;
    this.store = store;
    this.edition = edition;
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
    Pages.Medium medium = withRows ? Pages.Medium.SITE : Pages.Medium.SITE_WITHOUT_ROWS;
    try (Pages pages = new Pages(store, quiet, medium, RowLimits.SITE, once);
        Repo writer = Repo.open(store, options.withKeepStoreOpen(true))) {
      Edition edition = new Edition(pages, address);
      String root = address.guessed() ? store.location() : address.base();
      Result result =
          Errors.call(() -> new Site(writer, store, edition).run(root, options.progress()));
      edition
          .timeline
          .tip()
          .flatMap(pages.catalogs::staticHostWarning)
          .ifPresent(warning -> problems.accept("warning: " + warning));
      return result;
    }
  }

  private Result run(String root, Progress progress) throws IOException {
    List<Version> versions = edition.timeline.versions();
    repo.hosting().requireWritable(versions);
    requireRoom();
    Map<VersionId, List<Page>> pages = new ConcurrentHashMap<>();
    Parallel.forEach(
        versions,
        store.concurrency(),
        version -> pages.put(version.id(), edition.pagesOf(version)));
    List<Key> history = new ArrayList<>();
    for (int number = HistoryPage.count(edition.timeline); number >= 1; number--) {
      history.add(new Key(PagePaths.history(number)));
    }
    Set<Key> wanted = new HashSet<>(history);
    pages.values().stream().flatMap(List::stream).forEach(page -> wanted.add(new Key(page.path())));
    findStoredPages(wanted);
    // Pages go before those that link to them, and the first page last.
    Parallel.forEach(
        versions,
        store.concurrency(),
        progress,
        "Writing pages",
        version -> {
          for (Page page : requireNonNull(pages.get(version.id()))) {
            write(page);
          }
        });
    for (Key key : history) {
      String html = edition.at(key.path()).text();
      put(key, seal(html), html);
    }
    int changed = written.get();
    int removed = retire(stored.keySet().stream().filter(key -> !wanted.contains(key)).toList());
    return new Result(root + PagePaths.INDEX, wanted.size(), changed, removed);
  }

  /**
   * Deletes pages, or has them give way to a note with a link home. Returns how many pages went.
   */
  private int retire(List<Key> stale) throws IOException {
    Predicate<Key> linked = key -> edition.deservesNote(key.path());
    List<Key> deleted = stale.stream().filter(linked.negate()).toList();
    delete(deleted);
    List<Key> replaced =
        stale.stream().filter(linked).filter(key -> !isCurrent(key, GONE)).toList();
    Parallel.forEach(
        replaced, store.concurrency(), key -> put(key, GONE, edition.at(key.path()).text()));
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
        key -> {
          Optional<Store.Tagged> file = store.read(key, MAX_PAGE_BYTES);
          Optional<Seal> seal = file.flatMap(found -> Seal.of(found.bytes()));
          if (seal.isPresent()) {
            stored.put(key, new Stored(seal.get(), file.orElseThrow().etag()));
            edition.recall(key.path(), file.orElseThrow().bytes());
          } else if (file.isPresent() && wanted.contains(key)) {
            foreign.add(key);
          }
        });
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

  private void write(Page page) throws IOException {
    Key key = new Key(page.path());
    Seal seal = seal(page.outline());
    if (isCurrent(key, seal)) {
      return;
    }
    Html html = page.make();
    // A page that tells of damage never matches its outline, so the next run tries again.
    put(key, html.whole() ? seal : seal(html.text() + "?"), html.text());
    // A sweep marks a version as expired, and then lists its pages to delete them. So either the
    // sweep has seen this page, or its mark is seen here.
    if (page.sources().stream()
        .flatMap(id -> edition.timeline.find(id).stream())
        .anyMatch(repo.hosting()::isExpired)) {
      delete(List.of(key));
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
