package dev.fdl.internal.ducklake.soundness;

import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.common.files.LocalFiles;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.engine.Engines;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Attaches frozen catalogs with the {@code ducklake} extension and lists them. It opens no data
 * file.
 */
public final class TrialAttach {
  private TrialAttach() {}

  /** How a trial ended. */
  public sealed interface Result {}

  /** DuckLake listed the tables. */
  public record Opened() implements Result {}

  /** The extension is not on this machine. */
  public record NotTried() implements Result {}

  /** DuckLake failed, for this reason. */
  public record Failed(String reason) implements Result {}

  public static Result of(Path catalog, Engines engines) throws SQLException {
    return at(catalog, engines, "");
  }

  /** The newest snapshot before the last that opens, if there is one. */
  public static OptionalLong lastThatOpens(Catalog catalog, Engines engines) throws SQLException {
    for (long snapshot :
        catalog.list(
            "SELECT max(snapshot_id) FROM ducklake_snapshot GROUP BY schema_version ORDER BY 1 DESC LIMIT 50 OFFSET 1",
            row -> row.getLong(1))) {
      if (at(catalog.file(), engines, ", SNAPSHOT_VERSION " + snapshot) instanceof Opened) {
        return OptionalLong.of(snapshot);
      }
    }
    return OptionalLong.empty();
  }

  /** What the snapshot after this one changed, in DuckLake's words. */
  public static String changesAfter(Catalog catalog, long snapshot) throws SQLException {
    return catalog
        .text(
            "SELECT changes_made FROM ducklake_snapshot_changes WHERE snapshot_id > ? ORDER BY snapshot_id LIMIT 1",
            snapshot)
        .orElse("");
  }

  private static Result at(Path catalog, Engines engines, String snapshot) throws SQLException {
    Optional<Engines.Lease> session = engines.forTrials();
    if (session.isEmpty()) {
      return new NotTried();
    }
    Path file = catalog.toAbsolutePath();
    Engines.Lease duck = session.get();
    try {
      // A local data path, since a remote one would need another extension.
      duck.execute(
          "ATTACH %s AS lake (READ_ONLY, DATA_PATH %s, OVERRIDE_DATA_PATH true%s)"
              .formatted(
                  literal("ducklake:" + file), literal(LocalFiles.parent(file) + "/"), snapshot));
      duck.number("SELECT count(*) FROM duckdb_tables() WHERE database_name = 'lake'");
      return new Opened();
    } catch (SQLException e) {
      // A bad catalog can leave a DuckDB unusable.
      duck.spoil();
      return new Failed(Text.oneLine(Sql.reason(e).lines().findFirst().orElse("")));
    } finally {
      duck.close();
    }
  }
}
