package dev.fdl.serve.internal.pages;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.Ref;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.lake.Named;
import dev.fdl.serve.internal.history.DataRuns;
import dev.fdl.serve.internal.history.Timeline;
import dev.fdl.serve.internal.history.VersionDetails;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.eclipse.jetty.http.HttpStatus;

/** The pages of one moment: which there are, and what they all share. */
public final class Edition {
  static final String NO_EXTENSION =
      "Rows are not shown, since DuckDB's ducklake extension was not at hand where these pages were made.";

  public final Timeline timeline;
  final Pages pages;
  final Address address;
  final boolean onServer;
  final Predicate<Version> expired;

  /** The last part of the repository's location. */
  final String lake;

  private final Map<VersionId, DataRuns.Place> runs;

  public Edition(Pages pages, Address address) {
    this.pages = pages;
    this.timeline = pages.timeline();
    this.address = address;
    this.onServer = pages.medium == Pages.Medium.SERVER;
    if (onServer) {
      this.expired = pages.repo.hosting()::isExpired;
      this.runs = Map.of();
    } else {
      // A site has a page for every version, so it asks about them all at once.
      Set<VersionId> ids = timeline.expiredAmong(timeline.versions());
      this.expired = version -> ids.contains(version.id());
      this.runs = DataRuns.of(timeline, expired);
    }
    String location = pages.repo.location().replaceFirst("/$", "");
    this.lake = location.substring(location.lastIndexOf('/') + 1);
  }

  /** The pages that a site has for a version. Each comes before those that link to it. */
  public List<Page> pagesOf(Version version) {
    List<Page> all = new ArrayList<>(tablesOf(version));
    VersionPage own = new VersionPage(this, version);
    own.cells().filter(CellsPage::exists).ifPresent(all::add);
    all.add(own);
    List<BranchPage> branches = branchesAmong(timeline.refsAt(version.id())).toList();
    // Branches at one version share their page of cells.
    branches.stream()
        .findFirst()
        .flatMap(BranchPage::cells)
        .filter(CellsPage::exists)
        .ifPresent(all::add);
    all.addAll(branches);
    return all;
  }

  private Stream<BranchPage> branchesAmong(List<Ref> refs) {
    return refs.stream().filter(timeline::hasPage).map(ref -> new BranchPage(this, ref));
  }

  /** The tables and views of a version that have pages of their own. */
  public List<TablePage> tablesOf(Version version) {
    if (!mayShowRows(version)) {
      return List.of();
    }
    VersionDetails details = details(version);
    return hasTablePages(details)
        ? Stream.<Named>concat(details.tables().stream(), details.views().stream())
            .map(table -> new TablePage(this, details, table))
            .toList()
        : List.of();
  }

  /**
   * The page of the history, a version or a branch that is at a path, or else why there is none.
   */
  public Html at(String path) {
    OptionalInt number = PagePaths.historyPage(path);
    if (number.isPresent() && number.getAsInt() <= HistoryPage.count(timeline)) {
      return new HistoryPage(this, number.getAsInt()).make();
    }
    Optional<Version> version = PagePaths.versionOf(path).flatMap(timeline::find);
    if (version.isPresent()) {
      return new VersionPage(this, version.get()).make();
    }
    return branchesAmong(timeline.history().refs())
        .filter(branch -> branch.path().equals(path))
        .findFirst()
        .map(BranchPage::make)
        .orElseGet(() -> missing(path));
  }

  /**
   * Whether a site should leave a note in the place of a page that it no longer has. Links to a
   * version or a branch live on, and a recent table's page may still be open in a browser.
   */
  public boolean deservesNote(String path) {
    return PagePaths.isOfVersionOrBranch(path)
        || (pages.showsRows()
            && PagePaths.isOfTable(path)
            && PagePaths.rowsOf(path)
                .flatMap(timeline::find)
                .filter(expired.negate())
                .filter(version -> !isNamed(version))
                .filter(version -> timeline.ids().indexOf(version.id()) < HistoryPage.SIZE)
                .isPresent());
  }

  /** Takes back from a stored page what would be costly to work out again. */
  public void recall(String path, byte[] page) {
    PagePaths.versionOf(path)
        .ifPresent(id -> pages.counts.remember(id, StoredCounts.in(new String(page, UTF_8))));
  }

  private Html missing(String path) {
    Optional<Version> version = PagePaths.rowsOf(path).flatMap(timeline::find);
    if (version.filter(expired).isPresent()) {
      return message(path, HttpStatus.GONE_410, "This version has expired, and its rows with it.");
    }
    String reason = "There is no such page.";
    if (version.isPresent() && !mayShowRows(version.get())) {
      reason =
          "This version is no longer the newest, and this site has rows only for branches and tags. The first page leads to the newest.";
    } else if (version.isPresent()) {
      reason = pages.showsRows() ? "This version has no such table." : NO_EXTENSION;
    } else if (PagePaths.versionOf(path).or(() -> PagePaths.rowsOf(path)).isPresent()) {
      reason =
          "No branch or tag leads to this version. Its branch may have been deleted, and it may have expired.";
    } else if (PagePaths.isBranch(path)) {
      reason = "There is no such branch. It may have been merged and deleted.";
    } else if (PagePaths.isOfTable(path)) {
      reason = "No branch or tag has that name. The first page lists them.";
    }
    return message(path, HttpStatus.NOT_FOUND_404, reason);
  }

  public Html message(String path, int status, String text) {
    Model model = model(path, "Not available").with("message", text);
    return new Html(Templates.render("message", model), true, status);
  }

  /** What every template can look up. */
  Model model(String path, String title) {
    return Model.of("root", PagePaths.rootFrom(path))
        .with("pageTitle", title.isEmpty() ? lake : title + " · " + lake)
        .with("lake", lake)
        .with("defaultBranch", timeline.history().defaultBranch());
  }

  VersionCard card(Version version) {
    return VersionCard.of(version, timeline);
  }

  VersionDetails details(Version version) {
    if (expired.test(version)) {
      return VersionDetails.unread(version, VersionDetails.State.EXPIRED);
    }
    DataRuns.Place place = runs.get(version.id());
    return place == null || isNamed(version)
        ? pages.catalogs.read(version)
        : pages.catalogs.read(version, place);
  }

  private boolean isNamed(Version version) {
    return !timeline.refsAt(version.id()).isEmpty();
  }

  /** A site shows the tables' rows only of versions that a ref names. */
  boolean mayShowRows(Version version) {
    return (onServer || isNamed(version)) && pages.medium != Pages.Medium.SITE_WITHOUT_ROWS;
  }

  boolean hasTablePages(VersionDetails details) {
    return wantsTablePages(details) && pages.showsRows();
  }

  /** Why a version's tables have no pages, if they should have. */
  String rowsNote(VersionDetails details) {
    return wantsTablePages(details) && !pages.showsRows() ? NO_EXTENSION : "";
  }

  private boolean wantsTablePages(VersionDetails details) {
    return mayShowRows(details.version())
        && !(details.tables().isEmpty() && details.views().isEmpty());
  }
}
