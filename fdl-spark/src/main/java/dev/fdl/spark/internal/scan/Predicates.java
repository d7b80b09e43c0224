package dev.fdl.spark.internal.scan;

import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.spark.internal.Condition;
import dev.fdl.spark.internal.Condition.Operator;
import dev.fdl.spark.internal.Kind;
import dev.fdl.spark.internal.LakeColumn;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.UTF8String;

/** Turns Spark's predicates into conditions. What it does not understand lets every row through. */
public final class Predicates {
  private final List<LakeColumn> columns;

  public Predicates(List<LakeColumn> columns) {
    this.columns = columns;
  }

  public Condition translate(Predicate predicate) {
    return translate(predicate, true);
  }

  /** The rows for which it is false, or may be null. */
  public Condition untrue(Predicate predicate) {
    return translateOrNull(predicate, false);
  }

  private Condition translateOrNull(Expression expression, boolean wanted) {
    Expression[] sides = expression.children();
    return switch (expression instanceof Predicate predicate ? predicate.name() : "") {
      case "NOT" -> translateOrNull(sides[0], !wanted);
      case "AND" -> join(wanted, Stream.of(sides).map(side -> translateOrNull(side, wanted)));
      case "OR" -> join(!wanted, Stream.of(sides).map(side -> translateOrNull(side, wanted)));
      case "<=>" -> translate(expression, wanted);
      default -> {
        Condition test = translate(expression, wanted);
        yield join(
            false,
            Stream.concat(
                Stream.of(test),
                compared(test).distinct().map(column -> new Condition.IsNull(column, true))));
      }
    };
  }

  private static Stream<LakeColumn> compared(Condition condition) {
    List<Condition> parts =
        condition instanceof Condition.All all
            ? all.parts()
            : condition instanceof Condition.Any any ? any.parts() : List.of();
    return condition instanceof Condition.Compare
        ? condition.columns()
        : parts.stream().flatMap(Predicates::compared);
  }

  /**
   * The rows for which an expression has the wanted value. SQL's NULL is neither true nor false.
   */
  private Condition translate(Expression expression, boolean wanted) {
    if (!(expression instanceof Predicate predicate)) {
      return Condition.ANY_ROW;
    }
    Expression[] sides = predicate.children();
    return switch (predicate.name()) {
      case "NOT" -> translate(sides[0], !wanted);
      case "AND" -> join(wanted, Stream.of(sides).map(side -> translate(side, wanted)));
      case "OR" -> join(!wanted, Stream.of(sides).map(side -> translate(side, wanted)));
      case "IS_NULL" -> isNull(sides[0], wanted);
      case "IS_NOT_NULL" -> isNull(sides[0], !wanted);
      case "=" -> compare(sides[0], Operator.EQUAL, sides[1], wanted);
      case "<>" -> compare(sides[0], Operator.UNEQUAL, sides[1], wanted);
      case "<" -> compare(sides[0], Operator.LESS, sides[1], wanted);
      case "<=" -> compare(sides[0], Operator.AT_MOST, sides[1], wanted);
      case ">" -> compare(sides[0], Operator.GREATER, sides[1], wanted);
      case ">=" -> compare(sides[0], Operator.AT_LEAST, sides[1], wanted);
      case "<=>" ->
          wanted
              ? compare(sides[0], Operator.EQUAL, sides[1], true)
              : join(
                  false,
                  Stream.of(
                      compare(sides[0], Operator.EQUAL, sides[1], false), isNull(sides[0], true)));
      case "ALWAYS_TRUE" -> join(wanted, Stream.empty());
      case "ALWAYS_FALSE" -> join(!wanted, Stream.empty());
      case "IN" ->
          join(
              !wanted,
              Stream.of(sides)
                  .skip(1)
                  .map(item -> compare(sides[0], Operator.EQUAL, item, wanted)));
      case "STARTS_WITH" -> wanted ? startsWith(sides[0], sides[1]) : Condition.ANY_ROW;
      default -> Condition.ANY_ROW;
    };
  }

  private static Condition join(boolean all, Stream<Condition> parts) {
    return all ? new Condition.All(parts.toList()) : new Condition.Any(parts.toList());
  }

  private Condition isNull(Expression reference, boolean wanted) {
    return column(reference)
        .<Condition>map(column -> new Condition.IsNull(column, wanted))
        .orElse(Condition.ANY_ROW);
  }

  private Condition compare(Expression left, Operator operator, Expression right, boolean wanted) {
    if (left instanceof Literal<?> && right instanceof NamedReference) {
      return compare(right, operator.mirrored(), left, wanted);
    }
    Optional<LakeColumn> column = column(left);
    if (column.isEmpty()
        || !(right instanceof Literal<?> literal)
        || literal.value() == null
        || !literal.dataType().equals(column.get().sparkType())) {
      return Condition.ANY_ROW;
    }
    return new Condition.Compare(
        column.get(), wanted ? operator : operator.negated(), value(literal.value()));
  }

  private Condition startsWith(Expression text, Expression prefix) {
    if (!(text instanceof NamedReference)
        || !(compare(text, Operator.AT_LEAST, prefix, true) instanceof Condition.Compare from)
        || !(from.value() instanceof UTF8String start)) {
      return Condition.ANY_ROW;
    }
    // No UTF-8 text has this byte, so whatever continues the prefix sorts below it.
    UTF8String end = UTF8String.concat(start, UTF8String.fromBytes(new byte[] {(byte) 0xff}));
    return join(true, Stream.of(from, new Condition.Compare(from.column(), Operator.LESS, end)));
  }

  private static Object value(Object literal) {
    if (literal instanceof Boolean flag) {
      return flag ? 1L : 0L;
    }
    if (literal instanceof Decimal decimal) {
      return decimal.toJavaBigDecimal();
    }
    if (literal instanceof Float || literal instanceof Double) {
      return ((Number) literal).doubleValue();
    }
    return literal instanceof Number number ? (Object) number.longValue() : literal;
  }

  /** A column with statistics: a plain one, or such a field of structs. */
  private Optional<LakeColumn> column(Expression expression) {
    if (!(expression instanceof NamedReference reference)) {
      return Optional.empty();
    }
    Optional<LakeColumn> found = Optional.empty();
    List<LakeColumn> level = columns;
    for (String name : reference.fieldNames()) {
      found = LakeColumn.find(level, name);
      level =
          found
              .filter(column -> column.kind() == Kind.STRUCT)
              .map(LakeColumn::children)
              .orElse(List.of());
    }
    return found.filter(column -> column.kind().isOrdered());
  }
}
