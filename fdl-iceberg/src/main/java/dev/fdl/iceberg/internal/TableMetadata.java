package dev.fdl.iceberg.internal;

import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import dev.fdl.lake.Field;
import dev.fdl.lake.Table;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/**
 * A table's metadata file. It has one snapshot, since the history is fdl's, and no partitioning but
 * its {@link Bucket}s.
 */
final class TableMetadata {
  private TableMetadata() {}

  static JsonObject of(
      Table table,
      List<Bucket> buckets,
      Place place,
      long snapshot,
      Instant time,
      Piece list,
      List<Piece> manifests) {
    JsonObject stamp =
        JsonObject.of("snapshot-id", snapshot).with("timestamp-ms", time.toEpochMilli());
    return JsonObject.of("format-version", 2)
        .with("table-uuid", table.uuid())
        .with("location", place.tableLocation())
        .with("last-sequence-number", Manifests.FIRST)
        .with("last-updated-ms", time.toEpochMilli())
        .with("last-column-id", Types.all(table.fields()).mapToLong(Field::id).max().orElse(0))
        .with("current-schema-id", 0)
        .with("schemas", List.of(Types.schema(table)))
        .with("default-spec-id", 0)
        .with(
            "partition-specs",
            List.of(JsonObject.of("spec-id", 0).with("fields", Bucket.spec(buckets))))
        .with("last-partition-id", Bucket.BEFORE_FIRST + buckets.size())
        .with("default-sort-order-id", 0)
        .with("sort-orders", List.of(JsonObject.of("order-id", 0).with("fields", List.of())))
        .with("properties", properties(table))
        .with("current-snapshot-id", snapshot)
        .with("refs", Map.of("main", JsonObject.of("snapshot-id", snapshot).with("type", "branch")))
        .with(
            "snapshots",
            List.of(
                stamp
                    .with("sequence-number", Manifests.FIRST)
                    .with("schema-id", 0)
                    .with("manifest-list", place.locate(list.key()))
                    .with("summary", summary(manifests))))
        .with("snapshot-log", List.of(stamp))
        .with("metadata-log", List.of());
  }

  private static JsonObject properties(Table table) {
    return JsonObject.of(
            "schema.name-mapping.default", Json.text(Types.nameMapping(table.fields())))
        // The bounds need not be values, so Spark must not give them for a minimum or a maximum.
        .with("write.metadata.metrics.default", "counts")
        // Otherwise an engine's purge or clean-up would delete the repository's files.
        .with("gc.enabled", "false")
        .with("comment", table.comment());
  }

  private static JsonObject summary(List<Piece> manifests) {
    return JsonObject.of("operation", "overwrite")
        .with("total-data-files", total(manifests, Piece.Kind.DATA_MANIFEST, Piece::files))
        .with("total-records", total(manifests, Piece.Kind.DATA_MANIFEST, Piece::rows))
        .with("total-delete-files", total(manifests, Piece.Kind.DELETE_MANIFEST, Piece::files))
        .with("total-position-deletes", total(manifests, Piece.Kind.DELETE_MANIFEST, Piece::rows))
        .with("total-equality-deletes", "0");
  }

  private static String total(List<Piece> manifests, Piece.Kind kind, ToLongFunction<Piece> count) {
    return Long.toString(
        manifests.stream().filter(manifest -> manifest.is(kind)).mapToLong(count).sum());
  }
}
