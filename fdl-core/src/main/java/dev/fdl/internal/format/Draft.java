package dev.fdl.internal.format;

import dev.fdl.Author;
import dev.fdl.VersionId;
import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a new version's record will say, apart from its id and its files.
 *
 * @param details further members, such as {@code ducklake}. They cannot replace the standard ones
 */
public record Draft(
    List<VersionRecord> parents,
    Instant createdAt,
    Author author,
    String message,
    JsonObject details) {
  /** The release in pom.xml. A jar that embeds fdl may have no manifest to tell it. */
  private static final String WRITER = "fdl 0.2.0";

  private record Header(
      String fdl,
      String writtenBy,
      VersionId id,
      long seq,
      List<VersionId> parents,
      Instant createdAt,
      Author author,
      String message,
      Part catalog,
      Part manifest) {}

  private record Part(String path, Optional<String> storage, long bytes, String sha256) {}

  /** A draft that says what a record does, on other parents. */
  public static Draft copyOf(VersionRecord record, List<VersionRecord> parents) {
    return new Draft(parents, record.createdAt(), record.author(), record.message(), record.json());
  }

  public Draft noting(Record members) {
    return new Draft(parents, createdAt, author, message, details.with(members));
  }

  public VersionRecord toRecord(VersionId id, Digest catalog, Digest manifest) {
    Header header =
        new Header(
            Layout.FORMAT,
            WRITER,
            id,
            parents.isEmpty() ? 1 : parents.get(0).seq() + 1,
            parents.stream().map(VersionRecord::id).toList(),
            createdAt.truncatedTo(ChronoUnit.MILLIS),
            author,
            message,
            new Part(
                Layout.CATALOG, Optional.of("duckdb-v1.5.0"), catalog.bytes(), catalog.sha256()),
            new Part(Layout.MANIFEST, Optional.empty(), manifest.bytes(), manifest.sha256()));
    Map<String, Object> json = new LinkedHashMap<>(JsonObject.of(header).members());
    details.members().forEach(json::putIfAbsent);
    // Reading it back proves that nothing is published which a reader would refuse.
    return VersionRecord.parse(Json.bytes(json), id, "The new version's record");
  }
}
