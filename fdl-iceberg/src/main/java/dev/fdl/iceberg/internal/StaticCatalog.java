package dev.fdl.iceberg.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import dev.fdl.FdlException;
import dev.fdl.VersionId;
import dev.fdl.common.exports.ExportedFile;
import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.threads.Parallel;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One ref's catalog, as files that any web server can give. They belong to the version that they
 * show.
 */
public final class StaticCatalog {
  private final Store store;
  private final String folder;

  public StaticCatalog(Store store, String name) {
    this.store = store;
    this.folder = ExportedFile.FOLDER + name + "/v1/";
  }

  private Key config() {
    return new Key(folder + "config");
  }

  private Key listOf(VersionId version) {
    return new Key(ExportedFile.listsOf(version) + "catalog-" + Piece.recipe(folder) + ".txt");
  }

  /** The version that it shows, if it has been written. */
  public Optional<VersionId> version() throws IOException {
    return stated(RestAnswers.VERSION, VersionId.class);
  }

  /** The web address that it was written for, if any. */
  public Optional<String> base() throws IOException {
    return stated(RestAnswers.BASE, String.class);
  }

  private <T> Optional<T> stated(String name, Class<T> type) throws IOException {
    try {
      return store
          .read(config(), Json.MAX_BYTES)
          .map(
              file ->
                  Json.parse(file.bytes(), config().path())
                      .get("defaults", JsonObject.class)
                      .get(name, type));
    } catch (FdlException absentOrDamaged) {
      return Optional.empty();
    }
  }

  /**
   * Returns the keys that it has now.
   *
   * @param present the keys that are in the store, among others
   */
  public Set<Key> write(
      VersionId version,
      JsonObject config,
      Map<String, JsonObject> listings,
      Map<String, JsonObject> tables,
      Set<Key> present)
      throws IOException {
    Map<Key, byte[]> files = new LinkedHashMap<>();
    tables.forEach((path, answer) -> files.put(new Key(folder + path), inert(answer)));
    // On a disk, a listing's path is also a folder. Web servers then give its index.
    String index = store.folder().isPresent() ? "/index.html" : "";
    listings.forEach((path, answer) -> files.put(new Key(folder + path + index), inert(answer)));

    Optional<Key> oldList = version().map(this::listOf);
    Set<Key> stale =
        present.stream()
            .filter(key -> key.path().startsWith(folder + "namespaces"))
            .collect(toCollection(HashSet::new));
    if (oldList.isPresent()) {
      // MinIO does not list what lies below another key.
      ExportedFile.read(store, oldList.get()).stream()
          .map(ExportedFile::key)
          .filter(key -> key.path().startsWith(folder + "namespaces"))
          .forEach(stale::add);
    }
    stale.removeAll(files.keySet());

    List<ExportedFile> listed =
        new ArrayList<>(List.of(new ExportedFile(config(), Json.bytes(config).length, "")));
    files.forEach((key, bytes) -> listed.add(new ExportedFile(key, bytes.length, "")));
    Writes.replace(store, listOf(version), Body.of(ExportedFile.list(listed)));
    Parallel.forEach(
        files.entrySet(),
        store.concurrency(),
        file -> Writes.replace(store, file.getKey(), Body.of(file.getValue())));
    Writes.delete(store, stale);
    Writes.replace(store, config(), Body.of(Json.bytes(config)));
    Writes.delete(store, oldList.filter(old -> !old.equals(listOf(version))).stream().toList());
    return Stream.concat(listed.stream().map(ExportedFile::key), Stream.of(listOf(version)))
        .collect(toSet());
  }

  /**
   * A static host does not say that these are JSON. A browser takes an index for a page, so no name
   * may make a tag, and pyiceberg takes text for Latin-1, so all is ASCII.
   */
  private static byte[] inert(JsonObject answer) {
    return Json.text(answer)
        .chars()
        .mapToObj(
            unit ->
                unit == '<' || unit > 127 ? "\\u%04x".formatted(unit) : Character.toString(unit))
        .collect(joining())
        .getBytes(UTF_8);
  }
}
