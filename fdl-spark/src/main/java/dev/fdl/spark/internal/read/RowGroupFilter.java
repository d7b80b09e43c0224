package dev.fdl.spark.internal.read;

import dev.fdl.spark.internal.Condition;
import dev.fdl.spark.internal.LakeColumn;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.filter2.predicate.Operators;
import org.apache.parquet.filter2.predicate.Operators.SupportsLtGt;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Turns a condition into Parquet's own filter, which skips row groups and pages of one file. It
 * covers the fields whose stored numbers or bytes are the column's values. A null filter skips
 * nothing.
 */
final class RowGroupFilter {
  /** Parquet walks a filter by recursion, so a long one would overflow the stack. */
  private static final int MAX_PARTS = 64;

  private RowGroupFilter() {}

  static @Nullable FilterPredicate of(Condition condition, Projection file) {
    if (condition instanceof Condition.All all) {
      return all.parts().stream()
          .limit(MAX_PARTS)
          .flatMap(part -> Stream.ofNullable(of(part, file)))
          .reduce(FilterApi::and)
          .orElse(null);
    }
    if (condition instanceof Condition.Any any && any.parts().size() <= MAX_PARTS) {
      List<FilterPredicate> parts =
          any.parts().stream().flatMap(part -> Stream.ofNullable(of(part, file))).toList();
      return parts.size() < any.parts().size()
          ? null
          : parts.stream().reduce(FilterApi::or).orElse(null);
    }
    if (condition instanceof Condition.Compare test) {
      Optional<Type> field = file.topField(test.column());
      // Parquet takes a dot in a name for nesting.
      if (field.isPresent() && field.get().isPrimitive() && !field.get().getName().contains(".")) {
        return compare(test, field.get().asPrimitiveType());
      }
    }
    return null;
  }

  private static @Nullable FilterPredicate compare(Condition.Compare test, PrimitiveType field) {
    if (!holdsValues(field.getLogicalTypeAnnotation(), test.column())) {
      return null;
    }
    String name = field.getName();
    Object value = test.value();
    return switch (field.getPrimitiveTypeName()) {
      case INT32 ->
          value instanceof Long number && number.longValue() == number.intValue()
              ? compare(FilterApi.intColumn(name), test.operator(), number.intValue())
              : null;
      case INT64 ->
          value instanceof Long number
              ? compare(FilterApi.longColumn(name), test.operator(), number)
              : null;
      case BINARY ->
          value instanceof UTF8String text
              ? compare(
                  FilterApi.binaryColumn(name),
                  test.operator(),
                  Binary.fromConstantByteArray(text.getBytes()))
              : null;
      default -> null;
    };
  }

  private static boolean holdsValues(@Nullable LogicalTypeAnnotation stored, LakeColumn column) {
    return switch (column.kind()) {
      case INTEGER ->
          stored == null || (stored instanceof IntLogicalTypeAnnotation whole && whole.isSigned());
      case DATE -> LogicalTypeAnnotation.dateType().equals(stored);
      case TEXT -> LogicalTypeAnnotation.stringType().equals(stored);
      case TIMESTAMP ->
          stored instanceof TimestampLogicalTypeAnnotation time
              && time.getUnit() == LogicalTypeAnnotation.TimeUnit.MICROS
              && Timestamps.step(column) == 1;
      default -> false;
    };
  }

  private static <T extends Comparable<T>, C extends Operators.Column<T> & SupportsLtGt>
      FilterPredicate compare(C column, Condition.Operator operator, T value) {
    return switch (operator) {
      case EQUAL -> FilterApi.eq(column, value);
      case UNEQUAL -> FilterApi.notEq(column, value);
      case LESS -> FilterApi.lt(column, value);
      case AT_MOST -> FilterApi.ltEq(column, value);
      case GREATER -> FilterApi.gt(column, value);
      case AT_LEAST -> FilterApi.gtEq(column, value);
    };
  }
}
