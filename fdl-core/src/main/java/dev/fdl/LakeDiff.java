package dev.fdl;

import java.sql.Connection;
import java.util.List;
import java.util.stream.Stream;

/**
 * What differs between two states of a lake. For one thread at a time.
 *
 * <p>Only the files that differ are read, which needs DuckDB's {@code ducklake} extension. Earlier
 * rows are read under the later columns. A table is named as in SQL, by its name on either side.
 */
public interface LakeDiff extends AutoCloseable {
  /** From the catalogs alone. */
  List<Change> changes();

  /** For each table that {@link #changes} names, sorted by name. */
  List<RowCounts> counts();

  RowCounts counts(String table);

  /** Whether any definition or row differs. A compaction or a rebuild alone is no difference. */
  boolean differs();

  boolean differs(String table);

  /**
   * The changed rows, in the order of their key. They stay in DuckDB until they are taken, which
   * must be before this is closed.
   */
  Stream<ChangedRow> changedRows(String table);

  /** A query for the rows that a table lost and gained, like {@link RowDiff#query}. */
  String rowsQuery(String table);

  /**
   * A query for a table's changed rows, in its own columns and one more, {@code _change_type}:
   * {@code insert}, {@code delete}, or {@code update_preimage} followed by {@code
   * update_postimage}.
   */
  String feedQuery(String table);

  /** A DuckDB that can run such a query. Closed along with this object. */
  Connection connection();

  @Override
  void close();
}
