package dev.fdl.internal.verify;

import dev.fdl.VerifyOptions;
import dev.fdl.VerifyResult;
import dev.fdl.VersionId;
import dev.fdl.common.text.Text;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.Manifest;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.Resolver;
import dev.fdl.internal.storage.RefIndex;
import dev.fdl.internal.storage.Requests;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.Key;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Checks a whole repository, going on after each fault. */
public final class Verify {
  private static final Pattern LOSS =
      Pattern.compile(
          "is missing|has [\\d,]+ bytes?, not [\\d,]+|.*does not match its recorded sha256");

  private final Storage repo;
  private final Versions versions;
  private final Findings findings;
  private final FileCheck files;

  private Verify(Storage repo) {
    this.repo = repo;
    this.versions = repo.versions();
    this.findings = new Findings(repo);
    this.files = new FileCheck(repo, findings);
  }

  public static VerifyResult run(Storage repo, VerifyOptions options) throws IOException {
    return new Verify(repo).run(options);
  }

  /**
   * The files that are missing or have other contents, each with the live versions that need it. A
   * file that the store will not give is not among them.
   */
  public static Map<Key, List<VersionId>> lostFiles(Storage repo) throws IOException {
    Verify verify = new Verify(repo);
    verify.checkContents(true);
    Map<Key, List<VersionId>> lost = new TreeMap<>();
    for (VerifyResult.Finding finding : verify.findings.byPath()) {
      if (LOSS.matcher(finding.problem()).matches()
          && !finding.path().endsWith("/" + Layout.RECORD)
          && !finding.path().startsWith(Layout.REFS)) {
        lost.computeIfAbsent(new Key(finding.path()), file -> new ArrayList<>())
            .addAll(finding.versions());
      }
    }
    return lost;
  }

  private HistoryCheck checkContents(boolean deep) throws IOException {
    HistoryCheck history = new HistoryCheck(versions, findings);
    history.run();
    List<VersionRecord> live =
        history.records().stream().filter(record -> !history.isExpired(record.id())).toList();
    versions.forEach(live, "Checking versions", this::check);
    if (deep) {
      files.checkHashes();
    } else {
      files.checkSizes();
    }
    findings.dropExpired(versions);
    return history;
  }

  private VerifyResult run(VerifyOptions options) throws IOException {
    if (options.pin().isPresent()) {
      // The checks below use the same records, and so follow the pins from this one.
      Resolver resolver = new Resolver(versions);
      (options.deep() ? resolver.withoutHashing() : resolver).pinned(options.pin().get());
    }
    HistoryCheck history = checkContents(options.deep());
    if (options.deep()) {
      OpenCheck.run(versions, history.tips(), findings);
      StatisticsCheck.run(versions, history, findings);
    }
    if (history.listing().isPresent()) {
      ExportCheck.run(repo, history.listing().get(), options.deep(), findings);
    }
    List<VerifyResult.Finding> warnings = new ArrayList<>(findings.warnings());
    Set<VersionId> reached = history.reached();
    List<VerifyResult.Finding> damage = new ArrayList<>();
    for (VerifyResult.Finding finding : findings.byPath()) {
      // A fault that affects only versions that no ref reaches is a warning. But a prune reads
      // every version's record, catalog and manifest, so faults in those are damage. An absent
      // record is the exception: a mirror that was cut short may have copied its child's first.
      boolean isAbsentRecord =
          finding.path().endsWith("/" + Layout.RECORD) && finding.problem().equals("is missing");
      boolean matters =
          finding.versions().isEmpty()
              || (finding.path().startsWith(Layout.VERSIONS) && !isAbsentRecord)
              || finding.versions().stream().anyMatch(reached::contains);
      (matters ? damage : warnings).add(finding);
    }
    // An index that lags is no damage. While refs are damaged, it cannot be judged at all.
    List<String> behind = damage.isEmpty() ? new RefIndex(repo).behind() : List.of();
    if (!behind.isEmpty()) {
      String problem =
          "is out of date for " + String.join(", ", behind) + ". A prune or a repair rebuilds it";
      warnings.add(new VerifyResult.Finding(Layout.REF_INDEX.path(), problem, List.of()));
    }
    return new VerifyResult(
        List.copyOf(history.records()),
        files.files(),
        files.bytes(),
        List.copyOf(damage),
        List.copyOf(warnings));
  }

  private void check(VersionRecord record) throws IOException {
    Key catalog = record.catalog().key();
    Optional<Map<Key, Long>> sizes =
        read(record, catalog, () -> Optional.of(versions.sizes(record)));
    Optional<Manifest> manifest = Optional.empty();
    if (record.manifest().isPresent()) {
      manifest = read(record, record.manifest().get().key(), () -> versions.manifest(record));
    }
    // Whichever of the two can still be read tells of the files.
    Set<Key> named = new HashSet<>(sizes.orElse(Map.of()).keySet());
    if (manifest.isPresent()) {
      if (sizes.isPresent()) {
        compare(record, manifest.get(), named);
      }
      named.addAll(manifest.get().keys());
      named.remove(catalog);
    }
    int number = findings.numberOf(record.id());
    for (Key key : named) {
      long size = sizes.orElse(Map.of()).getOrDefault(key, FileCheck.UNKNOWN_SIZE);
      files.expect(key, size, manifest.isPresent() ? manifest.get().hashOf(key) : null, number);
    }
  }

  private <T> Optional<T> read(VersionRecord record, Key key, Requests.Read<Optional<T>> read)
      throws IOException {
    return findings.attempt(key, read, problem -> findings.addContent(key, problem, record.id()));
  }

  private void compare(VersionRecord record, Manifest manifest, Set<Key> inCatalog) {
    Key catalog = record.catalog().key();
    Key key = record.manifest().orElseThrow().key();
    Consumer<String> report =
        problem -> findings.addContent(key, "disagrees with its catalog: " + problem, record.id());
    if (!record.catalog().digest().sha256().equals(manifest.hashOf(catalog))) {
      report.accept("it lacks the catalog's own sha256");
    }
    describe(inCatalog.stream().filter(file -> manifest.hashOf(file) == null))
        .ifPresent(keys -> report.accept("it lacks " + keys));
    describe(manifest.keys().stream().filter(f -> !inCatalog.contains(f) && !f.equals(catalog)))
        .ifPresent(keys -> report.accept("it also lists " + keys));
  }

  private static Optional<String> describe(Stream<Key> keys) {
    List<Key> all = keys.sorted().toList();
    String more = all.size() > 1 ? " and " + Text.grouped(all.size() - 1L) + " more" : "";
    return all.stream().findFirst().map(first -> first + more);
  }
}
