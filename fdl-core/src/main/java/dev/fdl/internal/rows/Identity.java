package dev.fdl.internal.rows;

import dev.fdl.internal.ducklake.state.IdMap;
import java.util.List;

/** How to tell which row of a later state continues which row of an earlier one. */
public sealed interface Identity {
  /** By the values of these {@link Cells}. */
  record ByKey(List<Integer> columns) implements Identity {}

  /**
   * By DuckLake's row id where that is certain, and then by equal values. Any other row counts as
   * deleted or inserted.
   *
   * @param ids the later state's id for each earlier one that is certain
   */
  record ByRowId(IdMap ids) implements Identity {}

  /**
   * By row id, and then as many of the other rows as are equal. That gives the fewest changes, but
   * not the certainty that a merge needs.
   */
  record ByRowIdOrValue(IdMap ids) implements Identity {}
}
