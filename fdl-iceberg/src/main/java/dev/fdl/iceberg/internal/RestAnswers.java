package dev.fdl.iceberg.internal;

import dev.fdl.VersionId;
import dev.fdl.common.exports.ExportedFile;
import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import dev.fdl.lake.Table;
import dev.fdl.store.Key;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The answers of Iceberg's REST protocol. The server and the static files give the same.
 *
 * @param settings how readers reach the files, if their own settings will not do
 */
public record RestAnswers(Place place, Map<String, String> settings) {
  /** The member of the configuration's defaults that names the version. */
  static final String VERSION = "fdl.version";

  /** The member that has the repository's web address, if the catalog was made for one. */
  static final String BASE = "fdl.base";

  private static final List<String> ENDPOINTS =
      Stream.of("", "/{namespace}", "/{namespace}/tables", "/{namespace}/tables/{table}")
          .map(path -> "GET /v1/{prefix}/namespaces" + path)
          .toList();

  /** Readers refuse to go without keys, though a web server ignores them. */
  public static RestAnswers onWeb(String base, Optional<String> fileToken) {
    Map<String, String> settings =
        new TreeMap<>(
            Map.of(
                "s3.endpoint",
                base,
                "s3.path-style-access",
                "true",
                "s3.access-key-id",
                "fdl",
                "s3.secret-access-key",
                "fdl",
                "s3.region",
                "us-east-1",
                "client.region",
                "us-east-1"));
    fileToken.ifPresent(token -> settings.put("s3.session-token", token));
    return new RestAnswers(Place.WEB, settings);
  }

  public JsonObject config(VersionId version) {
    return JsonObject.of(
            "defaults",
            JsonObject.of(VERSION, version)
                .with(BASE, Optional.ofNullable(settings.get("s3.endpoint"))))
        .with("overrides", Map.of())
        .with("endpoints", ENDPOINTS);
  }

  /** The answers that list things, by their paths below {@code v1/}. */
  public Map<String, JsonObject> listings(List<String> schemas, Collection<Table> tables) {
    Map<String, JsonObject> answers = new LinkedHashMap<>();
    answers.put("namespaces", namespaces(schemas));
    for (String schema : schemas) {
      answers.put(
          "namespaces/" + schema,
          JsonObject.of("namespace", List.of(schema)).with("properties", Map.of()));
      answers.put(
          "namespaces/" + schema + "/tables",
          JsonObject.of(
              "identifiers",
              tables.stream()
                  .filter(table -> table.schema().equals(schema))
                  .map(
                      table ->
                          JsonObject.of("namespace", List.of(schema)).with("name", table.name()))
                  .toList()));
    }
    return answers;
  }

  public static JsonObject namespaces(List<String> schemas) {
    return JsonObject.of("namespaces", schemas.stream().map(List::of).toList());
  }

  public static String pathOf(Table table) {
    return "namespaces/" + table.schema() + "/tables/" + table.name();
  }

  public JsonObject table(Key key, byte[] metadata, String dataDir) {
    JsonObject answer =
        JsonObject.of("metadata-location", place.locate(key))
            .with("metadata", Json.parse(metadata, key.path()))
            .with("config", settings);
    // Without these, DuckDB would use the settings only below the table's location.
    return settings.isEmpty()
        ? answer
        : answer.with(
            "storage-credentials",
            Stream.of(ExportedFile.FOLDER, dataDir)
                .map(
                    folder ->
                        JsonObject.of("prefix", place.root() + folder).with("config", settings))
                .toList());
  }

  public static JsonObject error(int status, String type, String message) {
    return JsonObject.of(
        "error", JsonObject.of("message", message).with("type", type).with("code", status));
  }
}
