package dev.fdl.serve;

import static dev.fdl.common.sql.Sql.literal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.fdl.Repo;
import dev.fdl.TableInfo;
import dev.fdl.Version;
import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.engine.AttachSql;
import dev.fdl.internal.format.Layout;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.stores.MinioBucket;
import dev.fdl.stores.Stores;
import dev.fdl.testing.Duck;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real readers of a served folder, and of a served private bucket. */
class DuckDbReadersTest {
  private static final String TOKEN = "open-sesame";
  private static final String QUERY =
      "SELECT city, count(*), sum(n) FROM lake.t GROUP BY ALL ORDER BY ALL";

  @TempDir static Path folder;
  private static Path root;
  private static Version version;
  private static List<List<String>> expected;
  private static MinioBucket bucket;
  private static final Map<String, byte[]> FILES = new TreeMap<>();

  @BeforeAll
  static void publish() throws IOException {
    try (TestLake lake = TestLake.in(folder)) {
      root = lake.root();
      lake.sql(
          "CALL lake.set_option('hive_file_pattern', true)",
          "CREATE TABLE t (city VARCHAR, n BIGINT)",
          "ALTER TABLE t SET PARTITIONED BY (city)",
          "INSERT INTO t SELECT ['New York', 'a/b', '100%', 'a%20b', 'Zürich', 'x+y;z?#', '..', NULL][i % 8 + 1],"
              + " hash(i) % 1000000000 FROM range(400000) r(i)",
          "DELETE FROM t WHERE n % 100 = 0");
      Path added =
          lake.parquet(
              root.resolve("data/main/t/city=New%20York/my café.parquet"), "SELECT 7::BIGINT AS n");
      lake.sql(
          "CALL ducklake_add_data_files('lake', 't', %s)".formatted(literal(added.toString())));
      version = lake.commit("Add cities");
      expected = lake.rows(QUERY);
    }
    bucket = MinioBucket.create();
    try (Store from = Stores.open(root.toString());
        Store to = bucket.open()) {
      List<Key> keys = new ArrayList<>();
      from.list("", entry -> keys.add(entry.key()));
      for (Key key : keys) {
        byte[] bytes = Files.readAllBytes(root.resolve(key.path()));
        to.write(key, Body.of(bytes), new Store.Expect.Absent());
        if (key.name().startsWith("ducklake")) {
          FILES.put(key.path(), bytes);
        }
      }
    }
  }

  private static Served serve(String kind) {
    return new Served(
        kind.equals("bucket") ? bucket.open() : Stores.open(root.toString()), TOKEN, null);
  }

  @Test
  void fdlReadsTheServerAsAnyHost() throws IOException {
    try (Served served = serve("bucket");
        Repo remote = Repo.open(Stores.open(served.url(), Map.of("FDL_TOKEN", TOKEN)))) {
      assertThat(remote.log()).containsExactly(version);
      assertThat(remote.tables(version)).extracting(TableInfo::name).containsExactly("t");
    }
  }

  @Test
  void siteWarnsThatAStaticHostWouldMissThesePartitions() {
    List<String> notes = new ArrayList<>();
    Site.write(
        Stores.open(root.toString()), TestLake.options(), Optional.empty(), true, notes::add);
    assertThat(notes).singleElement().asString().contains("On a static host");
  }

  @ParameterizedTest
  @ValueSource(strings = {"folder", "bucket"})
  void duckDbReadsEveryPartition(String kind) throws IOException {
    try (Served served = serve(kind);
        Duck duck = new Duck()) {
      String catalog = served.url() + Layout.inVersion(version.id(), Layout.CATALOG);
      String attach = AttachSql.readOnly(catalog, served.url() + "data/", "lake");
      assertThatThrownBy(() -> duck.run(attach)).isInstanceOf(IllegalStateException.class);
      duck.run(
          "CREATE SECRET (TYPE http, BEARER_TOKEN '%s', SCOPE '%s')".formatted(TOKEN, served.url()),
          attach);
      assertThat(duck.rows(QUERY)).hasSize(8).isEqualTo(expected);
      assertThat(served.problems).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"folder", "bucket"})
  void sixtyFourReadersAtOnceGetTheRightBytes(String kind) throws IOException {
    List<String> keys = List.copyOf(FILES.keySet());
    CountDownLatch ready = new CountDownLatch(64);
    try (Served served = serve(kind)) {
      Parallel.forEach(
          IntStream.range(0, 64).boxed().toList(),
          64,
          seed -> {
            Random random = new Random(seed);
            ready.countDown();
            assertDoesNotThrow(() -> ready.await());
            for (int i = 0; i < 5; i++) {
              String key = keys.get(random.nextInt(keys.size()));
              byte[] bytes = FILES.get(key);
              int from = random.nextInt(bytes.length);
              int to = random.nextInt(from, bytes.length);
              Served.Answer answer =
                  served.get(
                      key, "Authorization: Bearer " + TOKEN, "Range: bytes=" + from + "-" + to);
              assertThat(answer.status()).isEqualTo(206);
              assertThat(answer.body())
                  .isEqualTo(Served.text(Arrays.copyOfRange(bytes, from, to + 1)));
            }
          });
      assertThat(served.problems).isEmpty();
    }
  }
}
