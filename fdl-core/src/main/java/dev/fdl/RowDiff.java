package dev.fdl;

import java.sql.ResultSet;

/** The rows that differ between two versions of a table. */
public interface RowDiff extends AutoCloseable {
  /**
   * A stream of rows: first {@code -} for removed or {@code +} for added, then the later version's
   * columns. An update is one of each. Closed along with this object.
   */
  ResultSet rows();

  @Override
  void close();
}
