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
import java.nio.file.NoSuchFileException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;

/** One try at writing a version's tables and their catalog into its repository. */
public final class StoredExport {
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
    Key list = listOf(version.id());
    Contents contents;
    try (LakeView view = repo.read(version)) {
      // With a list, the version's expiry also deletes what an export that is cut short leaves.
      if (store.stat(list).isEmpty()) {
        Writes.replace(store, list, Body.of(new byte[0]));
      }
      look();
      contents = Contents.of(view);
      leftOut.putAll(contents.leftOut());
      try (TableExporter exporter =
          new TableExporter(repo, version, view, answers.place(), shelf(), progress)) {
        for (Table table : contents.tables()) {
          try {
            tables.put(table, exporter.export(table));
          } catch (LeftOut e) {
            leftOut.put(Contents.nameOf(table), e.reason());
          }
        }
      }
    }
    List<Piece> pieces =
        tables.values().stream().flatMap(table -> table.pieces().stream()).distinct().toList();
    Writes.replace(
        store, list, Body.of(ExportedFile.list(pieces.stream().map(Piece::listed).toList())));
    // A sweep that starts now sees the list. One that came earlier may have taken a piece.
    look();
    if (!pieces.stream().allMatch(this::isThere)) {
      return false;
    }
    Set<Key> written =
        catalog.write(
            version.id(),
            answers.config(version.id()),
            answers.listings(contents.schemas(), tables.keySet()),
            loads(),
            present.keySet());
    // A sweep marks a version before it looks for lists. So it has seen these, or its mark is seen
    // here.
    if (repo.hosting().isExpired(version)) {
      Writes.delete(store, written);
      throw new ExpiredException(
          "Version "
              + version.label()
              + " expired while it was being exported. The next prune deletes what was written");
    }
    return true;
  }

  private Map<String, JsonObject> loads() throws IOException {
    Map<String, JsonObject> loads = new ConcurrentSkipListMap<>();
    Parallel.forEach(
        tables.entrySet(),
        store.concurrency(),
        table -> {
          Key key = table.getValue().metadata();
          byte[] metadata =
              store
                  .read(key, Json.MAX_BYTES)
                  .orElseThrow(() -> new NoSuchFileException(store.location() + key))
                  .bytes();
          loads.put(
              RestAnswers.pathOf(table.getKey()),
              answers.table(key, metadata, repo.hosting().dataDir()));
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
