package dev.fdl.internal.transfer.fork;

import static java.util.stream.Collectors.toSet;

import dev.fdl.Change;
import dev.fdl.CheckResult;
import dev.fdl.RefusedException;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.json.ChangeJson;
import dev.fdl.common.json.Json;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.Text;
import dev.fdl.internal.checks.Checks;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Snapshot;
import dev.fdl.internal.ducklake.foreign.ForeignCatalog;
import dev.fdl.internal.ducklake.foreign.ForeignCatalog.FileFacts;
import dev.fdl.internal.ducklake.foreign.StoredSql;
import dev.fdl.internal.ducklake.soundness.Invariants;
import dev.fdl.internal.ducklake.soundness.TrialAttach;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.Comparison;
import dev.fdl.internal.ducklake.state.Declared;
import dev.fdl.internal.format.Assurance;
import dev.fdl.internal.format.CheckSummary;
import dev.fdl.internal.format.DeclaredRetention;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.Manifest;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.publish.DeclaredExport;
import dev.fdl.internal.publish.StatisticsAudit;
import dev.fdl.internal.reading.OpenVersions;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.internal.transfer.Arrivals;
import dev.fdl.internal.transfer.Original;
import dev.fdl.internal.transfer.Shipment;
import dev.fdl.lake.Macro;
import dev.fdl.lake.View;
import dev.fdl.store.Key;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Checks a stranger's versions as a commit would, and all that their records say. Later commands
 * take a record at its word, in this repository and in its copies, so one that is untrue is
 * refused.
 */
final class Vetting {
  private final Shipment shipment;
  private final Storage repo;
  private final Versions versions;
  private final OpenVersions open;
  private final RowEngine rows;
  private final String dataDir;

  /** What our own versions hold, and what has passed since. */
  private final List<Manifest> manifests = new ArrayList<>();

  private final Set<StoredSql> sql = new HashSet<>();
  private final Set<FileFacts> facts = new HashSet<>();
  private boolean isEncrypted;

  Vetting(Shipment shipment, Versions versions, OpenVersions open, RowEngine rows) {
    this.shipment = shipment;
    this.repo = versions.repo();
    this.versions = versions;
    this.open = open;
    this.rows = rows;
    this.dataDir = repo.config().dataDir();
  }

  /** Leaves all the new files among the arrivals. */
  void run(Arrivals arrivals, Allowance allowance) throws IOException, SQLException {
    shipment.versions().values().forEach(versions::remember);
    for (VersionRecord version : shipment.versions().values()) {
      checkRecord(version);
    }
    List<VersionRecord> whole = shipment.whole();
    if (whole.isEmpty()) {
      return;
    }
    learnOurOwn();
    Map<Key, Original> files = new TreeMap<>();
    for (VersionRecord version : whole) {
      repo.progress().update("Checking catalogs", whole.indexOf(version), whole.size());
      checking(version, () -> checkCatalog(version, arrivals.add(version)));
      arrivals
          .filesBeyond(version, manifests)
          .forEach(
              (key, file) -> {
                Original earlier = files.putIfAbsent(key, file);
                require(
                    version,
                    earlier == null || earlier.sha256().equals(file.sha256()),
                    "gives " + key + " other contents than an earlier version");
                // A web host would serve another name as a page of ours.
                require(
                    version,
                    key.name().matches("(?is).*\\.(parquet|puffin)"),
                    "adds the file "
                        + Text.quote(key.path())
                        + ", whose name does not end in .parquet");
                allowance.take(earlier == null ? file.size() : 0);
              });
    }
    arrivals.add(files);
    try (StatisticsAudit audit = new StatisticsAudit(versions, rows.drafts())) {
      for (VersionRecord version : whole) {
        repo.progress().update("Checking rows", whole.indexOf(version), whole.size());
        checking(
            version,
            () -> checkContents(version, audit, version.equals(whole.get(whole.size() - 1))));
      }
    }
  }

  private void learnOurOwn() throws IOException, SQLException {
    Set<VersionId> ours = new LinkedHashSet<>(shipment.bases());
    repo.refs().read(repo.refs().head()).ifPresent(tip -> ours.add(tip.id()));
    for (VersionId id : ours) {
      if (!versions.isExpired(id)) {
        Catalog catalog = open.catalog(versions.get(id));
        versions.manifest(versions.get(id)).ifPresent(manifests::add);
        sql.addAll(StoredSql.in(catalog));
        facts.addAll(ForeignCatalog.facts(catalog, dataDir));
        isEncrypted |= catalog.isEncrypted();
      }
    }
  }

  private void checkRecord(VersionRecord version) throws IOException {
    List<VersionRecord> parents = versions.getAll(version.parents());
    require(version, !version.isRepaired(), "was written again by a repair");
    require(
        version,
        parents.size() <= 2
            && version.seq() == (parents.isEmpty() ? 1 : parents.get(0).seq() + 1)
            && parents.stream().allMatch(parent -> parent.id().compareTo(version.id()) < 0),
        "does not follow from its parents");
    require(
        version,
        version.parts().stream()
                .map(VersionRecord.Part::key)
                .toList()
                .equals(
                    List.of(
                        Layout.inVersion(version.id(), Layout.CATALOG),
                        Layout.inVersion(version.id(), Layout.MANIFEST)))
            && !version.isPythonLayout(),
        "does not have a catalog and a manifest under their usual names");
    // A false pin of a version that comes here later would look like damage to that one.
    Set<VersionId> pinnable =
        new Ancestry(versions).toPin(parents).stream().map(Version::id).collect(toSet());
    require(
        version,
        version.pins().stream().allMatch(claim -> pinnable.contains(claim.version())),
        "pins a version that it does not follow");
  }

  private void checkCatalog(VersionRecord version, Path file) throws IOException, SQLException {
    try (ForeignCatalog foreign = ForeignCatalog.open(file)) {
      refuse(version, foreign.oddity());
      refuse(version, foreign.reach(sql));
    }
    Manifest manifest = versions.manifest(version).orElseThrow();
    require(
        version,
        versions.files(version).equals(versions.sizes(version).keySet())
            && version.catalog().digest().sha256().equals(manifest.hashOf(version.catalog().key())),
        "has a manifest that disagrees with its catalog");
  }

  private void checkContents(VersionRecord version, StatisticsAudit audit, boolean isTip)
      throws IOException, SQLException {
    Catalog catalog = open.catalog(version);
    require(version, isEncrypted || !catalog.isEncrypted(), "is encrypted");
    refuse(
        version,
        Stream.concat(
                Invariants.ofDefinitions(catalog).stream(), Invariants.ofFiles(catalog).stream())
            .map(broken -> "is a broken lake: " + broken.problem())
            .findFirst());
    checkFiles(version, catalog);
    if (TrialAttach.of(catalog.file(), repo.engines()) instanceof TrialAttach.Failed failed) {
      refuse(version, Optional.of("does not open in DuckDB: " + failed.reason()));
    }
    if (isTip || Assurance.of(version).hasTrueStatistics()) {
      refuse(
          version,
          audit.falseColumns(version).stream()
              .findFirst()
              .map(column -> "has false statistics of " + Text.oneLine(column)));
    }

    Optional<VersionRecord> parent = new Ancestry(versions).firstParent(version);
    boolean hasParent =
        parent.isPresent()
            && !shipment.leftOut().contains(parent.get().id())
            && !versions.isExpired(parent.get().id());
    Comparison compared =
        Comparison.of(
            dataDir,
            hasParent ? Optional.of(open.catalog(parent.get())) : Optional.empty(),
            catalog);
    checkSummary(version, compared, hasParent || parent.isEmpty());
    checkDeclared(
        version,
        new Checks(rows, compared),
        hasParent ? Checks.passedBy(parent.get()) : List.of(),
        isTip);
    if (hasParent) {
      open.release(parent.get());
    }
  }

  /** DuckDB counts rows, and finds a file's footer, by what the catalog says. */
  private void checkFiles(VersionRecord version, Catalog catalog) throws IOException, SQLException {
    // Starting this installs the extension, without which the trial ATTACH would be skipped.
    Db db = rows.db();
    for (FileFacts file : ForeignCatalog.facts(catalog, dataDir)) {
      if (facts.add(file) && !isEncrypted) {
        require(
            version,
            db.exists(
                "FROM parquet_file_metadata(%s) WHERE num_rows = ? AND file_size_bytes = ?"
                    .formatted(Sql.literal(Sql.withoutWildcards(rows.drafts().locate(file.key())))),
                file.rows(),
                file.bytes()),
            "gives " + file.key() + " another size or number of rows than it has");
      }
    }
  }

  private void checkSummary(VersionRecord version, Comparison compared, boolean knowsChanges)
      throws SQLException {
    CatalogState state = compared.after();
    List<Change> changes =
        ChangeJson.read(Json.parse(Json.bytes(ChangeJson.forRecord(compared.changes())), ""));
    boolean isTied =
        state.views().stream().anyMatch(View::needsLakeName)
            || state.macros().stream().anyMatch(Macro::needsLakeName);
    require(
        version,
        !knowsChanges
            || !version.json().has("changes")
            || Set.copyOf(version.changes()).equals(Set.copyOf(changes)),
        "has other changes than its record lists");
    require(
        version,
        version.size().map(state.totalSize()::equals).orElse(true)
            && version.snapshotId().stream()
                .allMatch(Long.valueOf(Snapshot.last(state.catalog()).id())::equals)
            && !(isTied && version.takesAnyName())
            && DeclaredExport.of(version).iceberg().equals(Declared.of(state.state()).iceberg())
            && DeclaredRetention.of(version)
                .settings()
                .equals(Declared.of(state.state()).retention()),
        "is not as its record describes it");
  }

  /**
   * Keys that the record calls sound are checked in any case, since the next commit would rely on
   * that.
   */
  private void checkDeclared(
      VersionRecord version, Checks checks, List<String> passedByParent, boolean isTip)
      throws IOException, SQLException {
    List<String> claimed = Checks.passedBy(version);
    if (isTip && repo.runsChecks()) {
      CheckSummary found = checks.require(passedByParent, false).checks().orElse(CheckSummary.NONE);
      require(
          version,
          claimed.stream()
              .allMatch(name -> found.passed().contains(name) || found.skipped().contains(name)),
          "says that it passed a check, and does not");
    } else if (!claimed.isEmpty()) {
      List<String> sound =
          checks.run(passedByParent).stream()
              .filter(
                  result ->
                      result.outcome() == CheckResult.Outcome.PASSED
                          || result.outcome() == CheckResult.Outcome.SKIPPED)
              .map(CheckResult::name)
              .toList();
      refuse(
          version,
          claimed.stream()
              .filter(
                  name ->
                      !sound.contains(name) && (repo.runsChecks() || name.startsWith(Checks.KEY)))
              .findFirst()
              .map(name -> "says that it passed the check " + Text.quote(name) + ", and does not"));
    }
  }

  /** A stranger's catalog that cannot be read is no damage to this repository. */
  private void checking(VersionRecord version, Errors.Action check) throws IOException {
    try {
      check.run();
    } catch (SQLException e) {
      refuse(version, Optional.of("cannot be read: " + Text.oneLine(Text.cut(Sql.reason(e), 400))));
    }
  }

  private void require(VersionRecord version, boolean holds, String otherwise) {
    refuse(version, holds ? Optional.empty() : Optional.of(otherwise));
  }

  private void refuse(VersionRecord version, Optional<String> problem) {
    if (problem.isPresent()) {
      throw new RefusedException(
          "%s of %s %s"
              .formatted(version, shipment.source().repo().store().location(), problem.get()),
          "Nothing was stored. If this is a clone that is behind its origin, sync first. Otherwise ask its author to make the change again without that, on a new branch from your latest version.");
    }
  }
}
