package dev.fdl.iceberg.internal;

import dev.fdl.ExpiredException;
import dev.fdl.Progress;
import dev.fdl.Repo;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.exports.ExportedFile;
import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.threads.Parallel;
import dev.fdl.lake.LakeView;
import dev.fdl.lake.Table;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.locks.LockSupport;

/** One try at writing a version's tables and their catalog into its repository. */
public final class StoredExport {
  private static final Duration PAUSE = Duration.ofMillis(250);
  private static final int MOST_LOOKS = 240;

  private final Store store;
  private final Repo repo;
  private final Version version;
  private final RestAnswers answers;
  private final StaticCatalog catalog;
  private final Map<Key, Long> present = new HashMap<>();
  private final Map<Table, ExportedTable> tables = new LinkedHashMap<>();
  private final Map<String, String> leftOut = new LinkedHashMap<>();

  /** {@code name} is the last part of the catalog's address. */
  public StoredExport(Store store, Repo repo, Version version, String name, RestAnswers answers) {
    this.store = store;
    this.repo = repo;
    this.version = version;
    this.answers = answers;
    this.catalog = new StaticCatalog(store, name);
  }

  public Map<Table, ExportedTable> tables() {
    return tables;
  }

  public Map<String, String> leftOut() {
    return leftOut;
  }

  /** Returns false if a sweep took a file meanwhile, so that it must be done again. */
  public boolean run(Progress progress) throws IOException, SQLException {
    // With a list, the version's expiry also deletes what an export that is cut short leaves.
    requireList();
    Contents contents;
    try {
      contents = writeTables(progress);
    } finally {
      requireList();
    }
    List<Piece> pieces =
        tables.values().stream().flatMap(table -> table.pieces().stream()).distinct().toList();
    Writes.replace(
        store,
        listOf(version.id()),
        Body.of(ExportedFile.list(pieces.stream().map(Piece::listed).toList())));
    Map<String, JsonObject> loads = loads();
    if (loads.size() < tables.size()) {
      return false;
    }
    Set<Key> written =
        catalog.write(
            version.id(),
            answers.config(version.id()),
            answers.listings(contents.schemas(), tables.keySet()),
            loads,
            present.keySet());

    // A sweep that is sealed from now on sees the lists. One that came earlier may take any of
    // these files.
    awaitSweep(progress);
    if (repo.hosting().isExpired(version)) {
      Writes.delete(store, written);
      throw new ExpiredException(
          "Version "
              + version.label()
              + " expired while it was being exported. The next prune deletes what was written");
    }
    look();
    for (Key key : written) {
      if (!present.containsKey(key) && store.stat(key).isEmpty()) {
        return false;
      }
    }
    return pieces.stream().allMatch(this::isThere);
  }

  private void requireList() throws IOException {
    if (store.stat(listOf(version.id())).isEmpty()) {
      Writes.replace(store, listOf(version.id()), Body.of(new byte[0]));
    }
  }

  private Contents writeTables(Progress progress) throws IOException, SQLException {
    look();
    try (LakeView view = repo.read(version);
        TableExporter exporter =
            new TableExporter(repo, version, view, answers.place(), shelf(), progress)) {
      Contents contents = Contents.of(view);
      leftOut.putAll(contents.leftOut());
      for (Table table : contents.tables()) {
        try {
          tables.put(table, exporter.export(table));
        } catch (LeftOut e) {
          leftOut.put(Contents.nameOf(table), e.reason());
        }
      }
      return contents;
    }
  }

  /** A sweep deletes exported files first, so there is no need to see a long one out. */
  private void awaitSweep(Progress progress) {
    for (int looks = 0; looks < MOST_LOOKS && repo.hosting().isBeingSwept(); looks++) {
      progress.update("Waiting for a prune", looks, MOST_LOOKS);
      LockSupport.parkNanos(PAUSE.toNanos());
    }
  }

  /** The answer for each table whose metadata is still there. */
  private Map<String, JsonObject> loads() throws IOException {
    Map<String, JsonObject> loads = new ConcurrentSkipListMap<>();
    Parallel.forEach(
        tables.entrySet(),
        store.concurrency(),
        table -> {
          Key key = table.getValue().metadata();
          store
              .read(key, Json.MAX_BYTES)
              .ifPresent(
                  file ->
                      loads.put(
                          RestAnswers.pathOf(table.getKey()),
                          answers.table(key, file.bytes(), repo.hosting().dataDir())));
        });
    return loads;
  }

  private Key listOf(VersionId id) {
    return new Key(
        ExportedFile.listsOf(id) + "tables-" + Piece.recipe(answers.place().root()) + ".txt");
  }

  private void look() throws IOException {
    present.clear();
    store.list(ExportedFile.FOLDER, file -> present.put(file.key(), file.size()));
  }

  private boolean isThere(Piece piece) {
    return Long.valueOf(piece.bytes()).equals(present.get(piece.key()));
  }

  /** It has the pieces of the versions that are likely to share files with this one. */
  private Shelf shelf() throws IOException {
    Shelf shelf =
        new Shelf(
            (key, body) -> {
              if (!Long.valueOf(body.size()).equals(present.put(key, body.size()))) {
                Writes.replace(store, key, body);
              }
            });
    Set<VersionId> earlier = new LinkedHashSet<>(List.of(version.id()));
    earlier.addAll(version.parents());
    catalog.version().ifPresent(earlier::add);
    new StaticCatalog(store, repo.defaultBranch()).version().ifPresent(earlier::add);
    for (VersionId id : earlier) {
      shelf.remember(
          ExportedFile.read(store, listOf(id)).stream()
              .flatMap(file -> Piece.of(file).stream())
              .toList(),
          this::isThere);
    }
    return shelf;
  }
}
