package dev.fdl.spark.internal.write;

import dev.fdl.common.text.Text;
import dev.fdl.lake.LakeType;
import dev.fdl.spark.internal.Buckets;
import dev.fdl.spark.internal.ColumnType;
import dev.fdl.spark.internal.Kind;
import dev.fdl.spark.internal.LakeColumn;
import dev.fdl.spark.internal.QueryFailure;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.parquet.io.api.Binary;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.functions.BoundFunction;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * One of a table's partition keys. Spark calls it as a function too, to bring each partition's rows
 * together. Times with a zone are partitioned in UTC.
 */
public final class Partitioner implements UnboundFunction, ScalarFunction<Integer> {
  private static final long serialVersionUID = 1L;
  private static final Pattern NAME = Pattern.compile("fdl (\\S+) of (.+)");
  private static final Map<String, ChronoField> PARTS =
      Map.of(
          "year",
          ChronoField.YEAR,
          "month",
          ChronoField.MONTH_OF_YEAR,
          "day",
          ChronoField.DAY_OF_MONTH,
          "hour",
          ChronoField.HOUR_OF_DAY);

  private final String transform;
  private final LakeColumn column;
  private final int buckets;
  private transient @Nullable Leaf leaf;

  public Partitioner(String transform, LakeColumn column) {
    this.transform = transform;
    this.column = column;
    this.buckets = Buckets.countOf(transform);
    boolean isTime = column.kind() == Kind.DATE || column.kind() == Kind.TIMESTAMP;
    if (!column.children().isEmpty()
        || !(isIdentity() || buckets > 0 || (isTime && PARTS.containsKey(transform)))) {
      throw new QueryFailure(
          "Spark cannot partition by %s of column %s (%s)"
              .formatted(transform, Text.quote(column.path()), column.type().name()),
          "Partition by a plain column, by its bucket, or by the years, months, days or hours of a time.");
    }
  }

  /** The one with this {@link #name}. */
  public static Optional<UnboundFunction> named(String name) {
    Matcher parts = NAME.matcher(name);
    return parts.matches()
        ? Optional.of(
            new Partitioner(
                parts.group(1),
                new LakeColumn(
                    0,
                    "key",
                    "key",
                    0,
                    ColumnType.of(LakeType.of(parts.group(2), List.of())),
                    null,
                    "",
                    List.of())))
        : Optional.empty();
  }

  public LakeColumn column() {
    return column;
  }

  public boolean isIdentity() {
    return transform.equals("identity");
  }

  /** Its column's name in Spark's SQL. */
  private String reference() {
    return "`" + column.name().replace("`", "``") + "`";
  }

  /** The key as Spark lists it for a table. */
  public Transform describe() {
    return isIdentity()
        ? Expressions.identity(reference())
        : buckets > 0
            ? Expressions.bucket(buckets, reference())
            : Expressions.apply(transform, Expressions.column(reference()));
  }

  /** What Spark should cluster and sort the rows by. */
  public Expression expression() {
    NamedReference reference = Expressions.column(reference());
    return isIdentity() ? reference : Expressions.apply(name(), reference);
  }

  @Nullable Object valueIn(InternalRow row) {
    if (row.isNullAt(column.position())) {
      return null;
    }
    Object stored = leaf().stored(row, column.position());
    if (isIdentity()) {
      return stored;
    }
    return buckets > 0
        ? (Object) Buckets.of(leaf().hashed(stored), buckets)
        : leaf()
            .time(stored)
            .map(time -> time.atOffset(ZoneOffset.UTC).get(PARTS.get(transform)))
            .orElse(null);
  }

  @Nullable String text(@Nullable Object value) {
    // DuckDB could read such a partition, but neither update it nor add to it.
    if (value instanceof Binary bytes
        && column.kind() == Kind.BLOB
        && !UTF8String.fromBytes(bytes.getBytes()).isValid()) {
      throw new QueryFailure(
          "DuckLake cannot partition column %s by bytes that are not UTF-8"
              .formatted(Text.quote(column.path())),
          "Partition by its bucket instead.");
    }

    return value == null ? null : isIdentity() ? leaf().text(value) : value.toString();
  }

  private Leaf leaf() {
    if (leaf == null) {
      leaf = new Leaf(column);
    }
    return leaf;
  }

  @Override
  public String name() {
    return "fdl %s of %s".formatted(transform, column.type().name());
  }

  @Override
  public String canonicalName() {
    return name();
  }

  @Override
  public String description() {
    return name();
  }

  @Override
  public BoundFunction bind(StructType input) {
    return this;
  }

  @Override
  public DataType[] inputTypes() {
    return new DataType[] {column.sparkType()};
  }

  @Override
  public DataType resultType() {
    return DataTypes.IntegerType;
  }

  @Override
  public @Nullable Integer produceResult(InternalRow input) {
    return (Integer) valueIn(input);
  }
}
