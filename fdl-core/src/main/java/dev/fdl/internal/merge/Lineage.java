package dev.fdl.internal.merge;

import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.internal.ducklake.state.TablePair;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/**
 * Which rows and columns of one catalog are which of another. Two branches give out the same ids,
 * so a merge has to give one side's new rows and columns other ids. Its record says which.
 *
 * @param tables by uuid
 * @param others holds for every other table
 */
public record Lineage(Map<String, Ids> tables, Ids others) {
  public static final Lineage SAME = new Lineage(Map.of(), Ids.SAME);

  /**
   * For two versions between which no record traces the rows. Columns keep their ids, since the
   * releases that wrote no such records never renumbered any.
   */
  static final Lineage UNTRACED = new Lineage(Map.of(), new Ids(IdMap.NONE, IdMap.SAME));

  /** Where nothing is known, so that columns go by name and rows by value. */
  static final Lineage UNRELATED = new Lineage(Map.of(), Ids.NONE);

  /** The ids of one table. */
  public record Ids(IdMap rows, IdMap columns) {
    static final Ids SAME = new Ids(IdMap.SAME, IdMap.SAME);
    static final Ids NONE = new Ids(IdMap.NONE, IdMap.NONE);

    /** All the ids that a table has given out, each to itself. */
    static Ids of(Shape shape, long nextRowId) {
      return new Ids(IdMap.span(0, nextRowId), IdMap.span(0, shape.highestColumnId() + 1));
    }

    Ids then(Ids next) {
      return new Ids(rows.then(next.rows), columns.then(next.columns));
    }

    Ids inverse() {
      return new Ids(rows.inverse(), columns.inverse());
    }

    Ids gaps() {
      return new Ids(rows.gaps(), columns.gaps());
    }

    Ids or(Ids other) {
      return new Ids(rows.or(other.rows), columns.or(other.columns));
    }
  }

  /** All the ids that a catalog has given out, each to itself. */
  static Lineage givenOut(CatalogState side) throws SQLException {
    Map<String, Long> nextRowIds = side.nextRowIds();
    Map<String, Ids> ids = new HashMap<>();
    side.state()
        .shapes()
        .forEach((uuid, shape) -> ids.put(uuid, Ids.of(shape, nextRowIds.getOrDefault(uuid, 0L))));
    return new Lineage(ids, Ids.NONE);
  }

  public Ids of(String table) {
    return tables.getOrDefault(table, others);
  }

  /** The later row id for each earlier one, in a table that has come down this lineage. */
  public IdMap rowIds(TablePair table) throws SQLException {
    return table.after().mayRepeatRowIds(table.before().lake().catalog())
        ? IdMap.NONE
        : of(table.after().uuid()).rows();
  }

  Lineage then(Lineage next) {
    return combine(next, Ids::then);
  }

  /** All that either of two paths tells. */
  Lineage or(Lineage other) {
    return combine(other, Ids::or);
  }

  Lineage inverse() {
    Map<String, Ids> inverse = new HashMap<>();
    tables.forEach((table, ids) -> inverse.put(table, ids.inverse()));
    return new Lineage(inverse, others.inverse());
  }

  private Lineage combine(Lineage other, BinaryOperator<Ids> both) {
    Map<String, Ids> combined = new HashMap<>();
    Stream.concat(tables.keySet().stream(), other.tables.keySet().stream())
        .distinct()
        .forEach(table -> combined.put(table, both.apply(of(table), other.of(table))));
    return new Lineage(combined, both.apply(others, other.others));
  }
}
