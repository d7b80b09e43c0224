package dev.fdl.freeze;

import static dev.fdl.common.sql.Sql.literal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.AttachOptions;
import dev.fdl.Attachment;
import dev.fdl.FdlException;
import dev.fdl.Repo;
import dev.fdl.RepoOptions;
import dev.fdl.RetentionOptions;
import dev.fdl.RevertOptions;
import dev.fdl.Revision;
import dev.fdl.VerifyOptions;
import dev.fdl.Version;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.publish.NewVersion;
import dev.fdl.internal.storage.Staged;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.testing.Duck;
import dev.fdl.testing.Publishing;
import dev.fdl.testing.TestEngines;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** A version that is published can be opened. */
class SoundVersionTest extends LakeCase {
  private static final String UNKNOWN_TYPE =
      "UPDATE ducklake_column SET column_type = 'timestamptz_ps' WHERE column_name = 'seen'";
  private static final VerifyOptions DEEP = VerifyOptions.defaults().withDeep(true);

  /** Does what a refusal's hint says. */
  static void repair(TestLake lake, FdlException refusal) {
    assertThat(refusal.hint()).as(refusal.getMessage()).contains("(TYPE sqlite)");
    try (Duck duck = new Duck()) {
      duck.run(
          "ATTACH " + literal(lake.work().toString()) + " AS w (TYPE sqlite)",
          "USE w",
          refusal.hint().substring(refusal.hint().indexOf('\n')));
    }
  }

  private Version roads() {
    return lake.sql("CREATE TABLE roads AS SELECT 1 id, now() seen, {x: 1} s").commit("Roads");
  }

  @Test
  void aTableThatDuckLakeDefinedTwiceIsRefusedAndTheRepairKeepsTheOtherWork() {
    roads();
    lake.sql("CREATE TABLE other AS SELECT 7 a").detach();
    try (Duck duck = new Duck()) {
      duck.run(
          lake.attach(),
          "USE lake",
          "BEGIN; ALTER TABLE roads ADD lanes INT; ALTER TABLE roads RENAME TO streets; COMMIT");
    }
    FdlException refusal = refusedCommit();
    assertThat(refusal)
        .hasMessageContaining("table \"streets\" is defined twice, also as \"roads\"");
    repair(lake, refusal);
    // DuckLake never stored the new column.
    lake.sql("ALTER TABLE streets ADD lanes INT");
    assertThat(lake.read(lake.commit("Repaired")).rows("SELECT id, lanes, a FROM streets, other"))
        .hasToString("[[1, null, 7]]");
  }

  @org.junit.jupiter.params.ParameterizedTest
  @org.junit.jupiter.params.provider.CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        UNKNOWN_TYPE + "|column \"seen\" of table \"roads\" has the type \"timestamptz_ps\"",
        "UPDATE ducklake_column SET end_snapshot = 1 WHERE column_name = 's'|\"x\" of table \"roads\" is a field of",
        "UPDATE ducklake_column SET end_snapshot = 1 WHERE column_name = 'x'|is a struct with 0 fields",
        "UPDATE ducklake_column SET end_snapshot = 1 WHERE table_id = 1|\"roads\" has no columns",
        "UPDATE ducklake_column SET column_name = 'ID' WHERE column_name = 'seen'|shares its name",
        "UPDATE ducklake_column SET initial_default = 'many' WHERE column_name = 'id'|\"many\", which is no int32",
        "UPDATE ducklake_table SET schema_id = 9 WHERE table_id = 1; INSERT INTO ducklake_schema SELECT 9, schema_uuid, 0, 1, 'gone', path, 1 FROM ducklake_schema|\"roads\" is in a schema that was dropped",
        "INSERT INTO ducklake_delete_file SELECT 99, table_id, begin_snapshot, NULL, data_file_id, path, path_is_relative,"
            + " format, delete_count, file_size_bytes, footer_size, NULL, NULL FROM ducklake_delete_file|\"other\" has several delete files"
      })
  void aBrokenRuleIsRefusedWithNoExtension(String damage, String problem) {
    roads();
    lake.sql("CREATE TABLE other AS FROM range(3)", "DELETE FROM other WHERE range = 0").detach();
    lake.sqlite(damage.split(";", -1));
    try (Repo plain = withoutExtension()) {
      FdlException refusal =
          org.junit.jupiter.api.Assertions.assertThrows(
              FdlException.class, () -> plain.commit(lake.work(), "Broken"));
      assertThat(refusal).hasMessageContaining(problem);
      repair(lake, refusal);
      assertThat(
              lake.read(plain.commit(lake.work(), "Repaired").version().orElseThrow())
                  .rows("FROM other"))
          .hasToString("[[1], [2]]");
    }
  }

  private Repo withoutExtension() {
    return Repo.open(TestLake.store(lake.root()), RepoOptions.defaults().withExtensionDir(folder));
  }

  @Test
  void whatOnlyDuckDbFindsIsRefusedAndTheWorkBeforeItCanBeCopied() {
    lake.sql("CREATE TABLE other AS SELECT 7 a", "CREATE MACRO twice(x) AS 2 * x").detach();
    lake.sqlite("UPDATE ducklake_macro_impl SET sql = '2 * ('");
    FdlException refusal = refusedCommit();
    assertThat(refusal).hasMessageContainingAll("could not open", "twice");
    String option = refusal.hint().replaceAll(".*(SNAPSHOT_VERSION \\d+).*", "$1");
    try (TestLake second = lake.another("second", "HEAD")) {
      second.sql(
          lake.attach().replace("AS lake (", "AS old (" + option + ", "),
          "CREATE TABLE other AS FROM old.other");
      assertThat(second.read(second.commit("Saved")).one("FROM other")).isEqualTo("7");
    }
  }

  /** Publishes a changed copy of a version with no check, as an earlier release could. */
  private void publishBroken(Version parent, String damage) throws IOException, SQLException {
    Versions versions = Storage.open(TestLake.store(lake.root()), TestLake.options()).versions();
    VersionRecord record = versions.get(parent.id());
    Path file = Files.createDirectory(folder.resolve("broken")).resolve(Layout.CATALOG);
    try (Catalogs catalogs = TestEngines.catalogs()) {
      Catalog copy = catalogs.copy(lake.root().resolve(record.catalog().key().path()), file);
      copy.execute(damage);
      copy.finish();
    }
    Staged staged = NewVersion.reissue(versions, record, List.of(record), file);
    Publishing.move(versions, RefName.branch("main"), List.of(staged));
  }

  @org.junit.jupiter.params.ParameterizedTest
  @org.junit.jupiter.params.provider.ValueSource(
      strings = {
        UNKNOWN_TYPE,
        "INSERT INTO ducklake_table SELECT * REPLACE ('streets' AS table_name) FROM ducklake_table",
        "UPDATE ducklake_table SET schema_id = 9; INSERT INTO ducklake_schema VALUES (9, uuid(), 0, 1, 'gone', 'main/', true)",
        "UPDATE ducklake_column SET end_snapshot = 1 WHERE column_name = 's'"
      })
  void verifyFindsABrokenTipAndRevertMendsIt(String damage) throws IOException, SQLException {
    Version sound = roads();
    publishBroken(sound, damage);
    assertThat(lake.repo().verify(DEEP).damage())
        .singleElement()
        .asString()
        .contains("is a broken lake", "roads");
    lake.repo().revert(RevertOptions.to(Revision.of(sound.id().text())));
    assertThat(lake.read("main").one("SELECT id FROM roads")).isEqualTo("1");
    assertThat(lake.repo().verify(DEEP).damage()).isEmpty();
    assertThatThrownBy(() -> lake.repo().revert(RevertOptions.to(Revision.of("v2"))))
        .hasMessageContaining("is broken");
  }

  @Test
  void aBrokenTipCanBeCheckedOutAndRepaired() throws IOException, SQLException {
    publishBroken(roads(), UNKNOWN_TYPE);
    lake.detach();
    lake.checkout("main");
    lake.sqlite(
        "UPDATE ducklake_column SET column_type = 'timestamptz' WHERE column_name = 'seen'");
    assertThat(lake.read(lake.commit("Repaired")).one("SELECT count(seen) FROM roads"))
        .isEqualTo("1");
  }

  @Test
  void deepVerifySaysWhenItCouldNotAttach() throws IOException, SQLException {
    publishBroken(
        lake.sql("CREATE MACRO twice(x) AS 2 * x").commit("Macro"),
        "UPDATE ducklake_macro_impl SET sql = '2 * ('");
    assertThat(lake.repo().verify(DEEP).damage())
        .singleElement()
        .asString()
        .contains("does not open in DuckDB");
    try (Repo plain = withoutExtension()) {
      assertThat(plain.verify(DEEP).warnings())
          .singleElement()
          .asString()
          .contains("extension is not installed");
    }
  }

  @org.junit.jupiter.params.ParameterizedTest
  @org.junit.jupiter.params.provider.ValueSource(
      strings = {"SELECT 6 a", "SELECT 6 a FROM range(2) UNION ALL SELECT 0"})
  void aFileThatIsOverwrittenAndAddedAgainIsRefused(String rows) throws IOException {
    Path file = lake.parquet(lake.root().resolve("data/today.parquet"), "SELECT 5 a");
    byte[] old = Files.readAllBytes(file);
    lake.sql("CREATE TABLE t (a INT)", add("t", file)).commit("Five");
    lake.sql(add("t", lake.parquet(file, rows)));
    FdlException refusal = refusedCommit();
    assertThat(refusal).hasMessageContainingAll("today.parquet", "overwritten");

    Matcher fix = Pattern.compile("with (\\S+) added.*run: (.*)").matcher(refusal.hint());
    assertThat(fix.find()).isTrue();
    Files.copy(file, Path.of(file + fix.group(1)));
    Files.write(file, old);
    lake.sql(fix.group(2), add("t", file));
    assertThat(
            lake.read(lake.commit("Both"))
                .one("SELECT list(DISTINCT a ORDER BY a) FROM t WHERE a > 0"))
        .isEqualTo("[5, 6]");
    assertThat(lake.repo().verify(DEEP).damage()).isEmpty();
  }

  @Test
  void pruneKeepsWhatALinkLeadsTo() throws IOException {
    lake.sql("CREATE TABLE old AS SELECT 5 a", "CREATE TABLE t (a INT)").commit("Old");
    Path target = lake.dataFiles().get(0);
    Path hop =
        Files.createSymbolicLink(
            target.resolveSibling("ducklake-" + new UUID(0, 0) + ".parquet"), target.getFileName());
    Path link = Files.createSymbolicLink(target.resolveSibling("latest.parquet"), hop);
    lake.sql(
            add("t", link),
            "DROP TABLE old",
            "CALL ducklake_expire_snapshots('lake', older_than => now())")
        .commit("Link");
    lake.repo()
        .prune(
            lake.repo()
                .planPrune(RetentionOptions.defaults().withGrace(Duration.ZERO).withKeep(1)));
    assertThat(lake.read("main").one("FROM t")).isEqualTo("5");
  }

  @org.junit.jupiter.params.ParameterizedTest
  @org.junit.jupiter.params.provider.ValueSource(
      strings = {
        "MACRO every() AS TABLE FROM lake.main.roads",
        "VIEW every AS FROM LAKE.main.roads",
        "VIEW every AS FROM query_table('LAKE.roads')",
        "SCHEMA snowflake; CREATE TABLE snowflake.t AS FROM roads; CREATE VIEW every AS FROM snowflake.t",
        "VIEW every AS SELECT lake.id FROM roads AS lake",
        "VIEW every AS SELECT lake.id FROM (SELECT {'id': id} AS lake FROM roads)"
      })
  void sqlThatNeedsTheNameLakeGetsIt(String definition) {
    AttachOptions main = AttachOptions.of(Revision.of("main"));
    roads();
    lake.sql(
            "CREATE VIEW portable AS SELECT lake.main.roads.id AS snowflake FROM lake.main.roads, lake.roads a JOIN lake.roads b ON true")
        .commit("Portable");
    assertThat(lake.repo().attachment(main).sql()).contains(" AS repo ");
    assertThat(lake.repo().attachment(main.withName("shop")).warning()).isEmpty();
    lake.sql("CREATE " + definition).commit("Tied");
    assertThat(lake.repo().attachment(main.withName("shop")).warning().orElseThrow())
        .contains("main.every", "--as lake");
    Attachment given = lake.repo().attachment(main);
    assertThat(given.warning()).isEmpty();
    try (Duck duck = new Duck()) {
      duck.run(given.sql());
      assertThat(
              duck.one("SELECT id FROM lake.every" + (definition.startsWith("MACRO") ? "()" : "")))
          .isEqualTo("1");
    }
  }

  @Test
  void aCatalogThatFailsItsCheckFailsAgain() throws SQLException {
    Path file = folder.resolve("odd.duckdb");
    lake.sql(
        "ATTACH " + literal(file.toString()) + " AS odd",
        "CREATE TABLE odd.t (a INT)",
        "DETACH odd");
    try (Catalogs catalogs = TestEngines.catalogs()) {
      assertThatThrownBy(() -> catalogs.read(file)).hasMessageContaining("lacks DuckLake's table");
      assertThatThrownBy(() -> catalogs.read(file)).hasMessageContaining("lacks DuckLake's table");
    }
  }
}
