package dev.fdl.iceberg.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import dev.fdl.lake.Table;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** Writes Iceberg's Avro files. The same entries always give the same bytes. */
final class Manifests {
  /** The field of a delete file that has the data file's location. */
  static final long FILE_PATH = 2147483546;

  /** The field of a delete file that has a row's position. */
  static final long POSITION = 2147483545;

  /**
   * Every file counts as added by one first snapshot, so that any snapshot can list any manifest.
   */
  static final long FIRST = 1;

  private static final String ENTRY = resource("manifest-entry.avsc");
  private static final Schema MANIFEST = new Schema.Parser().parse(resource("manifest-file.avsc"));
  private static final byte[] BLOCK_MARKER = "fdl-iceberg-sync".getBytes(UTF_8);

  /** A data file, or the delete file of the data file at {@code target}. */
  record Entry(
      String location,
      long bytes,
      long rows,
      Metrics metrics,
      List<Optional<Integer>> buckets,
      Optional<String> target) {}

  private Manifests() {}

  private static String resource(String resource) {
    try (InputStream in = Manifests.class.getResourceAsStream(resource)) {
      return new String(requireNonNull(in).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static byte[] manifest(Table table, List<Bucket> buckets, boolean ofDeletes, List<Entry> entries)
      throws IOException {
    Map<String, String> header =
        Map.of(
            "schema",
            Json.text(Types.schema(table)),
            "schema-id",
            "0",
            "partition-spec",
            Json.text(Bucket.spec(buckets)),
            "partition-spec-id",
            "0",
            "content",
            ofDeletes ? "deletes" : "data");
    List<JsonObject> partition =
        buckets.stream()
            .map(
                one ->
                    JsonObject.of("name", one.name())
                        .with("type", List.of("null", "int"))
                        .with("field-id", one.id()))
            .toList();
    Schema schema =
        new Schema.Parser()
            .parse(ENTRY.replace("\"fields\": []", "\"fields\": " + Json.text(partition)));
    return write(schema, header, entries.stream().map(entry -> entry(schema, entry)).toList());
  }

  private static GenericRecord entry(Schema outer, Entry entry) {
    Schema schema = outer.getField("data_file").schema();
    Map<Long, Long> values = new TreeMap<>(entry.metrics().nulls());
    values.replaceAll((field, nulls) -> entry.rows());
    GenericRecord file =
        row(
            schema,
            entry.target().isPresent() ? 1 : 0,
            entry.location(),
            "PARQUET",
            row(
                schema.getField("partition").schema(),
                entry.buckets().stream().map(number -> number.orElse(null)).toArray()),
            entry.rows(),
            entry.bytes(),
            pairs(schema, "value_counts", values),
            pairs(schema, "null_value_counts", entry.metrics().nulls()),
            pairs(schema, "lower_bounds", entry.metrics().lower()),
            pairs(schema, "upper_bounds", entry.metrics().upper()),
            entry.target().orElse(null));
    int statusExisting = 0;
    return row(outer, statusExisting, FIRST, FIRST, FIRST, file);
  }

  private static List<GenericRecord> pairs(Schema file, String name, Map<Long, ?> byField) {
    Schema pair = file.getField(name).schema().getTypes().get(1).getElementType();
    return byField.entrySet().stream()
        .map(one -> row(pair, Math.toIntExact(one.getKey()), one.getValue()))
        .toList();
  }

  static byte[] list(Place place, List<Bucket> buckets, long snapshot, List<Piece> manifests)
      throws IOException {
    Schema summary = MANIFEST.getField("partitions").schema().getTypes().get(1).getElementType();
    // Any manifest may have any bucket.
    List<GenericRecord> ranges =
        buckets.stream()
            .map(
                one ->
                    row(
                        summary,
                        true,
                        false,
                        ByteBuffer.allocate(4),
                        Metrics.little(4).putInt(0, one.count() - 1)))
            .toList();
    List<GenericRecord> rows =
        manifests.stream()
            .map(
                one ->
                    row(
                        MANIFEST,
                        place.locate(one.key()),
                        one.bytes(),
                        0,
                        one.is(Piece.Kind.DELETE_MANIFEST) ? 1 : 0,
                        FIRST,
                        FIRST,
                        snapshot,
                        0,
                        Math.toIntExact(one.files()),
                        0,
                        0L,
                        one.rows(),
                        0L,
                        ranges))
            .toList();
    return write(
        MANIFEST,
        Map.of("snapshot-id", Long.toString(snapshot), "sequence-number", Long.toString(FIRST)),
        rows);
  }

  /** The values are in the order of the schema's fields. */
  private static GenericRecord row(Schema schema, @Nullable Object... values) {
    GenericRecord row = new GenericData.Record(schema);
    for (int i = 0; i < values.length; i++) {
      row.put(i, values[i]);
    }
    return row;
  }

  private static byte[] write(Schema schema, Map<String, String> header, List<GenericRecord> rows)
      throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataFileWriter<GenericRecord> file =
        new DataFileWriter<>(new GenericDatumWriter<GenericRecord>(schema))) {
      new TreeMap<>(header).forEach(file::setMeta);
      file.setMeta("format-version", "2")
          .setCodec(CodecFactory.deflateCodec(6))
          .create(schema, bytes, BLOCK_MARKER);
      for (GenericRecord row : rows) {
        file.append(row);
      }
    }
    return bytes.toByteArray();
  }
}
