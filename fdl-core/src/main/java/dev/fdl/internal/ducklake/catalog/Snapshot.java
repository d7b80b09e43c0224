package dev.fdl.internal.ducklake.catalog;

import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.common.sql.Db;
import dev.fdl.internal.ducklake.freeze.CachedIds;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;

/** A DuckLake snapshot's id and counters. */
public record Snapshot(long id, long schemaVersion, long nextCatalogId, long nextFileId) {
  /** The last snapshot of a frozen or a working catalog. */
  public static Snapshot last(Db catalog) throws SQLException {
    List<Snapshot> last =
        catalog.list(
            "SELECT snapshot_id, schema_version, next_catalog_id, next_file_id"
                + " FROM ducklake_snapshot ORDER BY snapshot_id DESC LIMIT 1",
            row -> new Snapshot(row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4)));
    if (last.isEmpty()) {
      throw new SQLException("the catalog has no snapshot");
    }
    return last.get(0);
  }

  /**
   * A snapshot to follow this one, with ids above the other's too. Schema versions mean something
   * only within one catalog: a {@link CachedIds} shifts them all, and would double a gap each time.
   */
  public Snapshot after(Snapshot other) {
    return new Snapshot(
        Math.max(id, other.id) + 1,
        schemaVersion + 1,
        Math.max(nextCatalogId, other.nextCatalogId) + 1,
        Math.max(nextFileId, other.nextFileId) + 1);
  }

  /**
   * For each snapshot in order, its id and time, which no snapshot of another line of work shares.
   */
  public static List<String> stamps(Db catalog) throws SQLException {
    return catalog.list(
        "SELECT snapshot_id || ' ' || epoch_us(snapshot_time) FROM ducklake_snapshot ORDER BY snapshot_id",
        row -> row.getString(1));
  }

  public static long firstAfter(Db catalog, long id) throws SQLException {
    return catalog.number(
        "SELECT min(snapshot_id) FROM ducklake_snapshot WHERE snapshot_id > ?", id);
  }

  public Snapshot withNextFileId(long next) {
    return new Snapshot(id, schemaVersion, nextCatalogId, next);
  }

  /**
   * Adds it to a frozen catalog, dated no earlier than the snapshots there, since time travel takes
   * the latest time.
   *
   * @param changes DuckLake's {@code changes_made}
   */
  public void insert(Catalog catalog, Instant time, String changes) throws SQLException {
    catalog.execute(insertSql(time, changes));
  }

  /** The statements of {@link #insert}. */
  public String insertSql(Instant time, String changes) {
    return """
    INSERT INTO ducklake_snapshot SELECT %d, make_timestamptz(greatest(%d, max(epoch_us(snapshot_time)) + 1)), %d, %d, %d FROM ducklake_snapshot;
    INSERT INTO ducklake_snapshot_changes VALUES (%1$d, %s, NULL, NULL, 'fdl')"""
        .formatted(id, micros(time), schemaVersion, nextCatalogId, nextFileId, literal(changes));
  }

  private static long micros(Instant time) {
    return time.getEpochSecond() * 1_000_000 + time.getNano() / 1000;
  }

  /** Whether rows were inserted after a snapshot, and nothing else was done. */
  public static boolean onlyInsertsFollow(Catalog catalog, long id) throws SQLException {
    return catalog.exists(
        """
    FROM ducklake_data_file WHERE begin_snapshot > $1 AND record_count > 0 AND NOT EXISTS (
      FROM ducklake_snapshot LEFT JOIN ducklake_snapshot_changes USING (snapshot_id) WHERE snapshot_id > $1
        AND regexp_full_match(changes_made, '(inserted_into_table:[0-9]+,?)+') IS NOT TRUE)
    """,
        id);
  }
}
