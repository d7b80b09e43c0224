package dev.fdl.spark.internal;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a row must meet, as far as statistics can tell. It may let more rows through than the query
 * does, never fewer: Spark still applies the query's own filter.
 */
public sealed interface Condition extends Serializable {
  Condition ANY_ROW = new All(List.of());

  /** The columns that it looks at, with repeats. */
  Stream<LakeColumn> columns();

  /** Each part holds. */
  record All(List<Condition> parts) implements Condition {
    @Override
    public Stream<LakeColumn> columns() {
      return parts.stream().flatMap(Condition::columns);
    }
  }

  /** At least one part holds. */
  record Any(List<Condition> parts) implements Condition {
    @Override
    public Stream<LakeColumn> columns() {
      return parts.stream().flatMap(Condition::columns);
    }
  }

  /** The column is null or, if {@code wanted} is false, is not. */
  record IsNull(LakeColumn column, boolean wanted) implements Condition {
    @Override
    public Stream<LakeColumn> columns() {
      return Stream.of(column);
    }
  }

  /** The column is not null, and compares so with a value of its {@link Kind}. */
  record Compare(LakeColumn column, Operator operator, Object value) implements Condition {
    @Override
    public Stream<LakeColumn> columns() {
      return Stream.of(column);
    }
  }

  /** How a column compares with a value. */
  enum Operator {
    EQUAL,
    UNEQUAL,
    LESS,
    AT_MOST,
    GREATER,
    AT_LEAST;

    public Operator negated() {
      return switch (this) {
        case EQUAL -> UNEQUAL;
        case UNEQUAL -> EQUAL;
        case LESS -> AT_LEAST;
        case AT_MOST -> GREATER;
        case GREATER -> AT_MOST;
        case AT_LEAST -> LESS;
      };
    }

    /** With its two sides exchanged. */
    public Operator mirrored() {
      return switch (this) {
        case EQUAL, UNEQUAL -> this;
        case LESS -> GREATER;
        case AT_MOST -> AT_LEAST;
        case GREATER -> LESS;
        case AT_LEAST -> AT_MOST;
      };
    }
  }
}
