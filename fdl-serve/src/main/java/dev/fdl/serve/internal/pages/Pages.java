package dev.fdl.serve.internal.pages;

import dev.fdl.FdlException;
import dev.fdl.History;
import dev.fdl.Repo;
import dev.fdl.RepoOptions;
import dev.fdl.common.text.WebAddress;
import dev.fdl.iceberg.IcebergCatalog;
import dev.fdl.serve.internal.history.DetailsReader;
import dev.fdl.serve.internal.history.Timeline;
import dev.fdl.serve.internal.rows.HistoryCounts;
import dev.fdl.serve.internal.rows.ReviewReader;
import dev.fdl.serve.internal.rows.RowLimits;
import dev.fdl.serve.internal.rows.RowWork;
import dev.fdl.serve.internal.rows.TableReader;
import dev.fdl.store.Store;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a repository's pages are made from, kept from one request to the next. Safe between threads.
 */
public final class Pages implements AutoCloseable {
  /** Where the pages are shown, which decides the rows that they have. */
  public enum Medium {
    SERVER,
    SITE,
    SITE_WITHOUT_ROWS
  }

  /** The part of the store that readers may see. Pages read nothing else. */
  public final Store served;

  public final DetailsReader catalogs;
  public final RowWork work;
  public final IcebergCatalog iceberg;
  final Repo repo;
  final Medium medium;
  final TableReader tables;
  final ReviewReader reviews;
  final HistoryCounts counts;
  private final Consumer<String> problems;
  private volatile @Nullable Timeline latest;

  /** The store stays the caller's to close. */
  public Pages(
      Store store,
      RepoOptions options,
      Medium medium,
      RowLimits limits,
      Consumer<String> problems) {
    if (WebAddress.isWeb(store.location())) {
      throw new FdlException(
          store.location() + " is on the web already, and read-only",
          "Give a folder or a bucket. To get one, mirror the repository.");
    }
    this.served = Repo.open(store, options.withKeepStoreOpen(true)).hosting().files();
    this.repo = Repo.open(served, options.withKeepStoreOpen(true));
    this.medium = medium;
    this.problems = problems;
    this.catalogs = new DetailsReader(repo, served, medium != Medium.SERVER, problems);
    this.work = new RowWork(repo, options, limits, problems);
    this.iceberg = new IcebergCatalog(repo);
    this.tables = new TableReader(work);
    this.reviews = new ReviewReader(repo, work);
    this.counts = new HistoryCounts(reviews);
  }

  /** The history as it is now. It is walked again only after a ref has changed. */
  Timeline timeline() {
    Timeline earlier = latest;
    History now = earlier == null ? repo.history() : earlier.history().refreshed();
    synchronized (this) {
      Timeline timeline = latest;
      if (timeline == null || !timeline.isCurrent(now)) {
        timeline = new Timeline(now, problems);
        latest = timeline;
      }
      return timeline;
    }
  }

  public String dataDir() {
    return repo.hosting().dataDir();
  }

  boolean showsRows() {
    return medium != Medium.SITE_WITHOUT_ROWS && work.isAvailable();
  }

  @Override
  public void close() {
    try (repo;
        iceberg) {
      counts.close();
    }
  }
}
