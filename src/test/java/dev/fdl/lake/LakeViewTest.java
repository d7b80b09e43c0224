package dev.fdl.lake;

import static dev.fdl.common.sql.Sql.literal;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.fdl.FdlException;
import dev.fdl.History;
import dev.fdl.Ref;
import dev.fdl.Repo;
import dev.fdl.RepoOptions;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.lake.DataFile.SourceName;
import dev.fdl.lake.DataFile.Statistics;
import dev.fdl.lake.LakeType.Scalar;
import dev.fdl.store.Key;
import dev.fdl.stores.Stores;
import dev.fdl.testing.Cli;
import dev.fdl.testing.ManyFiles;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The read model against what DuckDB wrote and reports. */
class LakeViewTest {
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

  @Test
  void everyTypeHasTheNameThatDuckDbGivesIt() {
    // Only a version of an earlier release can have a TIME_NS.
    assertThat(LakeType.of("time_ns", List.of()).sql()).isEqualTo("TIME_NS");
    List<Scalar> scalars =
        Stream.of(Scalar.values()).filter(type -> type != Scalar.TIME_NS).toList();
    List<String> types = new ArrayList<>(scalars.stream().map(Scalar::sql).toList());
    types.addAll(
        List.of(
            "DECIMAL(38,10)",
            "DECIMAL(4,0)",
            "INT[][]",
            "MAP(VARCHAR, STRUCT(\"a \"\"b\" JSON, \"select\" UUID[]))"));
    lake.sql(
        IntStream.range(0, types.size())
            .mapToObj(i -> "c" + i + " " + types.get(i))
            .collect(joining(", ", "CREATE TABLE t (", ")")));
    try (LakeView view = publish()) {
      List<Field> fields = table(view, "t").fields();
      lake.sql(
          fields.stream()
              .map(field -> field.name() + " " + field.type().sql())
              .collect(joining(", ", "CREATE TABLE memory.copy (", ")")));
      String describe = "SELECT column_name, column_type FROM (DESCRIBE %s)";
      assertThat(lake.rows(describe.formatted("memory.copy")))
          .isEqualTo(lake.rows(describe.formatted("t")));
      Iterator<Field> field = fields.iterator();
      for (Scalar scalar : scalars) {
        // DuckDB writes TIMESTAMP_US by its shorter name.
        assertThat(field.next().type())
            .isEqualTo(scalar == Scalar.TIMESTAMP_US ? Scalar.TIMESTAMP : scalar);
      }
      assertThat(fields.get(fields.size() - 1).type().duckLake())
          .isEqualTo("map<varchar, struct<a \"b: json, select: list<uuid>>>");
    }
    assertThat(LakeType.of("int7); DROP", List.of()).sql()).isEqualTo("VARCHAR");
  }

  @Test
  void nestedFieldsHaveTheIdsOfTheParquetFile() {
    lake.sql("CREATE TABLE t AS SELECT 1 AS n, {a: [2], b: MAP {'k': 3}} AS s");
    try (LakeView view = publish()) {
      Table table = table(view, "t");
      assertThat(
              table.fields().stream()
                  .flatMap(Field::flatten)
                  .map(f -> List.of(f.name(), "" + f.id())))
          .hasSize(7)
          .containsExactlyElementsOf(
              lake.rows(
                  "SELECT name, field_id FROM parquet_schema(%s) WHERE field_id IS NOT NULL"
                      .formatted(literal(only(view, "t").location()))));
    }
  }

  @Test
  void tablesAndFieldsKeepTheirIdentityThroughChanges() {
    lake.sql(
        "CREATE SCHEMA s",
        "CREATE TABLE s.old (n INT NOT NULL, gone INT)",
        "INSERT INTO s.old SELECT i, i FROM range(20) r(i)",
        "CREATE TABLE dropped (n INT)");
    Table before;
    try (LakeView view = publish()) {
      before = view.table("s", "old").orElseThrow();
    }
    lake.sql(
        "ALTER TABLE s.old RENAME TO t",
        "ALTER TABLE s.t ALTER n TYPE BIGINT",
        "ALTER TABLE s.t DROP gone",
        "ALTER TABLE s.t ADD added INT DEFAULT 7",
        "COMMENT ON TABLE s.t IS 'A table'",
        "COMMENT ON COLUMN s.t.n IS 'A column'",
        "DROP TABLE dropped");
    try (LakeView view = publish()) {
      assertThat(view.schemas()).containsExactly("main", "s");
      assertThat("" + view.snapshot())
          .isEqualTo(lake.one("SELECT max(snapshot_id) FROM lake.snapshots()"));
      Table table = view.table("S", "T").orElseThrow();
      assertThat(view.tables()).containsExactly(table);
      assertThat(table.uuid()).isEqualTo(before.uuid());
      assertThat(table.comment()).contains("A table");
      assertThat(table.size().rows()).isEqualTo(20);
      assertThat(table.fields())
          .containsExactly(
              new Field(
                  1,
                  "n",
                  Scalar.INT64,
                  false,
                  Optional.empty(),
                  Optional.of("A column"),
                  Set.of("int32"),
                  Optional.empty()),
              new Field(
                  3,
                  "added",
                  Scalar.INT32,
                  true,
                  Optional.of("7"),
                  Optional.empty(),
                  Set.of(),
                  Optional.of(new Field.Default("7", true))));
      assertThat(view.files(before)).hasSize(1);
    }
  }

  @Test
  void namesThatDifferInAnAccentsCaseAreTwoTables() {
    lake.sql("CREATE TABLE \"éa\" (n INT)", "CREATE TABLE \"Éa\" (n INT)");
    try (LakeView view = publish()) {
      assertThat(table(view, "ÉA").name()).isEqualTo("Éa");
      assertThat(table(view, "éA").name()).isEqualTo("éa");
      assertThat(view.table("main", "ea")).isEmpty();
    }
  }

  @Test
  void viewsAndMacrosAreAsDefined() {
    lake.sql(
        "CREATE VIEW v (x) AS SELECT 41 + 1",
        "COMMENT ON VIEW v IS 'A view'",
        "CREATE MACRO m(a) AS a + 1, (a INTEGER, b := 5) AS a * b",
        "CREATE MACRO numbers(n) AS TABLE FROM range(n)",
        "CREATE MACRO gone() AS 1",
        "DROP MACRO gone",
        "CREATE VIEW w AS SELECT 1",
        "DROP VIEW w");
    try (LakeView view = publish()) {
      assertThat(view.views())
          .map(View::schema, View::name, View::comment, View::dialect, View::columnAliases)
          .containsExactly(tuple("main", "v", Optional.of("A view"), "duckdb", "\"x\""));
      assertThat(lake.one(view.views().get(0).sql())).isEqualTo("42");
      assertThat(view.macros())
          .map(Macro::name, Macro::isTable)
          .containsExactly(tuple("m", false), tuple("numbers", true));
      List<Macro.Overload> overloads = view.macros().get(0).overloads();
      assertThat(overloads).map(Macro.Overload::sql).containsExactly("(a + 1)", "(a * b)");
      assertThat(overloads.get(0).parameters())
          .containsExactly(new Macro.Parameter("a", Optional.empty(), Optional.empty()));
      assertThat(overloads.get(1).parameters())
          .containsExactly(
              new Macro.Parameter("a", Optional.of(Scalar.INT32), Optional.empty()),
              new Macro.Parameter(
                  "b", Optional.empty(), Optional.of(new Macro.Default("5", Scalar.INT32))));
    }
  }

  @Test
  void eachFileHasThePartitionThatItWasWrittenUnder() {
    String insert = "INSERT INTO t SELECT %s, DATE '2024-03-01' FROM range(20)";
    lake.sql(
        "CREATE TABLE t (region VARCHAR, d DATE)",
        insert.formatted("'north'"),
        "ALTER TABLE t SET PARTITIONED BY (year(d), region)",
        insert.formatted("'a/b c'"),
        insert.formatted("NULL"),
        "ALTER TABLE t SET PARTITIONED BY (month(d))");
    try (LakeView view = publish()) {
      Table table = table(view, "t");
      var year = new DataFile.PartitionValue(new PartitionKey(2, "year"), Optional.of("2024"));
      var region = new PartitionKey(1, "identity");
      assertThat(table.partitioning()).containsExactly(new PartitionKey(2, "month"));
      assertThat(view.files(table))
          .map(DataFile::partition)
          .containsExactly(
              List.of(),
              List.of(year, new DataFile.PartitionValue(region, Optional.of("a/b c"))),
              List.of(year, new DataFile.PartitionValue(region, Optional.empty())));
      assertThat(view.files(table))
          .map(file -> List.of(file.location()))
          .containsExactlyElementsOf(
              lake.rows("SELECT data_file FROM ducklake_list_files('lake', 't')"));
    }
  }

  @Test
  void statisticsComeForTheFieldsAskedFor() {
    lake.sql("CREATE TABLE t AS SELECT nullif(i, 5) AS n, {x: i / 2} AS s FROM range(20) r(i)");
    try (LakeView view = publish()) {
      Statistics whole =
          new Statistics(Optional.of("0"), Optional.of("19"), OptionalLong.of(1), Optional.empty());
      Statistics halves =
          new Statistics(
              Optional.of("0.0"), Optional.of("9.5"), OptionalLong.of(0), Optional.of(false));
      assertThat(only(view, "t").statistics()).isEqualTo(Map.of(1L, whole, 3L, halves));
      assertThat(view.files(table(view, "t"), List.of(3L)))
          .map(DataFile::statistics)
          .containsExactly(Map.of(3L, halves));
      assertThat(view.files(table(view, "t"), List.of()))
          .map(DataFile::statistics)
          .containsExactly(Map.of());
    }
  }

  @Test
  void anAddedFileNamesItsFields() {
    lake.sql("CREATE TABLE t (n INT, s STRUCT(x INT), region VARCHAR)");
    Path file =
        lake.parquet(
            lake.root().resolve("data/in/region=north/a.parquet"), "SELECT {x: 2} AS s, 1 AS n");
    lake.sql(
        "CALL ducklake_add_data_files('lake', 't', %s)".formatted(literal(file.toString())),
        "ALTER TABLE t RENAME n TO renamed");
    try (LakeView view = publish()) {
      assertThat(only(view, "t").location()).isEqualTo(file.toString());
      assertThat(only(view, "t").names())
          .contains(
              Map.of(
                  1L,
                  new SourceName("n", false),
                  2L,
                  new SourceName("s", false),
                  3L,
                  new SourceName("x", false),
                  4L,
                  new SourceName("region", true)));
    }
  }

  @Test
  void deletesAndSizesAreThoseThatDuckDbLists() throws IOException {
    lake.sql("CREATE TABLE t AS FROM range(100) r(i)", "DELETE FROM t WHERE i < 20")
        .commit("Delete");
    lake.sql("DELETE FROM t WHERE i >= 97");
    try (LakeView view = publish()) {
      DataFile file = only(view, "t");
      DataFile.Deletes deletes = file.deletes().orElseThrow();
      assertThat(List.of(file.storedRows(), deletes.rows(), file.rows()))
          .containsExactly(100L, 23L, 77L);
      assertThat(
              lake.read("HEAD")
                  .rows(
                      "SELECT data_file, data_file_size_bytes, data_file_footer_size, delete_file, delete_file_size_bytes, delete_file_footer_size FROM ducklake_list_files('lake', 't')"))
          .hasToString(
              List.of(
                      List.of(
                          file.location(),
                          file.bytes(),
                          file.footerBytes(),
                          deletes.location(),
                          deletes.bytes(),
                          deletes.footerBytes()))
                  .toString());
      assertThat(deletes.format()).isEqualTo("parquet");
      assertThat(file.firstRowId()).hasValue(0);
      assertThat(file.newestSnapshot()).isEmpty();
      assertThat(file.names()).isEmpty();
      assertThat(file.encrypted()).isFalse();
      for (Key key : List.of(file.key(), deletes.key())) {
        assertThat(view.sha256(key))
            .contains(
                lake.one(
                    "SELECT sha256(content) FROM read_blob(%s)"
                        .formatted(literal(lake.repo().location() + key))));
      }
      assertThat(view.sha256(new Key("data/absent.parquet"))).isEmpty();
    }
  }

  @Test
  void aCompactedFileReplacesItsParts() {
    lake.sql("CREATE TABLE t AS FROM range(20)", "INSERT INTO t FROM range(30)");
    long inserted = Long.parseLong(lake.one("SELECT max(snapshot_id) FROM lake.snapshots()"));
    lake.sql("CALL ducklake_merge_adjacent_files('lake')");
    try (LakeView view = publish()) {
      assertThat(only(view, "t").rows()).isEqualTo(50);
      assertThat(only(view, "t").newestSnapshot()).hasValue(inserted);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {15, 16, 17, 48})
  void pagesJoinWithNoGapOrRepeat(int files) {
    ManyFiles.create(lake, "t", files);
    // The more statistics are asked for, the smaller a page: these leave it 16 files.
    List<Long> fields = LongStream.range(1, 4000).boxed().toList();
    try (LakeView view = publish()) {
      assertThat(view.files(table(view, "t"), fields))
          .allSatisfy(file -> assertThat(file.statistics()).hasSize(ManyFiles.COLUMNS))
          .map(file -> file.firstRowId().orElseThrow())
          .containsExactlyElementsOf(LongStream.range(0, files).boxed().toList());
    }
  }

  @Test
  void aMovedRepositoryReadsWithNoExtension() throws IOException {
    Version version =
        lake.sql("CREATE TABLE t AS FROM range(50)", "DELETE FROM t WHERE range < 20")
            .commit("Add");
    Path moved = Files.move(lake.root(), folder.resolve("moved"));
    RepoOptions options = RepoOptions.defaults().withExtensionDir(folder.resolve("none"));
    try (Repo repo = Repo.open(Stores.open(moved.toString()), options);
        LakeView view = repo.read(version)) {
      assertThatThrownBy(() -> repo.connect(version)).isInstanceOf(FdlException.class);
      DataFile file = only(view, "t");
      assertThat(Path.of(file.location())).startsWith(moved).hasSize(file.bytes());
      assertThat(Path.of(file.deletes().orElseThrow().location())).startsWith(moved).exists();
    }
  }

  @Test
  void aTableOfAnotherVersionAndAClosedViewAreClearErrors() {
    lake.sql("CREATE TABLE t AS FROM range(20)");
    LakeView closed = publish();
    Table table = table(closed, "t");
    closed.close();
    assertThatThrownBy(() -> closed.files(table).iterator().next())
        .isInstanceOf(FdlException.class)
        .hasMessageContaining("closed");
    lake.sql("CREATE OR REPLACE TABLE t (n INT)");
    try (LakeView view = publish()) {
      assertThat(view.files(table(view, "t"))).isEmpty();
      assertThatThrownBy(() -> view.files(table))
          .isInstanceOf(FdlException.class)
          .hasMessageContaining("has no table");
    }
  }

  @Test
  void historyGoesOnPastADamagedRefAndRecord() throws IOException {
    Version first = lake.sql("CREATE TABLE a (n INT)").commit("First");
    Version second = lake.sql("CREATE TABLE b (n INT)").commit("Second");
    Version third = lake.sql("CREATE TABLE c (n INT)").commit("Third");
    lake.repo().createRef(Ref.Kind.TAG, "start", Revision.of("v1"));
    String record = "versions/" + second.id() + "/version.json";
    byte[] whole = Files.readAllBytes(lake.root().resolve(record));
    Files.writeString(lake.root().resolve(record), "{");
    Files.writeString(lake.root().resolve("refs/tags/bad"), "nonsense");

    History history = lake.repo().history();
    assertThat(history.tip()).contains(third.id());
    assertThat(history.refs()).map(Ref::name).containsExactly("main", "start");
    assertThat(history.damagedRefs()).containsExactly("refs/tags/bad");
    assertThat(history.walk(10)).containsExactly(third, first);
    assertThat(history.walk(1)).containsExactly(third);
    assertThat(history.find(second.id())).isEmpty();
    assertThat(history.damage()).containsOnlyKeys("refs/tags/bad", record);
    assertThat(history.entries(List.of(first)).get(0).refs())
        .map(Ref::name)
        .containsExactly("start");
    Files.writeString(Path.of(lake.repo().url(first)), "cut short");
    assertThat(history.attachable(List.of(third, first))).containsExactly(third);

    Files.write(lake.root().resolve(record), whole);
    Files.delete(lake.root().resolve("refs/tags/bad"));
    History repaired = history.refreshed();
    assertThat(repaired.walk(10)).containsExactly(third, second, first);
    assertThat(repaired.damage()).isEmpty();
  }

  @Test
  void aHundredThousandFilesFitASmallHeap() {
    ManyFiles.create(lake, "t", 100_000);
    lake.commit("Add many files");
    Cli.Result result =
        Cli.in(folder)
            .withProgram(Path.of(System.getProperty("java.home"), "bin/java"))
            .run(
                "-Xmx128m",
                "-cp",
                System.getProperty("java.class.path"),
                Count.class.getName(),
                lake.root().toString());
    assertThat(result.ok().stdout().strip()).isEqualTo("100000 rows, 1000000 statistics");
  }

  static final class Count {
    private Count() {}

    public static void main(String[] arguments) {
      long rows = 0;
      long statistics = 0;
      try (Repo repo = Repo.open(Stores.open(arguments[0]));
          LakeView view = repo.read(repo.resolve(Revision.head()))) {
        for (DataFile file : view.files(view.tables().get(0))) {
          rows += file.rows();
          statistics += file.statistics().size();
        }
      }
      System.out.println(rows + " rows, " + statistics + " statistics");
    }
  }

  private LakeView publish() {
    return lake.repo().read(lake.commit("Change"));
  }

  private static Table table(LakeView view, String name) {
    return view.table("main", name).orElseThrow();
  }

  private static DataFile only(LakeView view, String table) {
    Iterable<DataFile> files = view.files(table(view, table));
    assertThat(files).hasSize(1);
    return files.iterator().next();
  }
}
