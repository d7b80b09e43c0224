package dev.fdl.internal.rows;

import dev.fdl.internal.ducklake.state.IdMap;
import java.util.List;

/** How to tell which row of a later state continues which row of an earlier one. */
public sealed interface Identity {
  /** By the values of these {@link Cells}. */
  record ByKey(List<Integer> columns) implements Identity {}

  /**
   * By DuckLake's row id, and then by equal values. Any other row counts as deleted or inserted.
   *
   * @param ids the later state's id for each earlier one that can be traced
   * @param onlyCertain leaves out every pairing that is in doubt, as a merge must. A diff wants the
   *     fewest changes instead.
   */
  record ByRowId(IdMap ids, boolean onlyCertain) implements Identity {}
}
