package dev.fdl.vgi;

import static dev.fdl.common.sql.Sql.literal;
import static dev.fdl.vgi.Analyst.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.Author;
import dev.fdl.CommitOptions;
import dev.fdl.Ref;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.testing.Duck;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What an analyst sees of a repository with three versions on main, and one on a branch. */
@NeedsVgi
class CatalogTest {
  @TempDir static Path folder;
  private static TestLake lake;
  private static LocalWorker worker;
  private static Duck duck;
  private static Version first;
  private static Version draft;

  @BeforeAll
  static void publish() throws IOException {
    lake = TestLake.in(folder);
    lake.sql(
        "CREATE TABLE towns AS FROM (VALUES (1, 'Ghent'), (2, 'Liège')) t(id, name)",
        "CREATE TABLE old AS SELECT 7 AS n");
    first = lake.commit("First");
    lake.repo().createRef(Ref.Kind.TAG, "2026.1", Revision.head());
    lake.sql("INSERT INTO towns VALUES (3, 'Draft')");
    draft = lake.commitToNewBranch("draft");
    lake.checkout("main");
    lake.sql(
        "DELETE FROM towns WHERE id = 1",
        "ALTER TABLE towns RENAME name TO town",
        "DROP TABLE old");
    lake.commit("Rename");
    lake.sql(
        "ALTER TABLE towns ADD people BIGINT",
        "INSERT INTO towns VALUES (4, 'Namur', 110000)",
        "COMMENT ON TABLE towns IS 'Places'",
        "CREATE VIEW big AS SELECT town FROM towns WHERE people > 1000",
        "CREATE MACRO shout(text, mark := '!''') AS upper(text) || mark",
        "CREATE MACRO upto(n) AS TABLE FROM range(n)",
        "CREATE SCHEMA \"odd \"\"one\"\"\"",
        "CREATE TABLE \"odd \"\"one\"\"\".\"it's; a.b\" AS SELECT 1 AS \"x\"\" y\"",
        """
        CREATE TABLE kinds AS SELECT true b, 1::TINYINT i1, 2::SMALLINT i2, 3 i4, 4::BIGINT i8, 5::HUGEINT i16,
          6::UTINYINT u1, 7::USMALLINT u2, 8::UINTEGER u4, 18446744073709551615::UBIGINT u8, 9::UHUGEINT u16,
          1.5::FLOAT f, 'nan'::DOUBLE d, 1.25::DECIMAL(4,2) d4, 1.5::DECIMAL(38,10) d38, 'infinity'::DATE dt,
          TIME '01:02:03.5' t, TIMETZ '01:02:03+00' ttz, TIMESTAMP '2026-01-02 03:04:05.678901' ts,
          TIMESTAMP_S '2026-01-02 03:04:05' tss, TIMESTAMP_MS '2026-01-02 03:04:05.678' tsms,
          TIMESTAMP_NS '2026-01-02 03:04:05.678901234' tsns, TIMESTAMPTZ '2026-01-02 03:04:05+05:30' tstz,
          INTERVAL '1 month 2 days 3 seconds' iv, 'é' s, '\\x00\\xFF'::BLOB bl, uuid() u, '{"a": 1}'::JSON j,
          'POINT (1 2)'::GEOMETRY g, [[1, NULL], []] l, {'a b': [uuid()], c: {d: true}} st, MAP {'k': [1.5]} m
        """,
        "INSERT INTO kinds (i4) VALUES (NULL)",
        "CREATE TABLE loose AS SELECT {a: 1}::VARIANT AS v");
    lake.commit(CommitOptions.of("Add more").withAuthor(Author.parse("Ann <ann@example.org>")));
    worker = LocalWorker.reading(lake);
    duck = Analyst.attach(worker.location());
  }

  @AfterAll
  static void close() throws IOException {
    duck.close();
    worker.close();
    lake.close();
  }

  @Test
  void currentTablesViewsAndMacrosComeFromTheCompanion() {
    assertThat(duck.rows("FROM towns.main.towns ORDER BY id"))
        .hasToString("[[2, Liège, null], [4, Namur, 110000]]");
    assertThat(duck.rows("EXPLAIN FROM towns.main.towns WHERE id = 4").toString())
        .contains("DUCKLAKE_SCAN")
        .doesNotContain("VGI_TABLE_SCAN");
    assertThat(duck.one("FROM towns.big")).isEqualTo("Namur");
    assertThat(duck.one("SELECT towns.main.shout('a') || towns.main.shout('b', mark := '?')"))
        .isEqualTo("A!'B?");
    assertThat(column(duck, "FROM towns.main.upto(2)")).containsExactly("0", "1");
    assertThat(
            duck.one(
                "SELECT comment FROM duckdb_tables() WHERE database_name = 'towns' AND table_name = 'towns'"))
        .isEqualTo("Places");
    assertThatThrownBy(() -> duck.run("FROM towns.main.old"))
        .hasMessageContaining("old does not exist");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " AT (VERSION => 'v3')"})
  void everyTypeAndNameIsTheLakesOwn(String at) {
    for (String table : List.of("kinds", "\"odd \"\"one\"\"\".\"it's; a.b\"")) {
      for (String query :
          List.of(
              "SELECT column_name, column_type FROM (DESCRIBE FROM %s)",
              "SELECT COLUMNS(*)::VARCHAR FROM %s ORDER BY ALL")) {
        assertThat(duck.rows(query.formatted("towns." + table + at)))
            .isNotEmpty()
            .isEqualTo(duck.rows(query.formatted("towns_v3." + table)));
      }
    }
    assertThat(duck.one("SELECT typeof(v) || ' ' || v FROM towns.loose" + at))
        .isEqualTo("JSON {\"a\":1}");
  }

  @Test
  void eachVersionIsACompanionThatTheHistoryNames() {
    String branch = "towns_v2_" + draft.id().abbreviated();
    assertThat(
            duck.rows(
                "SELECT seq, alias, message, author, email, refs, len(parents), expired FROM towns.fdl.versions"))
        .hasToString(
            "[[3, towns_v3, Add more, Ann, ann@example.org, [main], 1, false], [2, towns_v2, Rename, %1$s, null, [], 1, false], [2, %2$s, draft, %1$s, null, [draft], 1, false], [1, towns_v1, First, %1$s, null, [2026.1], 0, false]]"
                .formatted(first.author().name(), branch));
    assertThat(column(duck, "SELECT name FROM towns_v1.towns")).containsExactly("Ghent", "Liège");
    assertThat(duck.one("SELECT count(*) FROM " + branch + ".towns")).isEqualTo("3");
    assertThat(duck.rows("SELECT name, kind, alias, is_head FROM towns.fdl.refs"))
        .hasToString(
            "[[draft, branch, "
                + branch
                + ", false], [main, branch, towns_v3, true], [2026.1, tag, towns_v1, false]]");
    assertThat(column(duck, "SELECT seq FROM towns.fdl.versions WHERE seq > 2"))
        .containsExactly("3");
    assertThat(column(duck, "SELECT message FROM towns.fdl.versions AT (VERSION => 'draft')"))
        .containsExactly("draft", "First");
  }

  @Test
  void filesAreListedWithTheirHashes() throws IOException {
    assertThat(
            duck.rows(
                "SELECT kind, rows FROM towns.fdl.files WHERE table_name = 'towns' ORDER BY ALL"))
        .hasToString("[[data, 1], [data, 2], [delete, 1]]");
    List<List<String>> files =
        duck.rows("SELECT path, bytes, sha256 FROM towns.fdl.files AT (VERSION => 1)");
    assertThat(files).hasSize(2);
    for (List<String> file : files) {
      byte[] bytes = Files.readAllBytes(lake.root().resolve(file.get(0)));
      assertThat(file.subList(1, 3))
          .containsExactly("" + bytes.length, DigestUtils.sha256Hex(bytes));
    }
  }

  @Test
  void atTakesAnyRevisionAndGivesThatVersionsColumns() {
    for (String revision :
        List.of(
            "'v1'",
            "1",
            "'2026.1'",
            "'main~2'",
            literal(first.id().abbreviated()),
            literal(first.id().text()))) {
      assertThat(duck.rows("SELECT name, id FROM towns.towns AT (VERSION => " + revision + ")"))
          .hasToString("[[Ghent, 1], [Liège, 2]]");
    }
    assertThat(duck.rows("FROM towns.towns AT (VERSION => 'v2')")).hasToString("[[2, Liège]]");
    assertThat(duck.one("FROM towns.old AT (VERSION => 'v1')")).isEqualTo("7");
    assertThat(
            duck.one(
                "SELECT count(*) FROM towns.towns AT (TIMESTAMP => TIMESTAMPTZ '"
                    + first.createdAt().plusNanos(1000)
                    + "') WHERE name = 'Ghent'"))
        .isEqualTo("1");
    assertThat(
            duck.one(
                "SELECT name FROM towns.towns d AT (VERSION => 'draft') ANTI JOIN towns.towns o AT (VERSION => 1) USING (id)"))
        .isEqualTo("Draft");
    assertThat(
            duck.rows("EXPLAIN ANALYZE FROM towns.towns AT (VERSION => 1) WHERE id = 2").toString())
        .contains("Filters: id=2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "towns AT (VERSION => 'mian') | Unknown branch, tag or version \"mian\"",
        "towns AT (VERSION => 9) | main is at v3",
        "towns AT (TIMESTAMP => DATE '2001-01-01') | No version existed",
        "kinds AT (VERSION => 1) | has no table \"main.kinds\"",
        "big AT (VERSION => 3) | is a view"
      })
  void atSaysWhatItCannotFind(String table, String error) {
    assertThatThrownBy(() -> duck.run("FROM towns." + table)).hasMessageContaining(error);
  }

  @Test
  void releasesCanPinAnAttach() {
    assertThat(
            column(
                duck,
                "SELECT unnest(releases).version FROM vgi_catalogs("
                    + literal(worker.location())
                    + ")"))
        .containsExactly("v3", "v2", draft.id().text(), "2026.1", "v1");
    try (Duck pinned =
        Analyst.attach(worker.location(), "data_version_spec '2026.1'", "READ_ONLY")) {
      assertThat(pinned.rows("FROM towns.towns")).hasToString("[[1, Ghent], [2, Liège]]");
      assertThat(
              pinned.one(
                  "SELECT tags['vgi_resolved_data_version'] FROM duckdb_databases() WHERE database_name = 'towns'"))
          .isEqualTo(first.id().text());
      pinned.run("DETACH towns");
      assertThatThrownBy(
              () -> pinned.run(Analyst.attachment(worker.location(), "data_version_spec 'nope'")))
          .hasMessageContaining("Unknown branch, tag or version \"nope\"");
    }
  }

  @Test
  void nothingCanBeWritten() throws IOException {
    Map<Path, String> before = hashes();
    for (String database : List.of("towns", "towns_v3", "towns_v1")) {
      for (String write :
          List.of(
              "INSERT INTO %s.main.towns (id) VALUES (9)",
              "DELETE FROM %s.main.towns",
              "UPDATE %s.main.towns SET id = 0",
              "CREATE TABLE %s.main.t AS SELECT 1",
              "DROP TABLE %s.main.towns")) {
        assertThatThrownBy(() -> duck.run(write.formatted(database)))
            .hasMessageFindingMatch("read-only|does not support|Can only (delete|update)");
      }
    }
    assertThatThrownBy(
            () -> duck.run("COPY (SELECT 1 AS id) TO 'fdl://main/towns' (FORMAT 'towns.fdl')"))
        .hasMessageContaining("--writable");
    assertThat(hashes()).isEqualTo(before);
  }

  private static Map<Path, String> hashes() throws IOException {
    Map<Path, String> hashes = new TreeMap<>();
    try (Stream<Path> files = Files.walk(lake.root())) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        hashes.put(file, DigestUtils.sha256Hex(Files.readAllBytes(file)));
      }
    }
    return hashes;
  }
}
