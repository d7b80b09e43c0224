package dev.fdl.iceberg;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.CommitOptions;
import dev.fdl.CompactOptions;
import dev.fdl.FdlException;
import dev.fdl.LoadOptions;
import dev.fdl.Progress;
import dev.fdl.Ref;
import dev.fdl.Repo;
import dev.fdl.RepoOptions;
import dev.fdl.RetentionOptions;
import dev.fdl.Revision;
import dev.fdl.VerifyOptions;
import dev.fdl.VerifyResult;
import dev.fdl.Version;
import dev.fdl.store.FaultyStore;
import dev.fdl.store.Store;
import dev.fdl.stores.Stores;
import dev.fdl.testing.ManyFiles;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an export writes, and what becomes of it. The tests in Python and Spark read the rows. */
class ExportTest {
  private static final String DECLARED =
      "[iceberg]\nbranches = [\"main\"]\nbase = \"https://example.org/towns/\"\n";

  @TempDir Path folder;
  private TestLake lake;

  @BeforeEach
  void start() {
    lake = TestLake.in(folder);
  }

  @AfterEach
  void stop() {
    lake.close();
  }

  private IcebergExport export(String revision) {
    return export(TestLake.store(lake.root()), revision);
  }

  private static IcebergExport export(Store store, String revision) {
    return Iceberg.export(store, TestLake.options(), Revision.of(revision), Optional.empty());
  }

  private List<Path> exported(String suffix) throws IOException {
    try (Stream<Path> files = Files.walk(lake.root().resolve("iceberg"))) {
      return files
          .filter(file -> Files.isRegularFile(file) && file.toString().endsWith(suffix))
          .sorted()
          .toList();
    }
  }

  private List<VerifyResult.Finding> findings(boolean deep) {
    VerifyResult result = lake.repo().verify(VerifyOptions.defaults().withDeep(deep));
    assertThat(result.damage()).isEmpty();
    return result.warnings();
  }

  private void pruneToTips() {
    lake.repo()
        .prune(
            lake.repo()
                .planPrune(RetentionOptions.defaults().withKeep(1).withGrace(Duration.ZERO)));
  }

  @Test
  void aFileIsConvertedOnceWhateverHappensAroundIt() throws IOException {
    lake.sql(
            "CREATE TABLE t AS SELECT range::UINTEGER AS n FROM range(9)",
            "CREATE TABLE plain AS FROM range(3)")
        .commit("Load");
    assertThat(export("main").tables())
        .extracting(table -> table.table() + " " + table.mode())
        .containsExactlyInAnyOrder("main.t CONVERTED", "main.plain DIRECT");
    List<Path> converted = exported(".rows.parquet");

    lake.sql(
            "DELETE FROM t WHERE n = 3",
            "ALTER TABLE t RENAME n TO m",
            "ALTER TABLE t ADD note VARCHAR")
        .commit("Edit");
    export("main");
    assertThat(exported(".rows.parquet")).hasSize(1).isEqualTo(converted);
    assertThat(exported(".deletes.parquet")).hasSize(1);

    FaultyStore store = new FaultyStore(TestLake.store(lake.root()));
    export(store, "main");
    assertThat(store.calls()).noneMatch(call -> call.is(FaultyStore.Op.WRITE, "iceberg/files/"));
  }

  @Test
  void anAppendToALargeTableWritesOneManifest() throws IOException {
    ManyFiles.create(lake, "t", 1100);
    lake.commit("Load");
    export("main");
    int before = exported(".data.avro").size();
    lake.sql("INSERT INTO t (c0) VALUES (1)").commit("One file");
    assertThat(Path.of(export("main").tables().get(0).metadata()))
        .content()
        .contains("\"total-records\": \"1101\"");
    assertThat(before).isGreaterThan(2);
    assertThat(exported(".data.avro")).hasSize(before + 1);
  }

  @Test
  void whatIcebergCannotShowIsLeftOutByName() {
    lake.sql(
            "CREATE TABLE nanos AS SELECT [now()::TIMESTAMP_NS] AS at",
            "CREATE TABLE endless AS SELECT 'infinity'::DATE AS until",
            "CREATE TABLE later AS SELECT 1 AS n",
            "ALTER TABLE later ADD until TIMESTAMP DEFAULT '-infinity'",
            "CREATE TABLE \"../up\" (n INTEGER)",
            "CREATE TABLE \"É\" (n INTEGER)",
            "CREATE TABLE \"é\" (n INTEGER)",
            "CREATE VIEW seen AS SELECT 1 AS n",
            "CREATE TABLE \"<b>\" (Größe INTEGER)")
        .commit("Load");
    IcebergExport done = export("main");
    assertThat(done.tables()).extracting(IcebergExport.Table::table).containsExactly("main.<b>");
    Map<String, String> reasons =
        done.leftOut().stream()
            .collect(toMap(IcebergExport.Omission::table, IcebergExport.Omission::reason));
    Map.of(
            "nanos",
            "timestamp_ns",
            "endless",
            "infinity",
            "later",
            "infinity",
            "../up",
            "address",
            "É",
            "case",
            "é",
            "case",
            "seen",
            "view")
        .forEach((name, word) -> assertThat(reasons.get("main." + name)).as(name).contains(word));
    assertThat(Path.of(done.catalog(), "v1/namespaces/main/tables/index.html"))
        .content()
        .contains("\\u003cb>")
        .doesNotContain("<", "nanos");
    assertThat(Path.of(done.catalog(), "v1/namespaces/main/tables/<b>"))
        .content()
        .contains("Gr\\u00f6\\u00dfe");
  }

  @Test
  void erasedRowsLeaveTheExportsToo() throws IOException {
    lake.sql(
            "CREATE TABLE people AS SELECT 'person ' || range AS name, range::UINTEGER AS n FROM range(3)",
            "CREATE TABLE kept AS SELECT 1::UBIGINT AS n")
        .commit("Load");
    export("v1");
    export("main");
    lake.sql("DELETE FROM people WHERE n = 2").commit("Forget");
    lake.repo().compact(CompactOptions.defaults().withAll(true));
    Path own = Files.writeString(lake.root().resolve("iceberg/files/notes.txt"), "The user's own");
    export("main");
    String names =
        "SELECT DISTINCT name FROM read_parquet('%s/iceberg/files/*.rows.parquet', union_by_name = true) WHERE name IS NOT NULL ORDER BY 1"
            .formatted(lake.root());
    assertThat(lake.rows(names)).hasSize(3);

    pruneToTips();
    assertThat(lake.rows(names)).containsExactly(List.of("person 0"), List.of("person 1"));
    assertThat(exported(".metadata.json")).hasSize(2);
    assertThat(exported("config")).containsExactly(lake.root().resolve("iceberg/main/v1/config"));
    assertThat(own).exists();
    assertThat(findings(true)).isEmpty();
  }

  @Test
  void anExportThatIsCutShortAnywhereIsFinishedByTheNextOrGoesWithItsVersion() throws IOException {
    lake.sql("CREATE TABLE t (n UINTEGER)").commit("Create");
    export("main");
    for (int step = 1; ; step++) {
      lake.sql("INSERT INTO t VALUES (" + step + ")").commit("Add");
      AtomicInteger left = new AtomicInteger(step);
      FaultyStore store =
          new FaultyStore(TestLake.store(lake.root()))
              .before(
                  call -> {
                    if (call.op() == FaultyStore.Op.WRITE && left.decrementAndGet() == 0) {
                      throw new IOException("The disk is gone");
                    }
                  });
      try {
        export(store, "main");
        break;
      } catch (FdlException cutShort) {
        assertThat(cutShort).hasMessageContaining("The disk is gone");
      }
      if (step % 3 == 0) {
        export("main");
        assertThat(findings(true)).isEmpty();
      }
    }
    lake.sql("DROP TABLE t").commit("Drop");
    pruneToTips();
    assertThat(exported("")).isEmpty();
  }

  @Test
  void aPieceThatASweepTakesMeanwhileIsWrittenAgain() throws IOException {
    lake.sql("CREATE TABLE t AS FROM range(3)").commit("Load");
    AtomicBoolean hasSwept = new AtomicBoolean();
    FaultyStore store =
        new FaultyStore(TestLake.store(lake.root()))
            .after(
                call -> {
                  if (call.path().endsWith(".data.avro") && !hasSwept.getAndSet(true)) {
                    Files.delete(lake.root().resolve(call.path()));
                  }
                });
    export(store, "main");
    assertThat(hasSwept).isTrue();
    assertThat(exported(".data.avro")).hasSize(1);
  }

  @Test
  void theCatalogEndsAtTheNewestVersionIfTheBranchMovesMeanwhile() {
    lake.sql("CREATE TABLE old AS FROM range(3)").commit("Load");
    AtomicBoolean hasRaced = new AtomicBoolean();
    FaultyStore store =
        new FaultyStore(TestLake.store(lake.root()))
            .before(
                call -> {
                  if (call.is(FaultyStore.Op.WRITE, "iceberg/main/") && !hasRaced.getAndSet(true)) {
                    lake.sql("ALTER TABLE old RENAME TO new").commit("Rename");
                    export("main");
                  }
                });
    Path tables = Path.of(export(store, "main").catalog(), "v1/namespaces/main/tables");
    assertThat(tables.toFile().list()).containsExactlyInAnyOrder("index.html", "new");
  }

  @Test
  void verifyNamesALostOrChangedFileAndTheAdviceWorks() throws IOException {
    lake.sql("CREATE TABLE t AS FROM range(3)").commit("Load");
    export("main");
    Path manifest = exported(".data.avro").get(0);
    Files.write(manifest, new byte[(int) Files.size(manifest)]);
    assertThat(findings(false)).isEmpty();
    assertThat(findings(true))
        .singleElement()
        .satisfies(found -> assertThat(found.problem()).startsWith("is damaged"));
    Files.delete(manifest);
    assertThat(findings(false))
        .singleElement()
        .satisfies(found -> assertThat(lake.root().resolve(found.path())).isEqualTo(manifest));
    export("main");
    assertThat(findings(true)).isEmpty();
  }

  @Test
  void aDeclaredBranchIsExportedAtEachPublishAndAMirrorGetsItsOwn() throws IOException {
    lake.sql("CREATE TABLE t AS SELECT 1 AS n");
    assertThat(lake.repo().declare(lake.work(), DECLARED).toToml()).isEqualTo(DECLARED);
    Path config = lake.root().resolve("iceberg/main/v1/config");
    Version first = lake.commit("Load");
    assertThat(config).content().contains(first.id().text());
    // From the second on, these take the quick way.
    for (int i = 0; i < 3; i++) {
      Version appended =
          lake.repo()
              .load(
                  LoadOptions.of(
                      LoadOptions.Mode.APPEND,
                      "t",
                      lake.parquet(folder.resolve("more.parquet"), "SELECT 2 AS n"),
                      CommitOptions.of("Add")))
              .orElseThrow();
      assertThat(config).content().contains(appended.id().text());
    }
    lake.repo().createRef(Ref.Kind.BRANCH, "draft", Revision.head());
    assertThat(lake.root().resolve("iceberg/draft")).doesNotExist();
    assertThat(config.resolveSibling("namespaces/main/tables/t"))
        .content()
        .contains("https://example.org/towns/")
        .doesNotContain(folder.toString());

    Path mirror = folder.resolve("mirror");
    lake.repo().mirror(Stores.open(mirror.toString()));
    assertThat(mirror.resolve("iceberg/main/v1/namespaces/main/tables/t"))
        .content()
        .contains(mirror + "/iceberg/files/")
        .doesNotContain("example.org");
  }

  @Test
  void aPublishStandsAndSaysSoIfItsExportFails() throws IOException {
    lake.sql("CREATE TABLE t AS SELECT 1 AS n").repo().declare(lake.work(), DECLARED);
    Files.writeString(lake.root().resolve("iceberg"), "A file in the way");
    List<String> notes = new ArrayList<>();
    Progress listener =
        new Progress() {
          @Override
          public void update(String task, long done, long total) {}

          @Override
          public void note(String text) {
            notes.add(text);
          }
        };
    try (Repo repo = lake.repo().reopen(listener)) {
      assertThat(repo.commit(lake.work(), "Load").version())
          .contains(repo.resolve(Revision.head()));
    }
    assertThat(notes)
        .singleElement()
        .asString()
        .startsWith("warning: The version is published")
        .contains("fdl iceberg");
  }

  @Test
  void aDeclarationThatCouldExportNothingIsRefused() {
    Map.of(
            "[iceberg]\nbase = 'https://example.org/'",
            "names no branch",
            "[iceberg]\nbranches = ['Main']",
            "not a valid name",
            "[iceberg]\nbranch = ['main']",
            "no setting",
            "[iceberg]\nbranches = ['main']\nbase = 'towns'",
            "web address")
        .forEach(
            (toml, problem) ->
                assertThatThrownBy(() -> lake.repo().declare(lake.work(), toml))
                    .hasMessageContaining(problem));
  }

  @Test
  void exportedFilesThatCouldNotBeDeletedGoAtTheNextPrune() throws IOException {
    lake.sql("CREATE TABLE t AS SELECT 1::UINTEGER AS n").commit("Load");
    export("main");
    lake.sql("DROP TABLE t").commit("Drop");
    FaultyStore store =
        new FaultyStore(TestLake.store(lake.root()))
            .failDeletes(key -> key.path().endsWith(".rows.parquet"));
    try (Repo repo = Repo.open(store)) {
      assertThat(repo.prune(repo.planPrune(RetentionOptions.defaults().withKeep(1))).failures())
          .hasSize(1);
    }
    pruneToTips();
    assertThat(exported("")).isEmpty();
  }

  @Test
  void anExportOutlastsAPruneThatHadAlreadyChosenItsFiles() throws Exception {
    lake.sql("CREATE TABLE t AS FROM range(3)").commit("Load");
    export("main");
    lake.sql("CREATE TABLE u AS FROM range(3)").commit("More");
    CountDownLatch isWaiting = new CountDownLatch(1);
    RepoOptions options =
        TestLake.options()
            .withProgress(
                (task, done, total) -> {
                  if (task.startsWith("Waiting")) {
                    isWaiting.countDown();
                  }
                });
    FutureTask<IcebergExport> exporting =
        new FutureTask<>(
            () -> {
              try {
                return Iceberg.export(
                    TestLake.store(lake.root()), options, Revision.head(), Optional.empty());
              } finally {
                isWaiting.countDown();
              }
            });
    AtomicBoolean hasStarted = new AtomicBoolean();
    FaultyStore store =
        new FaultyStore(TestLake.store(lake.root()))
            .before(
                call -> {
                  if (call.is(FaultyStore.Op.DELETE, "iceberg/") && !hasStarted.getAndSet(true)) {
                    new Thread(exporting).start();
                    assertThatCode(isWaiting::await).doesNotThrowAnyException();
                  }
                });
    try (Repo repo = Repo.open(store)) {
      repo.prune(repo.planPrune(RetentionOptions.defaults().withKeep(1)));
    }
    assertThat(hasStarted).isTrue();
    assertThat(exporting.get().tables()).hasSize(2);
    assertThat(findings(true)).isEmpty();
  }

  @Test
  void aCatalogForTheWebKeepsItsAddress() {
    lake.sql("CREATE TABLE t AS FROM range(3)").commit("Load");
    Iceberg.export(
        TestLake.store(lake.root()),
        TestLake.options(),
        Revision.head(),
        Optional.of("https://example.org/towns"));
    lake.sql("CREATE TABLE u AS FROM range(3)").commit("More");
    assertThat(export("main").tables())
        .hasSize(2)
        .allSatisfy(table -> assertThat(Path.of(table.metadata())).exists());
    assertThat(lake.root().resolve("iceberg/main/v1/namespaces/main/tables/u"))
        .content()
        .contains("https://example.org/towns/")
        .doesNotContain(folder.toString());
  }
}
