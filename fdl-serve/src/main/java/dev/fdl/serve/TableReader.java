package dev.fdl.serve;

import dev.fdl.Version;
import dev.fdl.common.threads.Caches;
import dev.fdl.lake.Table;
import java.util.List;
import java.util.Map;

/**
 * Reads what a table's page shows. It remembers the profile and the first rows of the latest
 * tables.
 */
final class TableReader {
  private static final int REMEMBERED = 32;

  /**
   * What could be read.
   *
   * @param profiles none if the table is too large to sum up within the limits
   */
  record Contents(TableRows rows, List<Profile> profiles) {}

  private final RowWork work;
  private final Map<String, Contents> recent = Caches.ofRecent(REMEMBERED);

  TableReader(RowWork work) {
    this.work = work;
  }

  /** The version must not have expired. */
  Contents read(Version version, Table table, TableQuery query) {
    String key = PagePaths.table(version.id(), table);
    Contents first = recent.get(key);
    if (first == null) {
      first = work.inTurn(() -> readFirst(key, version, table));
    }
    return query.equals(TableQuery.FIRST_ROWS)
        ? first
        : new Contents(
            work.inTurn(() -> work.onLake(version, db -> TableRows.read(db, table, query))),
            first.profiles());
  }

  private Contents readFirst(String key, Version version, Table table) {
    // Another request may have read it during the wait.
    Contents first = recent.get(key);
    if (first == null) {
      try {
        first =
            work.onLake(
                version,
                db ->
                    new Contents(
                        TableRows.read(db, table, TableQuery.FIRST_ROWS),
                        Profiler.read(db, table)));
      } catch (Refusal e) {
        if (!e.isPastLimit()) {
          throw e;
        }
        first =
            new Contents(
                work.onLake(version, db -> TableRows.read(db, table, TableQuery.FIRST_ROWS)),
                List.of());
      }
      recent.put(key, first);
    }
    return first;
  }
}
