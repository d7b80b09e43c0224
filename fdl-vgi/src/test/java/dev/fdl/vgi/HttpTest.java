package dev.fdl.vgi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.Repo;
import dev.fdl.store.FaultyStore;
import dev.fdl.store.Store;
import dev.fdl.store.StoreException;
import dev.fdl.stores.MinioBucket;
import dev.fdl.stores.Stores;
import dev.fdl.testing.Duck;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The HTTP handler, mounted in a server that also serves the repository's files. */
@NeedsVgi
class HttpTest {
  @Test
  void pagesScansFromAStoreThatCannotListAndTakesNoCopy(@TempDir Path folder) throws IOException {
    try (TestLake lake = BigLake.in(folder);
        LocalServer server = new LocalServer(unlistable(lake));
        Duck duck = Analyst.attach(server.url())) {
      BigLake.assertScans(duck);
      assertThat(server.pages).hasValueGreaterThan(2);
      assertThat(duck.one("SELECT alias FROM towns.fdl.refs")).isEqualTo("towns_v1");
      assertThat(duck.one("SELECT path FROM duckdb_databases() WHERE database_name = 'towns_v1'"))
          .startsWith(server.url());
      assertThatThrownBy(() -> duck.run("COPY (SELECT 1) TO 'fdl://main/t' (FORMAT 'towns.fdl')"))
          .hasMessageContaining("read-only");

      // As when a reply is lost, and the request is sent again.
      server.repeatsPages = true;
      assertThatThrownBy(
              () -> duck.rows("SELECT sum(n + twice) FROM towns.whole AT (VERSION => 1)"))
          .hasMessageContaining("no longer has this scan");
    }
  }

  private static Store unlistable(TestLake lake) {
    return new FaultyStore(Stores.open(lake.root().toString()))
        .before(
            call -> {
              if (call.op() == FaultyStore.Op.LIST) {
                throw new StoreException.Denied("It cannot list", "Do without.", null);
              }
            });
  }

  @Test
  void aBucketIsWrittenAndReadWithoutItsKeysReachingTheClient() throws IOException {
    MinioBucket bucket = MinioBucket.create();
    Repo.init(bucket.open()).close();
    try (LocalWorker worker = new LocalWorker(bucket.open(), true);
        Duck publisher = Analyst.attach(worker.location());
        Store store = bucket.open()) {
      publisher.run("COPY (SELECT 42 AS n) TO 'fdl://main/t' (FORMAT 'towns.fdl')", "DETACH towns");
      publisher.run(store.access().duckDbSetup().toArray(String[]::new));
      publisher.run(Analyst.attachment(worker.location()));
      assertThat(publisher.one("FROM towns.t")).isEqualTo("42");
      publisher.run("COPY (FROM range(200000) r(n)) TO 'fdl://main/one_file' (FORMAT 'towns.fdl')");
      BigLake.assertClientReadsOneFile(publisher);
    }
    try (LocalServer server = new LocalServer(bucket.open());
        Duck analyst = Analyst.attach(server.url())) {
      assertThat(analyst.one("FROM towns.t")).isEqualTo("42");
      assertThat(analyst.one("FROM towns.t AT (VERSION => 1)")).isEqualTo("42");
      BigLake.assertClientReadsOneFile(analyst);
      assertThat(server.replies.toString(UTF_8))
          .contains("ducklake:" + server.url())
          .doesNotContain(
              bucket.environment().get("AWS_SECRET_ACCESS_KEY"),
              bucket.environment().get("AWS_ACCESS_KEY_ID"),
              "s3://");
    }
  }
}
