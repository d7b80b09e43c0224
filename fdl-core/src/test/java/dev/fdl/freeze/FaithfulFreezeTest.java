package dev.fdl.freeze;

import static dev.fdl.common.sql.Sql.literal;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.Version;
import dev.fdl.testing.Duck;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the same random SQL on an fdl lake and on a plain DuckLake. -Dfdl.seeds runs more. */
class FaithfulFreezeTest extends LakeCase {
  private static final int ROUNDS = 2;
  private static final int STEPS_PER_COMMIT = 13;

  /** One state of both lakes. A checkout in place makes their snapshot ids differ. */
  private record Moment(String plainId, String fdlId, List<String> tables) {}

  private final Duck plain = new Duck();
  private final List<Moment> moments = new ArrayList<>();
  private Random random;

  static LongStream seeds() {
    return LongStream.rangeClosed(1, Integer.getInteger("fdl.seeds", 1));
  }

  @AfterEach
  void closePlainLake() {
    plain.close();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void allOfALakeSurvivesCommitsAndCheckouts(long seed) throws IOException {
    plain.run(
        "ATTACH %s AS lake (DATA_PATH %s, DATA_INLINING_ROW_LIMIT 0); USE lake"
            .formatted(
                literal("ducklake:" + folder.resolve("plain.duckdb")),
                literal(folder.resolve("plain").toString())));
    random = new Random(seed);
    RandomSql sql = new RandomSql(random, plain);
    runOnBoth(sql.createTable());
    Map<Version, List<String>> published = new LinkedHashMap<>();
    int steps = 0;
    for (int round = 0; round < ROUNDS; round++) {
      for (Supplier<String> statement : sql.round()) {
        runOnBoth(statement.get());
        if (++steps % STEPS_PER_COMMIT == 0) {
          expireSome();
          published.put(lake.commit("Step " + steps), LakeContents.of(plain));
          checkOutAgain(published.size() + seed);
        }
      }
    }

    assertSameHistory(lake.duck());
    assertThat(LakeContents.of(lake.duck())).isEqualTo(LakeContents.of(plain));
    assertSameHistory(lake.read("main"));
    published.forEach(
        (version, expected) ->
            assertThat(LakeContents.of(lake.read(version)))
                .as(version.label())
                .containsExactlyElementsOf(expected));
  }

  private void runOnBoth(String sql) {
    plain.run(sql.replace(RandomSql.DATA, folder.resolve("plain").toString()));
    lake.sql(sql.replace(RandomSql.DATA, lake.root().resolve("data").toString()));
    String current = "FROM lake.current_snapshot()";
    String plainId = plain.one(current);
    if (moments.stream().noneMatch(moment -> moment.plainId().equals(plainId))) {
      moments.add(new Moment(plainId, lake.one(current), LakeContents.tables(plain)));
    }
  }

  private void expireSome() {
    List<Moment> old = new ArrayList<>(moments.subList(0, moments.size() - 1));
    old.removeIf(moment -> random.nextInt(3) > 0);
    if (!old.isEmpty()) {
      String expire = "CALL ducklake_expire_snapshots('lake', versions => %s)";
      plain.run(expire.formatted(old.stream().map(Moment::plainId).toList()));
      lake.sql(expire.formatted(old.stream().map(Moment::fdlId).toList()));
      moments.removeAll(old);
    }
  }

  private void checkOutAgain(long turn) throws IOException {
    if (turn % 2 == 0) {
      lake.detach();
      Files.delete(lake.work());
      assertThat(lake.checkout("main").rewritten()).isFalse();
    } else {
      assertThat(lake.forceCheckout("main").rewritten()).isTrue();
    }
  }

  private void assertSameHistory(Duck fdl) {
    for (int i = 0; i < moments.size(); i += 4) {
      Moment moment = moments.get(i);
      String at = "AT (VERSION => %s)";
      assertThat(LakeContents.rows(fdl, at.formatted(moment.fdlId()), moment.tables()))
          .as("%s", moment)
          .isEqualTo(LakeContents.rows(plain, at.formatted(moment.plainId()), moment.tables()));
    }
  }
}
