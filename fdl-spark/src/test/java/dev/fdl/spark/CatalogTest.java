package dev.fdl.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.Author;
import dev.fdl.CheckoutOptions;
import dev.fdl.CommitOptions;
import dev.fdl.MergeOptions;
import dev.fdl.Ref;
import dev.fdl.Repo;
import dev.fdl.RepoOptions;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.stores.Stores;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CatalogTest {
  @TempDir static Path shared;
  private static TestLake lake;
  private static Version first;
  private static Version second;

  @BeforeAll
  static void publish() {
    lake = new TestLake(shared);
    lake.commit("CREATE TABLE gone AS SELECT 1 AS n");
    first = lake.commit("DROP TABLE gone", "CREATE TABLE towns AS SELECT 'Ghent' AS name");
    lake.repo.createRef(Ref.Kind.TAG, "early", Revision.head());
    second =
        lake.commit(
            "INSERT INTO towns VALUES ('Oslo')",
            "COMMENT ON COLUMN towns.name IS 'In English'",
            "CREATE SCHEMA \"Odd 'one'\"",
            "CREATE TABLE \"Odd 'one'\".\"a.b\" AS SELECT 7 AS \"x.y `z`\"",
            "CREATE VIEW cities AS FROM towns");
    lake.repo.expire(lake.repo.planExpire(List.of(Revision.of("v1"))));
  }

  @AfterAll
  static void close() {
    lake.close();
  }

  @Test
  void listsAndDescribes() {
    String name = lake.catalog();
    assertThat(lake.spark("SHOW NAMESPACES IN " + name))
        .containsExactly("`Odd 'one'`", "fdl", "main");
    assertThat(lake.spark("SHOW TABLES IN $")).containsExactly("main|towns|false");
    assertThat(lake.spark("DESCRIBE $.TOWNS")).containsExactly("name|string|In English");
    assertThat(lake.spark("SELECT * FROM " + name + ".`odd 'one'`.`a.b` WHERE `x.y ``z``` = 7"))
        .containsExactly("7");
    assertThat(lake.spark("SELECT seq, refs, expired FROM " + name + ".fdl.versions"))
        .containsExactly("1|[]|true", "2|[early]|false", "3|[main]|false");
    assertThatThrownBy(() -> lake.spark("SHOW TABLES IN " + name + ".nowhere"))
        .isInstanceOf(NoSuchNamespaceException.class);
    assertThatThrownBy(() -> lake.spark("SELECT * FROM $.cities"))
        .hasMessageContaining("is a view");
  }

  @Test
  void readsAnyRevision() {
    for (String revision : List.of("'v2'", "2", "'early'", "'main~1'", "'" + first.id() + "'")) {
      assertThat(lake.spark("SELECT * FROM $.towns VERSION AS OF " + revision))
          .containsExactly("Ghent");
    }
    String table = lake.catalog() + ".main.towns";
    assertThat(LocalSpark.rows(LocalSpark.SESSION.read().option("versionAsOf", "v2").table(table)))
        .containsExactly("Ghent");
    String early = LocalSpark.catalog(Map.of("repo", lake.repo.location(), "ref", "early"));
    assertThat(lake.spark("SELECT * FROM " + early + ".main.towns")).containsExactly("Ghent");
    String back = LocalSpark.catalog(Map.of("repo", lake.repo.location(), "ref", "v3~1"));
    assertThat(lake.spark("SELECT * FROM " + back + ".main.towns")).containsExactly("Ghent");
    assertThat(lake.spark("SELECT * FROM $.towns EXCEPT SELECT * FROM $.towns VERSION AS OF 'v2'"))
        .containsExactly("Oslo");
  }

  @Test
  void countsVersionsAlongItsRefAndReadsAMergedOne(@TempDir Path folder) {
    try (TestLake forked = new TestLake(folder)) {
      Version first = forked.commit("CREATE TABLE t AS FROM range(3) AS r(n)");
      forked.repo.createRef(Ref.Kind.BRANCH, "dev", Revision.of(first.id()));
      forked.commit("INSERT INTO t VALUES (10)");
      forked.repo.checkout(forked.work, CheckoutOptions.of(Revision.of("dev")));
      forked.commit(
          "DELETE FROM t WHERE n = 1",
          "BEGIN; COMMENT ON COLUMN t.n IS 'x'; COMMENT ON COLUMN t.n IS 'y'; COMMIT");
      forked.repo.merge(forked.work, MergeOptions.of(Revision.of("main")));

      String dev = LocalSpark.catalog(Map.of("repo", forked.repo.location(), "ref", "dev"));
      String rows = "SELECT n FROM " + dev + ".main.t";
      assertThat(forked.spark(rows + " VERSION AS OF 2")).containsExactlyInAnyOrder("0", "2");
      assertThat(forked.spark(rows)).containsExactlyInAnyOrder("0", "2", "10");
    }
  }

  @Test
  void readsAsOfATime(@TempDir Path folder) {
    try (TestLake dated = new TestLake(folder)) {
      for (String day : List.of("2026-01-01", "2026-02-01")) {
        dated.sql("CREATE OR REPLACE TABLE t AS SELECT '" + day + "' AS day");
        Clock clock = Clock.fixed(Instant.parse(day + "T00:00:00Z"), ZoneOffset.UTC);
        try (Repo repo =
            Repo.open(
                Stores.open(dated.repo.location()), RepoOptions.defaults().withClock(clock))) {
          repo.commit(dated.work, CommitOptions.of(day).withAuthor(Author.parse("Tester")));
        }
      }
      // The session's zone is 5:30 ahead.
      assertThat(dated.spark("SELECT * FROM $.t TIMESTAMP AS OF '2026-02-01 05:29:59'"))
          .containsExactly("2026-01-01");
      Dataset<Row> later =
          LocalSpark.SESSION
              .read()
              .option("timestampAsOf", "2026-02-01 05:30:00")
              .table(dated.catalog() + ".main.t");
      assertThat(LocalSpark.rows(later)).containsExactly("2026-02-01");
      assertThatThrownBy(() -> dated.spark("SELECT * FROM $.t TIMESTAMP AS OF '2025-01-01'"))
          .hasMessageContaining("No version existed");
    }
  }

  @Test
  void saysWhatIsMissing() {
    FdlCatalog catalog = new FdlCatalog();
    catalog.initialize("x", new CaseInsensitiveStringMap(Map.of("repo", lake.repo.location())));
    Identifier odd = Identifier.of(new String[] {"Odd 'one'"}, "a.b");
    assertThat(catalog.tableExists(odd)).isTrue();
    assertThatThrownBy(() -> catalog.loadTable(odd, "v2")).isInstanceOf(NoSuchTableException.class);
    assertThatThrownBy(() -> lake.spark("SELECT * FROM $.gone"))
        .hasMessageContaining("TABLE_OR_VIEW_NOT_FOUND");
    assertThatThrownBy(() -> lake.spark("SELECT * FROM $.gone VERSION AS OF 'v1'"))
        .hasMessageContaining("has expired");
    assertThatThrownBy(() -> lake.spark("SELECT * FROM $.towns VERSION AS OF 'erly'"))
        .hasMessageContainingAll("Unknown branch, tag or version", "early");
    assertThatThrownBy(() -> lake.spark("SHOW NAMESPACES IN " + LocalSpark.catalog(Map.of())))
        .hasMessageContaining("names no repository");
    String nowhere = LocalSpark.catalog(Map.of("repo", shared.resolve("nowhere").toString()));
    assertThatThrownBy(() -> lake.spark("SHOW NAMESPACES IN " + nowhere))
        .hasMessageContaining("is not an fdl repository");
    String typo = LocalSpark.catalog(Map.of("repo", lake.repo.location(), "rev", "early"));
    assertThatThrownBy(() -> lake.spark("SHOW NAMESPACES IN " + typo))
        .hasMessageContaining("Unknown setting");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DELETE FROM $.towns",
        "UPDATE $.towns SET name = 'Rome'",
        "TRUNCATE TABLE $.towns",
        "DELETE FROM $.towns WHERE name = 'Rome'",
        "DROP TABLE $.towns PURGE",
        "MERGE INTO $.towns t USING (SELECT 'Rome' AS name) s ON t.name = s.name WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT *",
        "ALTER TABLE $.towns ADD COLUMN n INT",
        "ALTER TABLE $.towns RENAME TO places",
        "DROP NAMESPACE $ CASCADE"
      })
  void refusesOtherWritesWithTheWayToDoThem(String sql) {
    assertThatThrownBy(() -> lake.spark(sql))
        .hasMessageContainingAll("can only create", "fdl run REPO --sql FILE");
    assertThat(lake.repo.resolve(Revision.head())).isEqualTo(second);
  }

  @Test
  void staysOnOneVersionWhileTheBranchMoves(@TempDir Path folder) {
    try (TestLake moving = new TestLake(folder)) {
      String name = moving.catalog();
      assertThat(moving.spark("SELECT * FROM " + name + ".fdl.versions")).isEmpty();
      moving.commit("CREATE TABLE a AS SELECT 1 AS n", "CREATE TABLE b AS SELECT 1 AS n");
      Dataset<Row> planned = LocalSpark.SESSION.table(name + ".main.a");
      Committing.change = () -> moving.commit("UPDATE a SET n = 2", "UPDATE b SET n = 2");
      LocalSpark.SESSION.conf().set("spark.sql.catalog.committing", Committing.class.getName());
      assertThat(moving.spark("SELECT a.n, b.n FROM $.a, committing.x.y, $.b"))
          .containsExactly("1|1");
      assertThat(LocalSpark.rows(planned)).containsExactly("1");
      assertThat(moving.spark("SELECT a.n, b.n FROM $.a, $.b")).containsExactly("2|2");
    }
  }

  /** A catalog that commits when Spark turns to it, between two tables of one query. */
  public static final class Committing
      extends org.apache.spark.sql.execution.datasources.v2.jdbc.JDBCTableCatalog {
    static Runnable change;

    @Override
    public void initialize(String name, CaseInsensitiveStringMap options) {
      change.run();
    }

    @Override
    public String name() {
      return "committing";
    }

    @Override
    public Table loadTable(Identifier table) {
      FdlCatalog other = new FdlCatalog();
      other.initialize("other", new CaseInsensitiveStringMap(Map.of("repo", lake.repo.location())));
      try {
        return other.loadTable(Identifier.of(new String[] {"main"}, "towns"), "early");
      } catch (NoSuchTableException e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
