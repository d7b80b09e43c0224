package dev.fdl.spark.internal.lake;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.fdl.lake.DataFile;
import dev.fdl.lake.DataFile.PartitionValue;
import dev.fdl.lake.DataFile.Statistics;
import dev.fdl.lake.Field;
import dev.fdl.lake.Table;
import dev.fdl.spark.internal.Buckets;
import dev.fdl.spark.internal.Condition;
import dev.fdl.spark.internal.Kind;
import dev.fdl.spark.internal.LakeColumn;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Rules out files of one batch by their statistics and partition values. */
final class FileFilter {
  private static final Statistics NO_STATISTICS =
      new Statistics(Optional.empty(), Optional.empty(), OptionalLong.empty(), Optional.empty());

  /** The types whose bucket hash is known here. Files keep that of the type their column had. */
  private static final Set<String> HASHED_TYPES =
      Set.of("int8", "int16", "int32", "int64", "varchar");

  private static final Pattern NANOSECONDS = Pattern.compile("\\.\\d{7}");

  /** By column id, the value of each text that is a bound. */
  private final Map<Long, Map<String, Object>> parsed = new HashMap<>();

  private final Set<Long> hashedColumns;

  FileFilter(Table table, Collection<LakeColumn> columns, List<DataFile> files) {
    for (LakeColumn column : columns) {
      Set<String> texts = new HashSet<>();
      for (DataFile file : files) {
        boundText(file, column, Statistics::min).ifPresent(texts::add);
        boundText(file, column, Statistics::max).ifPresent(texts::add);
      }
      parsed.put(column.id(), Literals.parseBounds(column.type(), texts));
    }
    hashedColumns =
        table.fields().stream()
            .flatMap(Field::flatten)
            .filter(field -> HASHED_TYPES.contains(field.type().duckLake()))
            .filter(field -> HASHED_TYPES.containsAll(field.formerTypes()))
            .map(Field::id)
            .collect(toSet());
  }

  boolean mayMatch(DataFile file, Map<Long, @Nullable Object> pathValues, Condition condition) {
    if (condition instanceof Condition.All all) {
      return all.parts().stream().allMatch(part -> mayMatch(file, pathValues, part));
    }
    if (condition instanceof Condition.Any any) {
      return any.parts().stream().anyMatch(part -> mayMatch(file, pathValues, part));
    }
    if (condition instanceof Condition.IsNull test) {
      Bounds known = bounds(file, pathValues, test.column());
      return test.wanted() ? known.mayHaveNulls() : known.mayHaveValues();
    }
    Condition.Compare test = (Condition.Compare) condition;
    return bounds(file, pathValues, test.column()).mayMatch(test)
        && (test.operator() != Condition.Operator.EQUAL
            || !hashedColumns.contains(test.column().id())
            || partitions(file, test.column())
                .allMatch(partition -> mayHold(partition, test.value())));
  }

  private Bounds bounds(DataFile file, Map<Long, @Nullable Object> pathValues, LakeColumn column) {
    if (pathValues.containsKey(column.id())) {
      return Bounds.exactly(pathValues.get(column.id()));
    }
    Statistics known = file.statistics().getOrDefault(column.id(), NO_STATISTICS);
    Map<String, Object> values = requireNonNull(parsed.get(column.id()));
    Object min = boundText(file, column, Statistics::min).map(values::get).orElse(null);
    Object max = boundText(file, column, Statistics::max).map(values::get).orElse(null);
    if (column.kind() == Kind.FLOATING) {
      // The text may be a float's, of a column since widened: 0.1 then means 0.100000001.
      min = min instanceof Double low && !low.isNaN() ? (Object) below(low) : null;
      max =
          max instanceof Double high && !known.hasNan().orElse(true)
              ? (Object) (-below(-high))
              : null;
    } else if (column.kind() == Kind.TIMESTAMP
        && Stream.of(
                boundText(file, column, Statistics::min), boundText(file, column, Statistics::max))
            .flatMap(Optional::stream)
            .anyMatch(NANOSECONDS.asPredicate())) {
      // Parsing has dropped the nanoseconds.
      min = min instanceof Long low && low > -Long.MAX_VALUE ? (Object) (low - 1) : null;
      max = max instanceof Long high && high < Long.MAX_VALUE ? (Object) (high + 1) : null;
    } else if (column.kind() == Kind.TIMESTAMP && file.names().isPresent()) {
      // An added file may hold nanoseconds, which round otherwise as text than as numbers.
      max = max instanceof Long high && high < Long.MAX_VALUE ? (Object) (high + 1) : null;
    }
    // A null struct may not count among its fields' nulls.
    boolean nested = !column.path().equals(column.name());
    long nulls = known.nulls().orElse(-1);
    return new Bounds(
        min, max, nested || nulls != 0, nulls != file.storedRows() || known.min().isPresent());
  }

  /** Long texts have no statistics, but a partition's value is a bound too. */
  private static Optional<String> boundText(
      DataFile file, LakeColumn column, Function<Statistics, Optional<String>> end) {
    return end.apply(file.statistics().getOrDefault(column.id(), NO_STATISTICS))
        .or(
            () ->
                partitions(file, column)
                    .filter(partition -> partition.key().transform().equals("identity"))
                    .findFirst()
                    .flatMap(PartitionValue::value));
  }

  /** Nothing checks the partition values of an added file, so those are left out. */
  private static Stream<PartitionValue> partitions(DataFile file, LakeColumn column) {
    return file.partition().stream()
        .filter(partition -> file.names().isEmpty() && partition.key().field() == column.id());
  }

  /** False only if the partition is a bucket, and the value belongs in another. */
  private static boolean mayHold(PartitionValue partition, Object value) {
    int buckets = Buckets.countOf(partition.key().transform());
    int bucket = NumberUtils.toInt(partition.value().orElse(""), -1);
    return bucket < 0
        || buckets == 0
        || bucket
            == Buckets.of(
                value instanceof UTF8String text ? text.getBytes() : Buckets.bytesOf((Long) value),
                buckets);
  }

  private static double below(double value) {
    return Math.nextDown((float) value);
  }
}
