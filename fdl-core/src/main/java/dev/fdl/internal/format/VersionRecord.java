package dev.fdl.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.Author;
import dev.fdl.Change;
import dev.fdl.CheckResult;
import dev.fdl.Input;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The content of {@code version.json}. It keeps the members that it does not know. */
public record VersionRecord(
    JsonObject json,
    VersionId id,
    long seq,
    List<VersionId> parents,
    Instant createdAt,
    Author author,
    String message,
    VersionRecord.Part catalog,
    Optional<VersionRecord.Part> manifest)
    implements Version, Json.Backed {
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

  public static VersionRecord parse(byte[] bytes, VersionId folder, String source) {
    JsonObject json = Layout.parseVersioned(bytes, source);
    Header header = json.as(Header.class);
    VersionId id = header.id();
    if (!id.equals(folder)) {
      throw json.malformed("id", "is " + id + ", which is not its folder's name");
    }
    if (header.seq() < 1) {
      throw json.malformed("seq", "is below 1");
    }
    if (header.parents().contains(id)) {
      throw json.malformed("parents", "names the version itself, which is a cycle");
    }
    Instant createdAt = time(json, header.createdAt());
    if (header.message().getBytes(UTF_8).length > MAX_MESSAGE_BYTES) {
      throw json.malformed("message", "is longer than the limit of 64 KB");
    }
    Part catalog =
        hasPythonLayout(json)
            ? part(json, id, "metadata", Layout.PYTHON_CATALOG)
            : part(json, id, "catalog", null);
    Optional<Part> manifest =
        json.has("manifest") ? Optional.of(part(json, id, "manifest", null)) : Optional.empty();
    return new VersionRecord(
        json,
        id,
        header.seq(),
        header.parents(),
        createdAt,
        header.author(),
        header.message(),
        catalog,
        manifest);
  }

  private static Instant time(JsonObject json, String text) {
    try {
      return OffsetDateTime.parse(text).toInstant();
    } catch (DateTimeException e) {
      throw json.malformed("created_at", "is not a time like 2026-12-01T09:00:00Z");
    }
  }

  private static Part part(
      JsonObject json, VersionId id, String member, @Nullable String defaultPath) {
    StoredPart stored = json.get(member, StoredPart.class);
    String path = stored.path().orElse(defaultPath);
    if (path == null) {
      throw json.malformed("path", "is missing");
    }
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

  @Override
  public boolean isRepaired() {
    return json.has("repaired");
  }

  @Override
  public String pin() {
    return Digest.of(toBytes()).sha256();
  }

  /** What it says of its parents' records, and of older ones that those do not cover. */
  public List<Pins.Claim> pins() {
    return Pins.in(json);
  }

  /** Whether a later release of the Python tool wrote it. */
  public boolean isPythonLayout() {
    return hasPythonLayout(json);
  }

  private static boolean hasPythonLayout(JsonObject json) {
    return !json.has("catalog") && json.has("metadata");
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
    for (Map.Entry<String, Object> fact :
        note().meta().map(JsonObject::members).orElse(Map.of()).entrySet()) {
      if (fact.getValue() instanceof String text) {
        meta.put(fact.getKey(), text);
      }
    }
    return meta;
  }

  @Override
  public List<Input> inputs() {
    return note().inputs().orElse(List.of());
  }

  @Override
  public List<CheckResult> checks() {
    return CheckSummary.of(this).results();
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

  /** The catalog, then the manifest if there is one. */
  public List<Part> parts() {
    return Stream.concat(Stream.of(catalog), manifest.stream()).toList();
  }

  /** The Python tool's list of tables, if the record gives its hash. */
  public Optional<Part> pythonTables() {
    return isPythonLayout() && json.has("tables")
        ? Optional.of(part(json, id, "tables", Layout.PYTHON_TABLES))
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
