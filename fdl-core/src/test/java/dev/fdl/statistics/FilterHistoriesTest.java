package dev.fdl.statistics;

import static dev.fdl.common.sql.Sql.literal;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.CommitOptions;
import dev.fdl.CompactOptions;
import dev.fdl.MergeOptions;
import dev.fdl.Revision;
import dev.fdl.VerifyOptions;
import dev.fdl.Version;
import dev.fdl.testing.Duck;
import dev.fdl.testing.OldestDuck;
import dev.fdl.testing.Seeds;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Stock DuckDB must answer alike on each version of a random history and on a plain table that got
 * the same statements. {@code -Dfdl.histories=500} runs more.
 */
class FilterHistoriesTest {
  private static final int ROUNDS = 3;
  private static final int QUESTIONS = 16;

  @TempDir Path folder;
  private final List<String> log = new ArrayList<>();
  private Random random;
  private HostileTable table;
  private TestLake lake;
  private Duck plain;

  static LongStream seeds() {
    return Seeds.countedBy("fdl.histories", 3);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void filtersOnEveryVersionAgreeWithAPlainCopy(long seed) throws IOException {
    random = new Random(new Random(seed).nextLong());
    table = new HostileTable(random);
    try (TestLake opened = TestLake.in(folder);
        Duck copy = new Duck()) {
      lake = opened;
      plain = copy;
      plain.run("PRAGMA disable_optimizer");
      onLake("CALL lake.set_option('parquet_row_group_size', 2048)");
      onBoth(table.create());
      for (int round = 0; round < ROUNDS; round++) {
        round(round);
      }
      List<String> questions = questions();
      assertThat(OldestDuck.ask(lake.repo().attach(tip(), "lake"), questions))
          .as("DuckDB 1.5.2 on %s", questions)
          .isEqualTo(questions.stream().map(plain::one).toList());
      assertThat(lake.repo().verify(VerifyOptions.defaults().withDeep(true)).damage()).isEmpty();
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError("Seed %d: %s\n%s".formatted(seed, e, String.join(";\n", log)), e);
    }
  }

  private void round(int round) {
    for (int left = random.nextInt(3); left > 0; left--) {
      changeRows();
    }
    // The writer's own filters are right again only after the commit, so just an insert follows.
    onLake("BEGIN");
    switch (random.nextInt(3)) {
      case 0 -> onLake(table.repartition());
      case 1 -> onBoth(table.changeColumns());
      default -> {}
    }
    onBoth(table.insert());
    onLake("COMMIT");
    int road = random.nextInt(6);
    log.add("-- commit, road " + road);
    check(lake.commit(CommitOptions.of("Round").withForgetSnapshots(road == 0)));
    if (road == 1) {
      mergeInserts("side" + round);
    } else if (road == 2) {
      lake.repo().compact(CompactOptions.defaults()).ifPresent(this::check);
      lake.repo().pull(lake.work());
    }
  }

  private void mergeInserts(String branch) {
    try (TestLake side = lake.another(branch, "main")) {
      String theirs = table.insert();
      log.add("/* on a branch */ " + theirs);
      plain.run("BEGIN", theirs);
      check(side.sql(theirs).commitToNewBranch(branch));
      plain.run("ROLLBACK");
      onBoth(table.insert());
      check(lake.commit("Ours"));
      plain.run(theirs);
      check(
          lake.repo()
              .merge(lake.work(), MergeOptions.of(Revision.of(branch)))
              .version()
              .orElseThrow());
    }
  }

  private void changeRows() {
    switch (random.nextInt(8)) {
      case 0 -> onLake("CALL ducklake_merge_adjacent_files('lake')");
      case 1 -> onLake("CALL ducklake_rewrite_data_files('lake', delete_threshold => 0)");
      case 2 -> {
        if (!table.isPartitioned()) {
          String rows = table.newRows();
          Path file = lake.parquet(lake.root().resolve("data/" + log.size() + ".parquet"), rows);
          log.add("/* as a file */ " + rows);
          onLake("CALL ducklake_add_data_files('lake', 't', %s)".formatted(literal(file + "")));
          plain.run("INSERT INTO t BY NAME " + rows);
        }
      }
      default -> onBoth(table.changeRows());
    }
  }

  private void onBoth(String sql) {
    onLake(sql);
    plain.run(sql);
  }

  private void onLake(String sql) {
    log.add(sql);
    lake.sql(sql);
  }

  private Version tip() {
    return lake.repo().resolve(Revision.of("main"));
  }

  private List<String> questions() {
    return Stream.generate(table::question).limit(QUESTIONS).toList();
  }

  private void check(Version version) {
    Duck reader = lake.read(version);
    for (String question : questions()) {
      assertThat(reader.one(question)).as(question).isEqualTo(plain.one(question));
    }
  }
}
