package dev.fdl.iceberg.internal;

import dev.fdl.common.json.JsonObject;
import dev.fdl.common.text.Text;
import dev.fdl.lake.DataFile;
import dev.fdl.lake.LakeView;
import dev.fdl.lake.PartitionKey;
import dev.fdl.lake.Table;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A partition key that Iceberg is told of. Bounds do the job of all others, but cannot rule out a
 * bucket.
 */
record Bucket(PartitionKey key, int count, int id, String name) {
  /** Iceberg numbers partition fields from the next number. */
  static final int BEFORE_FIRST = 999;

  private static final Pattern TRANSFORM = Pattern.compile("bucket\\(([1-9]\\d{0,8})\\)");

  /** The types that DuckLake and Iceberg hash alike. */
  private static final Set<String> TYPES =
      Set.of("int8", "int16", "int32", "int64", "varchar", "date", "timestamp", "timestamptz");

  /** Only a version with true statistics has made sure that each file is in a bucket. */
  static List<Bucket> of(Table table, LakeView view) {
    Map<Long, Bucket> buckets = new LinkedHashMap<>();
    for (PartitionKey key :
        view.hasTrueStatistics() ? table.partitioning() : List.<PartitionKey>of()) {
      Matcher count = TRANSFORM.matcher(key.transform());
      int id = BEFORE_FIRST + 1 + buckets.size();
      String name = "fdl_bucket_" + id;
      if (count.matches()
          && table.fields().stream().noneMatch(field -> field.name().equalsIgnoreCase(name))
          && table.fields().stream()
              .anyMatch(
                  field ->
                      field.id() == key.field()
                          && TYPES.contains(field.type().duckLake())
                          && field.formerTypes().isEmpty())) {
        buckets.putIfAbsent(
            key.field(), new Bucket(key, Integer.parseInt(count.group(1)), id, name));
      }
    }
    return List.copyOf(buckets.values());
  }

  static List<JsonObject> spec(List<Bucket> buckets) {
    return buckets.stream()
        .map(
            one ->
                JsonObject.of("name", one.name)
                    .with("transform", "bucket[" + one.count + "]")
                    .with("source-id", one.key.field())
                    .with("field-id", one.id))
        .toList();
  }

  /** Empty for the file of the nulls. */
  Optional<Integer> numberOf(DataFile file) {
    return file.partition().stream()
        .filter(part -> part.key().equals(key))
        .findFirst()
        .orElseThrow(() -> new LeftOut(Text.quote(file.key().path()) + " is in no bucket"))
        .value()
        .map(Integer::valueOf);
  }
}
