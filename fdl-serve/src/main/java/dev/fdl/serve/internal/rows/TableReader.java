package dev.fdl.serve.internal.rows;

import dev.fdl.Version;
import dev.fdl.common.threads.Caches;
import dev.fdl.lake.Table;
import java.util.List;
import java.util.Map;

/**
 * Reads what a table's page shows. It remembers the profile and the first rows of the latest
 * tables.
 */
public final class TableReader {
  private static final int REMEMBERED = 32;

  /**
   * What could be read.
   *
   * @param profiles none if the table is too large to sum up within the limits
   */
  public record Contents(TableRows rows, List<Profile> profiles) {}

  private final RowWork work;
  private final Map<List<Object>, Contents> recent = Caches.ofRecent(REMEMBERED);

  public TableReader(RowWork work) {
    this.work = work;
  }

  /** The version must not have expired. */
  public Contents read(Version version, Table table, TableQuery query) {
    List<Object> key = List.of(version.id(), table.id());
    Contents first = work.remembered(recent, key, () -> readFirst(version, table), any -> true);
    return query.equals(TableQuery.FIRST_ROWS)
        ? first
        : new Contents(work.inTurn(() -> rows(version, table, query)), first.profiles());
  }

  private Contents readFirst(Version version, Table table) {
    TableQuery first = TableQuery.FIRST_ROWS;
    try {
      return work.onLake(
          version, db -> new Contents(TableRows.read(db, table, first), Profiler.read(db, table)));
    } catch (Refusal e) {
      if (!e.isPastLimit()) {
        throw e;
      }
      return new Contents(rows(version, table, first), List.of());
    }
  }

  private TableRows rows(Version version, Table table, TableQuery query) {
    return work.onLake(version, db -> TableRows.read(db, table, query));
  }
}
