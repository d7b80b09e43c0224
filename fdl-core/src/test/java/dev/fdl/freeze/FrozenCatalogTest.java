package dev.fdl.freeze;

import static dev.fdl.common.sql.Sql.literal;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.CommitOptions;
import dev.fdl.Version;
import dev.fdl.common.sql.Db;
import dev.fdl.internal.engine.Databases;
import dev.fdl.testing.Duck;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.TimeZone;
import org.junit.jupiter.api.Test;

class FrozenCatalogTest extends LakeCase {
  @Test
  void tablesAreThoseThatTheExtensionMakes() throws SQLException {
    Version version = lake.sql("CREATE SCHEMA s").commit("First");
    String columns =
        """
        SELECT table_name, column_index, column_name, data_type, is_nullable FROM duckdb_columns()
        WHERE database_name = '%s' UNION ALL
        SELECT table_name, 0, constraint_text, NULL, NULL FROM duckdb_constraints()
        WHERE database_name = '%1$s' ORDER BY ALL""";
    Duck duck = lake.read(version);
    Path sqlite = folder.resolve("real.sqlite");
    duck.run(
        "ATTACH %s AS a".formatted(literal("ducklake:" + folder.resolve("real.duckdb"))),
        "ATTACH %s AS b (DATA_PATH %s); DETACH b"
            .formatted(literal("ducklake:sqlite:" + sqlite), literal(folder.toString())),
        "DETACH a; ATTACH %s AS theirs"
            .formatted(literal(folder.resolve("real.duckdb").toString())),
        "USE memory; DETACH lake",
        "ATTACH %s AS ours (READ_ONLY)".formatted(literal(lake.repo().url(version))));

    assertThat(duck.rows(columns.formatted("ours")))
        .isNotEmpty()
        .isEqualTo(duck.rows(columns.formatted("theirs")));
    assertThat(sqliteColumns(lake.work())).isNotEmpty().isEqualTo(sqliteColumns(sqlite));
  }

  private static List<String> sqliteColumns(Path file) throws SQLException {
    try (Db db = Databases.sqlite(file, false)) {
      return db.list(
          "SELECT concat_ws(' ', t.name, cid, c.name, c.type, \"notnull\", pk) FROM sqlite_master t,"
              + " pragma_table_info(t.name) c WHERE t.type = 'table'"
              + " AND t.name <> 'fdl_change_log' ORDER BY 1",
          row -> row.getString(1));
    }
  }

  @Test
  void theFileHasSmallBlocksAndStandsAlone() throws IOException {
    Path file = Path.of(lake.repo().url(lake.sql("CREATE SCHEMA s").commit("First")));
    Duck duck = lake.duck();
    duck.run("ATTACH %s AS f (READ_ONLY)".formatted(literal(file.toString())));

    assertThat(duck.one("SELECT block_size FROM pragma_database_size() WHERE database_name = 'f'"))
        .isEqualTo("16384");
    assertThat(
            duck.one(
                "SELECT tags.storage_version FROM duckdb_databases() WHERE database_name = 'f'"))
        .isEqualTo("v1.5.0+");
    assertThat(duck.one("SELECT value FROM f.ducklake_metadata WHERE key = 'data_path'"))
        .isEqualTo(lake.repo().location() + "data/");
    assertThat(file.getParent().toFile().list())
        .containsExactlyInAnyOrder("ducklake.duckdb", "manifest.sha256", "version.json");
  }

  @Test
  void timesWrittenInAHalfHourZoneKeepTheirInstant() {
    lake.sql("SET GLOBAL TimeZone = 'Asia/Kolkata'", "CREATE SCHEMA a", "CREATE SCHEMA b");
    lake.sqlite(
        "UPDATE ducklake_snapshot SET snapshot_time = '1970-01-01 05:30:01.25+05:30' WHERE snapshot_id = 0",
        "UPDATE ducklake_snapshot SET snapshot_time = '1969-12-31 20:30:02-03:30' WHERE snapshot_id = 1");
    String times =
        "SELECT list(epoch_us(snapshot_time) ORDER BY snapshot_id) FROM lake.snapshots()";
    String written = lake.one(times);
    assertThat(written).startsWith("[1250000, 2000000, ");

    TimeZone zone = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("America/St_Johns"));
    try {
      assertThat(lake.read(lake.commit("Times")).one(times)).isEqualTo(written);
      try (TestLake copy = lake.another("copy", "main")) {
        assertThat(copy.one(times)).isEqualTo(written);
      }
    } finally {
      TimeZone.setDefault(zone);
    }
  }

  @Test
  void textStaysText() throws SQLException {
    String text = "'); DROP TABLE ducklake_tag; --\0\"\\ ? %s\r\n😀 007";
    String hex = HexFormat.of().withUpperCase().formatHex(text.getBytes(StandardCharsets.UTF_8));
    lake.sql("CREATE TABLE t AS SELECT 'a' || chr(0) || 'b' s", "COMMENT ON TABLE t IS 'x'");
    lake.sqlite("UPDATE ducklake_tag SET value = CAST(x'%s' AS TEXT)".formatted(hex));

    Duck read = lake.read(lake.commit("Text"));

    assertThat(read.one("SELECT hex(comment) FROM duckdb_tables() WHERE table_name = 't'"))
        .isEqualTo(hex);
    assertThat(read.one("SELECT hex(s) FROM t")).isEqualTo("610062");
    lake.forceCheckout("main");
    assertNothingToCommit();
    try (Db sqlite = Databases.sqlite(lake.work(), false)) {
      assertThat(sqlite.text("SELECT hex(value) FROM ducklake_tag")).contains(hex);
    }
  }

  @Test
  void whatFdlDoesNotKnowIsRefusedByName() {
    String version = "UPDATE ducklake_metadata SET value = '%s' WHERE key = 'version'";
    assertRefused(version.formatted("1.1"), "format 1.1", version.formatted("1.0"));
    assertRefused("CREATE TABLE ducklake_index (a)", "ducklake_index", "DROP TABLE ducklake_index");
    assertRefused("CREATE TABLE fdl_notes (a)", "fdl_notes", "DROP TABLE fdl_notes");
    assertRefused(
        "ALTER TABLE ducklake_tag ADD COLUMN colour",
        "ducklake_tag.colour",
        "ALTER TABLE ducklake_tag DROP COLUMN colour");
    assertRefused(
        "INSERT INTO ducklake_tag (object_id) VALUES ('seven')",
        "ducklake_tag.object_id",
        "DELETE FROM ducklake_tag");
    assertNothingToCommit();
    assertRefused("DROP TABLE ducklake_macro", "ducklake_macro", "SELECT 1");
    lake.forceCheckout("main");
    assertNothingToCommit();
  }

  private void assertRefused(String change, String name, String undo) {
    lake.sqlite(change);
    assertThat(refusedCommit()).hasMessageContaining(name);
    lake.sqlite(undo);
  }

  @Test
  void anEncryptedLakeNeedsConsent() {
    lake.sqlite("UPDATE ducklake_metadata SET value = 'true' WHERE key = 'encrypted'");
    lake.sql("CREATE TABLE t AS SELECT 42 a");
    assertThat(refusedCommit()).hasMessageContaining("encrypted");
    // The keys stay in the catalog when the setting is turned off.
    lake.sqlite("UPDATE ducklake_metadata SET value = 'false' WHERE key = 'encrypted'");
    assertThat(refusedCommit()).hasMessageContaining("encrypted");

    lake.sqlite("UPDATE ducklake_metadata SET value = 'true' WHERE key = 'encrypted'");
    Version version = lake.commit(CommitOptions.of("Keys and all").withAllowEncrypted(true));

    assertThat(lake.read(version).one("FROM t")).isEqualTo("42");
  }
}
