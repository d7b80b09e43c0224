package dev.fdl.serve.internal.rows;

import dev.fdl.Version;
import dev.fdl.common.threads.Caches;
import dev.fdl.lake.Named;
import dev.fdl.lake.Table;
import dev.fdl.lake.View;
import java.util.List;
import java.util.Map;

/**
 * Reads what a table's or a view's page shows. It remembers the profile and the first rows of the
 * latest.
 */
public final class TableReader {
  private static final int REMEMBERED = 32;

  /**
   * What could be read.
   *
   * @param profiles none if the table is too large to sum up within the limits
   * @param isFinal whether another try would find the same
   */
  public record Contents(TableRows rows, List<Profile> profiles, boolean isFinal) {}

  private final RowWork work;
  private final Map<List<Object>, Contents> recent = Caches.ofRecent(REMEMBERED);
  private final Map<List<Object>, Relation> views = Caches.ofRecent(REMEMBERED);

  public TableReader(RowWork work) {
    this.work = work;
  }

  /** Takes a table or a view, of a version that has not expired. */
  public Relation relation(Version version, Named named) {
    return named instanceof View view
        ? work.remembered(
            views,
            key(version, view),
            () -> work.onLake(version, db -> Relation.of(db, view)),
            any -> true)
        : Relation.of((Table) named);
  }

  /** The version must not have expired. */
  public Contents read(Version version, Relation table, TableQuery query) {
    List<Object> key = key(version, table);
    boolean isFirst = query.equals(TableQuery.FIRST_ROWS);
    if (isFirst) {
      // Only the first page tries a profile again, so that turning pages does not wait for it.
      recent.computeIfPresent(key, (unused, known) -> known.isFinal() ? known : null);
    }
    Contents first = work.remembered(recent, key, () -> readFirst(version, table), any -> true);
    return isFirst
        ? first
        : new Contents(
            work.inTurn(() -> rows(version, table, query)), first.profiles(), first.isFinal());
  }

  private static List<Object> key(Version version, Named named) {
    return List.of(version.id(), named.schema(), named.name());
  }

  private Contents readFirst(Version version, Relation table) {
    TableQuery first = TableQuery.FIRST_ROWS;
    try {
      return work.onRowsOf(
          version,
          table,
          db -> new Contents(TableRows.read(db, table, first), Profiler.read(db, table), true));
    } catch (Refusal e) {
      if (!e.isPastLimit()) {
        throw e;
      }
      return new Contents(rows(version, table, first), List.of(), e.isFinal());
    }
  }

  private TableRows rows(Version version, Relation table, TableQuery query) {
    return work.onRowsOf(version, table, db -> TableRows.read(db, table, query));
  }
}
