package dev.fdl.vgi;

import static dev.fdl.common.sql.Sql.literal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.Ref;
import dev.fdl.Revision;
import dev.fdl.VerifyOptions;
import dev.fdl.store.FaultyStore;
import dev.fdl.stores.Stores;
import dev.fdl.testing.Duck;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Commits from SQL. */
@NeedsVgi
class CopyTest {
  @TempDir Path folder;
  private TestLake lake;
  private FaultyStore store;
  private LocalWorker worker;
  private Duck duck;
  private final List<String> endings = new CopyOnWriteArrayList<>();

  @BeforeEach
  void attachAnEmptyRepository() throws IOException {
    lake = TestLake.in(folder);
    store = new FaultyStore(Stores.open(lake.root().toString()));
    worker = new LocalWorker(store, true);
    worker.onRequest("table_buffering_destructor", endings::add);
    duck = Analyst.attach(worker.location());
  }

  @AfterEach
  void leavesNoSpool() throws IOException {
    duck.close();
    worker.close();
    lake.close();
    // Other spools may be there, from another run of the tests.
    assertThat(endings).isNotEmpty();
    assertThat(spoolIds()).noneMatch(endings.toString()::contains);
  }

  private static List<String> spoolIds() throws IOException {
    try (Stream<Path> files = Files.list(Path.of(System.getProperty("java.io.tmpdir")))) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(name -> name.startsWith("fdl-copy-"))
          .map(name -> name.substring("fdl-copy-".length()))
          .toList();
    }
  }

  private static String copy(String query, String target, String options) {
    return "COPY (%s) TO %s (FORMAT 'towns.fdl'%s)"
        .formatted(query, literal("fdl://" + target), options.isEmpty() ? "" : ", " + options);
  }

  private List<String> log() {
    return lake.repo().log().stream()
        .map(version -> version.author() + ": " + version.message())
        .toList();
  }

  @Test
  void writesToALakeThatRequiresCommitMessages() {
    lake.sql("CREATE TABLE t (i INT)", "CALL lake.set_option('require_commit_message', true)")
        .commit("Load");
    duck.run(copy("SELECT 7 AS i", "main/t", ""));
    assertThat(lake.read("main").one("FROM t")).isEqualTo("7");
  }

  @Test
  void createsAppendsByNameAndReplaces() {
    duck.run(
        copy(
            "SELECT 1 AS id, 'Ghent' AS name, 5.5 AS area",
            "main/main.towns",
            "message 'It''s new', author 'Ann <a@example.org>'"),
        copy("SELECT 'Liège' AS NAME, '2' AS id", "main/Towns", ""),
        copy("SELECT 3 AS id WHERE false", "main/towns", ""));
    assertThat(duck.rows("FROM towns.towns AT (VERSION => 'main')"))
        .hasToString("[[1, Ghent, 5.5], [2, Liège, null]]");
    duck.run(
        copy("SELECT true AS other", "HEAD/towns", "mode 'overwrite'"),
        "DETACH towns",
        Analyst.attachment(worker.location()));
    assertThat(duck.rows("FROM towns.towns")).hasToString("[[true]]");
    assertThat(duck.one("SELECT count(*) FROM towns_v2.towns")).isEqualTo("2");
    assertThat(log())
        .containsExactly(
            "tester: Replace main.towns",
            "tester: Append to main.Towns",
            "Ann <a@example.org>: It's new");
    assertThat(lake.repo().verify(VerifyOptions.defaults()).isIntact()).isTrue();
  }

  @Test
  void aReplaceDropsNoCommitThatTheSessionHasNotSeen() {
    lake.sql("CREATE TABLE t AS SELECT 1 AS n", "CREATE TABLE u AS SELECT 1 AS n").commit("One");
    try (Duck session = Analyst.attach(worker.location())) {
      lake.sql("INSERT INTO t VALUES (2)").commit("Unseen");
      session.run(copy("SELECT -n AS n FROM towns.u", "main/u", "mode 'replace'"));
      assertThatThrownBy(
              () -> session.run(copy("SELECT -n AS n FROM towns.t", "main/t", "mode 'replace'")))
          .hasMessageContaining("read it AT (VERSION => 'main'). Then write mode 'overwrite'");
      session.run(
          copy("SELECT -n AS n FROM towns.t AT (VERSION => 'main')", "main/t", "mode 'overwrite'"));
    }
    assertThat(lake.read("main").rows("FROM t UNION ALL FROM u ORDER BY n"))
        .hasToString("[[-2], [-1], [-1]]");
  }

  @Test
  void aCopyCannotReachARepositoryThatAnotherHasReplaced() throws IOException {
    try (TestLake other = TestLake.in(Files.createDirectory(folder.resolve("other")));
        LocalWorker second = new LocalWorker(Stores.open(other.root().toString()), true)) {
      duck.run(copy("SELECT 1 AS n", "main/t", ""), "DETACH towns");
      for (String name : List.of("'towns'", "'other'")) {
        assertThatThrownBy(
                () -> duck.run(Analyst.attachment(second.location()).replace("'towns'", name)))
            .hasMessageContainingAll("one_writable_repository", lake.root().toString());
      }
      duck.run(Analyst.attachment(worker.location()), copy("SELECT 2 AS n", "main/t", ""));
      assertThat(log()).hasSize(2);
    }
  }

  @Test
  void aValueThatWouldChangeIsRefused() {
    lake.sql("CREATE TABLE alarms (x TIMETZ)").commit("Create");
    String zoned = copy("SELECT '10:00:00+05'::TIMETZ AS x", "main/alarms", "");
    assertThatThrownBy(() -> duck.run(zoned)).hasMessageContaining("SET arrow_lossless_conversion");
    duck.run(copy("SELECT 9007199254740993::HUGEINT AS n", "main/exact", ""));

    duck.run(
        "SET arrow_lossless_conversion = true",
        zoned,
        copy("FROM (VALUES (7::HUGEINT), (NULL)) v(n)", "main/small", ""));
    for (String value : List.of("9007199254740993::HUGEINT", "~0::UHUGEINT")) {
      assertThatThrownBy(() -> duck.run(copy("SELECT " + value + " AS n", "main/large", "")))
          .hasMessageContaining("Cast it to DECIMAL(38, 0)");
    }
    assertThat(
            lake.read("main")
                .rows(
                    "SELECT x::VARCHAR, exact.n, small.n FROM alarms, exact, small WHERE small.n > 0"))
        .hasToString("[[05:00:00+00, 9007199254740993, 7]]");
  }

  @Test
  void keepsTypesOrderAndOddNames() {
    duck.run(
        "SET arrow_lossless_conversion = true",
        """
        CREATE TABLE source AS SELECT range AS "n; ""x", uuid() AS u, range % 3 = 0 AS b, to_json(range) AS j,
          ['lo', 'hi'][range // 3000 + 1]::ENUM('lo', 'hi') AS e, {a: [range, NULL], m: MAP {'k': 1.5}} AS s,
          to_timestamp(range) AS t FROM range(7000)
        """,
        copy("FROM source WHERE false", "main/empty", ""));
    lake.repo().createRef(Ref.Kind.BRANCH, "team/new", Revision.head());
    duck.run(copy("FROM source", "team/new/\"a.b\".\"c/\"\"d'\"", ""));
    Duck reader = lake.read("team/new");
    for (String query :
        List.of(
            "SELECT COLUMNS(*)::VARCHAR FROM %s",
            "SELECT column_name, column_type FROM (DESCRIBE %s) WHERE column_name <> 'e'")) {
      assertThat(reader.rows(query.formatted("\"a.b\".\"c/\"\"d'\"")))
          .isEqualTo(duck.rows(query.formatted("source")));
    }
    assertThat(reader.one("SELECT count(u) FROM empty")).isEqualTo("0");
  }

  @Test
  void whatFailsPublishesNothing() {
    duck.run(copy("SELECT 1 AS id", "main/t", ""));
    lake.repo().createRef(Ref.Kind.TAG, "done", Revision.head());
    Map.of(
            copy(
                    "SELECT CASE WHEN range < 9000 THEN 1 ELSE error('late') END AS id FROM range(10000)",
                    "main/t",
                    ""),
                "late",
            copy("SELECT 1 AS nope", "main/t", ""), "does not have a column with name \"nope\"",
            copy(
                    "SELECT CASE WHEN range < 9000 THEN '1' ELSE 'x' END AS id FROM range(10000)",
                    "main/t",
                    ""),
                "Could not convert",
            copy("SELECT 1 AS id", "mian/t", ""), "Unknown branch",
            copy("SELECT 1 AS id", "done/t", ""), "is not a branch",
            copy("SELECT 1 AS id", "main", ""), "does not name a branch and a table",
            copy("SELECT 1 AS id", "main/t", "mode 'merge'"), "is not a mode",
            copy("SELECT 1 AS id", "main/t", "message ' '"), "message is empty")
        .forEach(
            (sql, error) ->
                assertThatThrownBy(() -> duck.run(sql)).cause().hasMessageContaining(error));
    assertThat(log()).hasSize(1);
    assertThat(lake.read("main").one("SELECT count(*) FROM t")).isEqualTo("1");
  }

  @Test
  void aDeclaredCheckStopsItAndShowsTheRows() {
    lake.sql("CREATE TABLE t AS SELECT 1 AS id, 'Ghent' AS name, 10 AS people");
    lake.repo()
        .declare(
            lake.work(),
            """
      [tables.t]
      key = ["id"]
      [checks]
      no_negative_count = "FROM t WHERE people < 0"
      """);
    lake.commit("Declared");
    String rows = "FROM (VALUES (%d, 'Liège', 5), (3, 'Namur', %d)) v(id, name, people)";

    assertThatThrownBy(() -> duck.run(copy(rows.formatted(1, -7), "main/t", "")))
        .cause()
        .hasMessageContainingAll(
            "Nothing was published: 2 checks failed",
            "key of main.t",
            "id = 1, name = Liège, people = 5",
            "no_negative_count: it returns 1 row",
            "id = 3, name = Namur, people = -7",
            "hint: Correct the rows, and run the COPY again.");
    assertThatThrownBy(() -> duck.run(copy(rows.formatted(1, -7), "main/t", "mode 'overwrite'")))
        .cause()
        .hasMessageContainingAll("1 check failed", "no_negative_count", "people = -7");
    assertThat(log()).hasSize(1);

    duck.run(copy(rows.formatted(2, 7), "main/t", ""));
    assertThat(lake.read("main").one("SELECT sum(people) FROM t")).isEqualTo("22");
  }

  @Test
  void racingAppendsBothLandButAReplaceDoesNotUndoARival() throws IOException {
    try (LocalWorker other = new LocalWorker(Stores.open(lake.root().toString()), true);
        Duck rival = Analyst.attach(other.location())) {
      // In the first race both create the table, and in the second both append to it.
      for (int n : new int[] {1, 3}) {
        interruptWith(() -> rival.run(copy("SELECT " + n + " AS n", "main/t", "")));
        duck.run(copy("SELECT " + (n + 1) + " AS n", "main/t", ""));
      }
      interruptWith(() -> rival.run(copy("SELECT 5 AS n", "main/t", "")));
      assertThatThrownBy(() -> duck.run(copy("SELECT 0 AS n", "main/t", "mode 'overwrite'")))
          .hasMessageContaining("Nothing was published");
      // This rival comes sooner, while the rows are still arriving.
      worker.onRequest(
          "table_buffering_process", rows -> rival.run(copy("SELECT 6 AS n", "main/t", "")));
      assertThatThrownBy(() -> duck.run(copy("SELECT 0 AS n", "main/t", "mode 'overwrite'")))
          .hasMessageContaining("Nothing was published");
    }
    assertThat(Analyst.column(lake.read("main"), "FROM t ORDER BY n"))
        .containsExactly("1", "2", "3", "4", "5", "6");
    assertThat(log()).hasSize(6);
  }

  @Test
  void aBranchThatMovesDuringAQueryDoesNotPartColumnsFromRows() {
    duck.run(copy("SELECT 1 AS a, 2 AS b", "main/t", ""));
    lake.checkout("main");
    AtomicBoolean moved = new AtomicBoolean();
    worker.onRequest(
        "catalog_table_get",
        request -> {
          if (!moved.getAndSet(true)) {
            lake.sql("CREATE OR REPLACE TABLE t AS SELECT 20 AS b, 10 AS a").commit("Swapped");
          }
        });
    String query = "SELECT a FROM towns.main.t AT (VERSION => 'main')";
    assertThat(duck.one(query)).isEqualTo("1");
    assertThat(duck.one(query)).isEqualTo("10");
  }

  /** Runs the rival once, when the next commit has its rows and starts to publish. */
  private void interruptWith(Runnable rival) {
    AtomicBoolean done = new AtomicBoolean();
    store
        .heal()
        .before(
            call -> {
              if (call.is(FaultyStore.Op.WRITE, "versions/") && !done.getAndSet(true)) {
                rival.run();
              }
            });
  }

  @Test
  void aRepeatedCombinePublishesOnce() {
    List<String> replies = new CopyOnWriteArrayList<>();
    worker.onRequest("table_buffering_combine", request -> replies.add(worker.answer(request)));
    duck.run(copy("SELECT 1 AS n", "main/t", ""));
    assertThat(replies).singleElement().asString().contains("finalize_state_ids");
    assertThat(log()).hasSize(1);
    assertThat(lake.read("main").one("SELECT count(*) FROM t")).isEqualTo("1");
  }

  @Test
  void aCombineThatIsRepeatedAfterAnUnknownOutcomeIsRefused() {
    AtomicBoolean down = new AtomicBoolean();
    FaultyStore.Hook outage =
        call -> {
          if (down.get()) {
            throw new IOException("No answer");
          }
        };
    store
        .before(outage)
        .after(
            call -> {
              if (call.is(FaultyStore.Op.WRITE, "refs/heads/main")) {
                down.set(true);
                throw new IOException("The reply was lost");
              }
            });
    List<String> replies = new CopyOnWriteArrayList<>();
    worker.onRequest(
        "table_buffering_combine",
        request -> {
          store.heal();
          replies.add(worker.answer(request));
        });
    assertThatThrownBy(() -> duck.run(copy("SELECT 1 AS n", "main/t", "")))
        .hasMessageContaining("The store stopped answering");
    assertThat(replies).singleElement().asString().contains("An earlier try", "may or may not");
    assertThat(log()).hasSize(1);
    assertThat(lake.read("main").one("SELECT count(*) FROM t")).isEqualTo("1");
  }

  @Test
  void aSpoolThatAKilledClientLeftIsRemovedADayLater() throws IOException {
    Path old = Files.createTempDirectory("fdl-copy-");
    Files.setLastModifiedTime(
        Files.createFile(old.resolve("rows")),
        FileTime.from(Instant.now().minus(Duration.ofHours(25))));
    duck.run(copy("SELECT 1 AS n", "main/t", ""));
    assertThat(old).doesNotExist();
  }
}
