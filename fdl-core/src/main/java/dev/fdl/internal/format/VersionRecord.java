package dev.fdl.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.Author;
import dev.fdl.Change;
import dev.fdl.Size;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.json.ChangeJson;
import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import dev.fdl.store.Key;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The content of {@code version.json}. It keeps the members that it does not know. */
public final class VersionRecord implements Version, Json.Backed {
  public static final int MAX_MESSAGE_BYTES = 64 << 10;

  /** A file in the version's folder. */
  public record Part(Key key, Digest digest) {}

  /** The members that every record must have right. */
  private record Header(
      VersionId id,
      long seq,
      List<VersionId> parents,
      String createdAt,
      Author author,
      String message) {}

  private record StoredPart(Optional<String> path, long bytes, String sha256) {}

  /** Other writers may leave these out, or give them another form. */
  private record Summary(Optional<Size> size, Optional<DuckLake> ducklake) {}

  private record DuckLake(Optional<Long> snapshotId, Optional<Boolean> portableSql) {}

  private final JsonObject json;
  private final Header header;
  private final VersionId id;
  private final Instant createdAt;
  private final Part catalog;
  private final Optional<Part> manifest;

  private VersionRecord(JsonObject json, VersionId folder) {
    this.json = json;
    header = json.as(Header.class);
    id = header.id();
    if (!id.equals(folder)) {
      throw json.malformed("id", "is " + id + ", which is not its folder's name");
    }
    if (header.seq() < 1) {
      throw json.malformed("seq", "is below 1");
    }
    if (header.parents().contains(id)) {
      throw json.malformed("parents", "names the version itself, which is a cycle");
    }
    createdAt = time(header.createdAt());
    if (header.message().getBytes(UTF_8).length > MAX_MESSAGE_BYTES) {
      throw json.malformed("message", "is longer than the limit of 64 KB");
    }
    catalog =
        isPythonLayout()
            ? part("metadata", Optional.of(Layout.PYTHON_CATALOG))
            : part("catalog", Optional.empty());
    manifest =
        json.has("manifest") ? Optional.of(part("manifest", Optional.empty())) : Optional.empty();
  }

  public static VersionRecord parse(byte[] bytes, VersionId folder, String source) {
    return new VersionRecord(Layout.parseVersioned(bytes, source), folder);
  }

  private Instant time(String text) {
    try {
      return OffsetDateTime.parse(text).toInstant();
    } catch (DateTimeException e) {
      throw json.malformed("created_at", "is not a time like 2026-12-01T09:00:00Z");
    }
  }

  private Part part(String member, Optional<String> defaultPath) {
    StoredPart stored = json.get(member, StoredPart.class);
    String path =
        stored.path().or(() -> defaultPath).orElseThrow(() -> json.malformed("path", "is missing"));
    if (!Key.isValid(path) || path.contains(":")) {
      throw json.malformed("path", "leaves the version's folder");
    }
    if (path.equals(Layout.RECORD) || path.equals(Layout.EXPIRED)) {
      throw json.malformed("path", "names one of fdl's own files");
    }
    if (!Digest.isSha256(stored.sha256())) {
      throw json.malformed("sha256", "is not 64 hexadecimal digits");
    }
    if (stored.bytes() < 0) {
      throw json.malformed("bytes", "is negative");
    }
    return new Part(Layout.inVersion(id, path), new Digest(stored.bytes(), stored.sha256()));
  }

  /**
   * Whether a repair wrote it in place of a damaged one. Its parents may be a guess, and its number
   * off.
   */
  public boolean isRepaired() {
    return json.has("repaired");
  }

  /** Whether a later release of the Python tool wrote it. */
  public boolean isPythonLayout() {
    return !json.has("catalog") && json.has("metadata");
  }

  @Override
  public VersionId id() {
    return id;
  }

  @Override
  public long seq() {
    return header.seq();
  }

  @Override
  public List<VersionId> parents() {
    return header.parents();
  }

  @Override
  public Instant createdAt() {
    return createdAt;
  }

  @Override
  public Author author() {
    return header.author();
  }

  @Override
  public String message() {
    return header.message();
  }

  @Override
  public List<Change> changes() {
    return ChangeJson.read(json);
  }

  @Override
  public Optional<Size> size() {
    return json.asLenient(Summary.class).size();
  }

  @Override
  public Map<String, String> meta() {
    Map<String, String> meta = new LinkedHashMap<>();
    note()
        .meta()
        .ifPresent(
            facts ->
                facts
                    .members()
                    .forEach(
                        (key, value) -> {
                          if (value instanceof String text) {
                            meta.put(key, text);
                          }
                        }));
    return meta;
  }

  public CommitNote note() {
    return json.asLenient(CommitNote.class);
  }

  @Override
  public Optional<VersionId> pickedFrom() {
    return provenance().pickedFrom();
  }

  @Override
  public Optional<VersionId> undoes() {
    return provenance().undoes();
  }

  public Provenance provenance() {
    return Provenance.of(json);
  }

  public Part catalog() {
    return catalog;
  }

  public Optional<Part> manifest() {
    return manifest;
  }

  /** The Python tool's list of tables, if the record gives its hash. */
  public Optional<Part> pythonTables() {
    return isPythonLayout() && json.has("tables")
        ? Optional.of(part("tables", Optional.of(Layout.PYTHON_TABLES)))
        : Optional.empty();
  }

  /**
   * Whether the record says that the version works under any database name. The {@code any_name} of
   * older records is wrong for some views.
   */
  public boolean takesAnyName() {
    return json.asLenient(Summary.class).ducklake().flatMap(DuckLake::portableSql).orElse(false);
  }

  /** The id of the catalog's last DuckLake snapshot, if the record gives it. */
  public OptionalLong snapshotId() {
    Optional<Long> snapshot =
        json.asLenient(Summary.class).ducklake().flatMap(DuckLake::snapshotId);
    return snapshot.isPresent() ? OptionalLong.of(snapshot.get()) : OptionalLong.empty();
  }

  @Override
  public JsonObject json() {
    return json;
  }

  @Override
  public String toJson() {
    return Json.text(json.members());
  }

  public byte[] toBytes() {
    return Json.bytes(json.members());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof VersionRecord record && id.equals(record.id);
  }

  @Override
  public int hashCode() {
    return id.hashCode();
  }

  @Override
  public String toString() {
    return label();
  }
}
