package dev.fdl.run;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.CheckFailedException;
import dev.fdl.CommitOptions;
import dev.fdl.ConflictException;
import dev.fdl.FdlException;
import dev.fdl.MergeOptions;
import dev.fdl.OutcomeUnknownException;
import dev.fdl.Ref;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.RunOptions;
import dev.fdl.StaleBaseException;
import dev.fdl.Transaction;
import dev.fdl.Version;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.lake.DataFile;
import dev.fdl.lake.EngineEdits;
import dev.fdl.lake.LakeView;
import dev.fdl.store.FaultyStore.Fate;
import dev.fdl.store.FaultyStore.Op;
import dev.fdl.testing.Duck;
import dev.fdl.testing.Seeds;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Appends that go straight into the catalog. {@code -Dfdl.seeds} runs more random tables. */
class QuickAppendTest {
  private static final CommitOptions ADD = CommitOptions.of("Add");

  /** For each type, some awkward values as SQL's texts. */
  private static final Map<String, List<String>> VALUES =
      new TreeMap<>(
          Map.ofEntries(
              Map.entry(
                  "BIGINT",
                  List.of(
                      "'-9223372036854775808'", "'-10'", "'9'", "'10'", "'9223372036854775807'")),
              Map.entry("UBIGINT", List.of("'0'", "'9'", "'18446744073709551615'")),
              Map.entry("UTINYINT", List.of("'3'", "'20'", "'255'")),
              Map.entry("DECIMAL(4, 4)", List.of("'-0.5'", "'-0.0001'", "'0.25'")),
              Map.entry(
                  "DECIMAL(30, 2)", List.of("'-100.5'", "'9.99'", "'1000000000000000000000.01'")),
              Map.entry("DOUBLE", List.of("'nan'", "'-inf'", "'-0.5'", "'1e300'")),
              Map.entry("BOOLEAN", List.of("'true'", "'false'")),
              Map.entry(
                  "VARCHAR",
                  List.of(
                      "''",
                      "'it''s'",
                      "'Z'",
                      "'a' || chr(0) || 'b'",
                      "'\\x41'",
                      "chr(65533)",
                      "chr(128512)",
                      "repeat('é', 300)",
                      "'NULL'")),
              Map.entry("BLOB", List.of("'a'", "'\\xFF'")),
              Map.entry(
                  "UUID",
                  List.of(
                      "'00000000-0000-0000-0000-000000000009'",
                      "'7fffffff-0000-0000-0000-000000000000'",
                      "'f0000000-0000-0000-0000-000000000000'")),
              Map.entry(
                  "DATE",
                  List.of(
                      "'0044-03-15 (BC)'",
                      "'1969-12-31'",
                      "'2026-01-01'",
                      "'12026-01-01'",
                      "'infinity'")),
              Map.entry("TIME", List.of("'09:00:00'", "'09:00:00.5'", "'23:59:59'")),
              Map.entry(
                  "TIMESTAMP",
                  List.of(
                      "'1900-01-01 00:00:00'",
                      "'2026-01-01 10:00:00'",
                      "'2026-01-01 10:00:00.25'")),
              Map.entry(
                  "TIMESTAMP_NS",
                  List.of("'2026-01-01 10:00:00.000000001'", "'2026-01-01 10:00:00'")),
              Map.entry(
                  "TIMESTAMPTZ",
                  List.of(
                      "'2026-01-01 10:00:00+05:30'",
                      "'2026-01-01 04:30:00.5+00'",
                      "'2026-01-01 01:00:00-08'"))));

  @TempDir Path folder;
  private Nights nights;

  /** It has no DuckLake, so whatever it appends went the quick way. */
  private Repo bare;

  private int files;

  @BeforeEach
  void startWithOneTown() {
    nights = new Nights(folder);
    bare =
        Repo.open(
            nights.store, TestLake.options().withExtensionDir(folder).withKeepStoreOpen(true));
    try (Transaction change = nights.repo.begin("main")) {
      change.createTable("towns", town("'Ghent'"));
      change.commit(ADD);
    }
  }

  @AfterEach
  void close() {
    bare.close();
    nights.close();
  }

  static LongStream seeds() {
    return Seeds.countedBy("fdl.seeds", 2);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void givesWhatDuckLakeWouldAndEveryFilterFindsItsRows(long seed) {
    Random random = new Random(seed);
    List<Path> all = new ArrayList<>(List.of(randomFile(random)));
    try (Transaction change = nights.repo.begin("main")) {
      change.createTable("far.t", all);
      change.commit(ADD);
    }
    nights.repo.createRef(Ref.Kind.BRANCH, "slow", Revision.head());
    for (int round = 0; round < 2; round++) {
      List<Path> more =
          Stream.generate(() -> randomFile(random)).limit(1 + random.nextInt(3)).toList();
      List<Path> rye = town("'Rye'");
      all.addAll(more);
      try (Transaction quick = bare.begin("main");
          Transaction slow = nights.repo.begin("slow")) {
        assertThat(slow.connection()).isNotNull();
        for (Transaction change : List.of(quick, slow)) {
          change.addFiles("Towns", rye);
          change.addFiles("far.t", more);
          change.addFiles("main.towns", rye);
        }
        Version made = quick.commit(ADD).orElseThrow();
        Version expected = slow.commit(ADD).orElseThrow();
        assertThat(made.changes()).isEqualTo(expected.changes());
        assertThat(made.size()).isEqualTo(expected.size());
      }
    }
    nights.assertSound();
    Duck reader = nights.lake.read("main");
    reader.run(
        "CREATE TEMP TABLE plain AS FROM read_parquet("
            + Sql.list(all.stream().map(Path::toString).toList())
            + ")");
    assertThat(reader.one("SELECT count(DISTINCT rowid) FROM far.t"))
        .isEqualTo(reader.one("SELECT count(*) FROM plain"));
    VALUES.forEach(
        (type, values) -> {
          String column = Sql.identifier(type);
          List<String> queries =
              new ArrayList<>(
                  List.of(
                      "SELECT min(%1$s), max(%1$s) FROM @".formatted(column),
                      "SELECT count(*) FROM @ WHERE " + column + " IS NULL"));
          // DuckLake fails on a filter whose constant holds a NUL.
          for (String value : values.stream().filter(text -> !text.contains("chr(0)")).toList()) {
            for (String operator : List.of("<=", ">=")) {
              queries.add(
                  "SELECT count(*) FROM @ WHERE %s %s (%s)::%s"
                      .formatted(column, operator, value, type));
            }
          }
          queries.forEach(
              query ->
                  assertThat(reader.rows(query.replace("@", "far.t")))
                      .as(query)
                      .isEqualTo(reader.rows(query.replace("@", "plain"))));
        });
  }

  @Test
  void keepsBoundsForReadersToSkipFilesBy() {
    append(bare, "unnest(['Rye', 'Lewes', NULL])");
    try (LakeView lake = bare.read(bare.resolve(Revision.head()))) {
      assertThat(lake.files(lake.tables().get(0)))
          .last()
          .extracting(file -> file.statistics().get(1L))
          .isEqualTo(
              new DataFile.Statistics(
                  Optional.of("Lewes"), Optional.of("Rye"), OptionalLong.of(1), Optional.empty()));
    }
  }

  @Test
  void aFileThatDoesNotFitIsLeftToDuckLakeAndTheEarlierOnesStay() {
    nights.run("ALTER TABLE towns ALTER name SET NOT NULL");
    for (String misfit : List.of("NULL::TEXT", "1", "'Rye' AS more, 'Rye'")) {
      try (Transaction change = nights.repo.begin("main")) {
        change.addFiles("towns", town("'Rye'"));
        assertThatThrownBy(() -> change.addFiles("towns", town(misfit)))
            .isInstanceOf(FdlException.class);
        change.commit(ADD);
      }
    }
    assertThat(towns()).isEqualTo("Ghent,Rye,Rye,Rye");
    assertThat(nights.lake.dataFiles()).hasSize(4);
  }

  @Test
  void racingAppendsLandAndLaterMergeWithAnEdit() {
    nights.repo.createRef(Ref.Kind.BRANCH, "edit", Revision.head());
    try (Transaction late = bare.begin("main");
        Transaction strict = bare.begin("main")) {
      late.addFiles("towns", town("'Rye'"));
      strict.addFiles("towns", town("'Oslo'"));
      strict.requireUnmoved();
      AtomicBoolean raced = new AtomicBoolean();
      nights.store.before(
          call -> {
            if (call.is(Op.WRITE, "refs/heads/main") && !raced.getAndSet(true)) {
              append(bare, "'Lewes'");
            }
          });
      assertThat(late.commit(ADD).orElseThrow().seq()).isEqualTo(3);
      assertThatThrownBy(() -> strict.commit(ADD)).isInstanceOf(StaleBaseException.class);
    }
    assertThat(nights.lake.dataFiles()).hasSize(3);
    nights.run(
        RunOptions.of("Edit").withRevision(Revision.of("edit")), "UPDATE towns SET name = 'Gent'");
    nights.lake.checkout("main");
    nights.repo.merge(nights.lake.work(), MergeOptions.of(Revision.of("edit")));
    assertThat(towns()).isEqualTo("Gent,Lewes,Rye");
  }

  @Test
  void aTableThatChangedMeanwhileGoesByTheRulesOfAMerge() {
    try (Transaction first = nights.repo.begin("main")) {
      first.addFiles("towns", town("'Rye'"));
      nights.run("ALTER TABLE towns ADD COLUMN size INT DEFAULT 1");
      first.commit(ADD);
    }
    assertThat(nights.rows("FROM towns ORDER BY 1")).hasToString("[[Ghent, 1], [Rye, 1]]");
    try (Transaction replace = nights.repo.begin("main")) {
      replace.replaceTable("towns", town("'Oslo'"));
      replace.commit(ADD);
    }
    try (Transaction second = nights.repo.begin("main");
        Transaction replace = nights.repo.begin("main")) {
      second.addFiles("towns", town("'Lewes'"));
      replace.replaceTable("towns", town("'Bodø'"));
      replace.commit(ADD);
      assertThatThrownBy(() -> second.commit(ADD)).isInstanceOf(ConflictException.class);
    }
    assertThat(towns()).isEqualTo("Bodø");
  }

  @Test
  void aDeclaredKeyHolds() {
    nights.run(RunOptions.of("Key").withDeclarations("tables.towns.key = ['name']"));
    assertThatThrownBy(() -> append(nights.repo, "'Ghent'"))
        .isInstanceOf(CheckFailedException.class);
    append(nights.repo, "'Rye'");
    assertThat(towns()).isEqualTo("Ghent,Rye");
    assertThat(nights.lake.dataFiles()).hasSize(2);
  }

  @ParameterizedTest
  @EnumSource(names = {"REQUEST_LOST", "REPLY_LOST", "DELAYED"})
  void committingAgainSettlesAnUnknownOutcomeAndNeverPublishesTwice(Fate fate) throws IOException {
    try (Transaction change = bare.begin("main")) {
      change.addFiles("towns", town("'Rye'"));
      loseTheSwap(fate);
      assertThatThrownBy(() -> change.commit(ADD)).isInstanceOf(OutcomeUnknownException.class);
      assertThatThrownBy(() -> change.addFiles("towns", town("'Oslo'")))
          .hasMessageContaining("may already be published");
      nights
          .store
          .heal()
          .before(
              call -> {
                if (call.is(Op.WRITE, "refs/heads/main")) {
                  nights.store.deliverDelayed();
                }
              });
      assertThat(change.commit(ADD).orElseThrow()).isEqualTo(bare.resolve(Revision.head()));
    }
    assertThat(towns()).isEqualTo("Ghent,Rye");
  }

  @Test
  void closingAfterAnUnknownOutcomeKeepsTheFiles() throws IOException {
    try (Transaction change = bare.begin("main")) {
      change.addFiles("towns", town("'Rye'"));
      loseTheSwap(Fate.DELAYED);
      assertThatThrownBy(() -> change.commit(ADD)).isInstanceOf(OutcomeUnknownException.class);
    }
    nights.store.heal().deliverDelayed();
    assertThat(towns()).isEqualTo("Ghent,Rye");
  }

  @ParameterizedTest
  @EnumSource(names = {"REQUEST_LOST", "REPLY_LOST", "DELAYED"})
  void anEnginesCommitThatIsRepeatedLandsOnce(Fate fate) throws IOException {
    int versions = bare.log().size();
    try (Transaction change = bare.begin("main")) {
      EngineEdits edits = change.forEngine(change.base());
      edits.createSchema("sales");
      assertThatThrownBy(() -> edits.createSchema("SALES")).hasMessageContaining("taken");
      assertThatThrownBy(() -> change.dropTable("towns"))
          .hasMessageContaining("either an engine's");
      loseTheSwap(fate);
      assertThatThrownBy(() -> change.commit(ADD)).isInstanceOf(OutcomeUnknownException.class);
      assertThatThrownBy(() -> edits.createSchema("more"))
          .hasMessageContaining("may already be published");
      nights.store.heal().deliverDelayed();
      assertThat(change.commit(ADD).orElseThrow()).isEqualTo(bare.resolve(Revision.head()));
    }
    assertThat(bare.log()).hasSize(versions + 1);
  }

  @Test
  void aFailureAfterTheSwapLosesNoFileAndDoublesNoRow() {
    for (boolean commitsAgain : List.of(false, true)) {
      try (Transaction change = bare.begin("main")) {
        change.addFiles("towns", town("'Rye'"));
        nights.store.before(
            call -> {
              if (call.is(Op.WRITE, "history")) {
                throw new IllegalStateException("A fault");
              }
            });
        assertThatThrownBy(() -> change.commit(ADD)).hasMessage("A fault");
        nights.store.heal();
        if (commitsAgain) {
          change.commit(ADD);
        }
      }
    }
    assertThat(towns()).isEqualTo("Ghent,Rye,Rye");
  }

  @Test
  void aTransactionWhoseUploadFailedStillBecomesOneVersion() throws SQLException {
    try (Transaction change = nights.repo.begin("main")) {
      Db sql = new Db(change.connection());
      sql.execute("INSERT INTO towns VALUES ('Rye')");
      nights.store.before(
          call -> {
            if (call.is(Op.WRITE, "versions/")) {
              throw new IOException("No route");
            }
          });
      assertThatThrownBy(() -> change.commit(ADD)).hasMessageContaining("No route");
      nights.store.heal();
      assertThatThrownBy(() -> change.addFiles("towns", town("'Oslo'")))
          .hasMessageContaining("cannot change");
      assertThat(change.commit(ADD).orElseThrow().seq()).isEqualTo(2);
    }
    assertThat(towns()).isEqualTo("Ghent,Rye");
  }

  /** The store answers neither the swap nor anything after it. */
  private void loseTheSwap(Fate fate) {
    AtomicBoolean isDown = new AtomicBoolean();
    nights
        .store
        .before(
            call -> {
              if (isDown.get()) {
                throw new IOException("No route");
              }
            })
        .onWrite(
            call ->
                call.is(Op.WRITE, "refs/heads/main") && !isDown.getAndSet(true)
                    ? fate
                    : Fate.NORMAL);
  }

  private void append(Repo repo, String name) {
    try (Transaction change = repo.begin("main")) {
      change.addFiles("towns", town(name));
      change.commit(ADD);
    }
  }

  private String towns() {
    return nights.rows("SELECT string_agg(name, ',' ORDER BY name) FROM towns").get(0).get(0);
  }

  private List<Path> town(String name) {
    return List.of(
        nights.lake.parquet(folder.resolve("outside/" + files++), "SELECT " + name + " AS name"));
  }

  /** Up to three row groups. In each, a column has one of its values, a null, or both. */
  private Path randomFile(Random random) {
    StringJoiner columns = new StringJoiner(", ");
    VALUES.forEach(
        (type, values) ->
            columns.add(
                "[%s][range // 1024 + 1]::%s AS %s"
                    .formatted(
                        Stream.generate(
                                () ->
                                    random.nextInt(3) == 0
                                        ? "NULL"
                                        : values.get(random.nextInt(values.size())))
                            .limit(6)
                            .collect(joining(", ")),
                        type,
                        Sql.identifier(type))));
    Path file = folder.resolve("outside/" + files++);
    nights
        .lake
        .duck()
        .run(
            "COPY (SELECT %s FROM range(%d)) TO %s (FORMAT parquet, ROW_GROUP_SIZE 2048, WRITE_BLOOM_FILTER false)"
                .formatted(columns, 1 + random.nextInt(6144), Sql.literal(file.toString())));
    return file;
  }
}
