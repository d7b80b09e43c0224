package dev.fdl.retention;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.ExpiredException;
import dev.fdl.Repo;
import dev.fdl.RetentionOptions;
import dev.fdl.Version;
import dev.fdl.common.text.Text;
import dev.fdl.common.threads.Parallel;
import dev.fdl.simulation.OpaqueVersions;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.stores.MinioBucket;
import dev.fdl.stores.S3Proxy;
import dev.fdl.testing.Cli;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The built {@code fdl} expires and prunes. */
class PruneCommandsTest {

  @TempDir Path folder;

  @Test
  void theCommandsPlanExpireAndReleasePinnedBytes() throws IOException {
    Cli cli = Cli.in(folder);
    try (TestLake lake = TestLake.in(folder)) {
      Version first = lake.sql("CREATE TABLE t AS FROM range(10) r(n)").commit("Add t");
      Path old = lake.dataFiles().get(0);
      lake.sql(
          "DROP TABLE t", "CREATE TABLE u AS FROM range(10) r(n)", "DELETE FROM u WHERE n = 3");
      lake.commit("Replace t");
      assertThat(lake.repo().planPrune(RetentionOptions.defaults()).pinnedBytes()).isZero();

      assertThat(cli.run("gc", "repo", "--keep", "1").ok().stdout())
          .isEqualTo(
              """
              Would expire 1 version:
                %s  Add t
              Would free %s
              Old snapshots in the kept versions pin %d bytes.
              To release that, commit without them, and prune again:
                fdl commit WORK -m 'Forget old snapshots' --forget-snapshots
              """
                  .formatted(
                      first.label(),
                      Text.size(
                          Files.size(Path.of(lake.repo().url(first)))
                              + Files.size(
                                  Path.of(lake.repo().url(first))
                                      .resolveSibling("manifest.sha256"))),
                      Files.size(old)));
      assertThat(cli.run("expire", "repo", "main").exitCode()).isEqualTo(3);
      assertThat(cli.run("expire", "repo").exitCode()).isEqualTo(2);
      assertThat(cli.run("expire", "repo", "v1").ok().stdout()).startsWith("Expired 1 version:");
      assertThatThrownBy(() -> lake.read(first)).isInstanceOf(ExpiredException.class);

      lake.detach();
      cli.run("commit", "work.sqlite", "-m", "Forget old snapshots", "--forget-snapshots").ok();
      assertThat(
              cli.run("prune", "repo", "--keep=1", "--grace=0s", "--yes", "--json").ok().stdout())
          .contains("\"deleted_files\": 1,", "\"pinned_bytes\": 0");
      assertThat(old).doesNotExist();
      assertThat(lake.read("main").one("SELECT sum(n) FROM u")).isEqualTo("42");
    }
  }

  @Test
  void onS3ItListsPastAThousandKeysAndFinishesAFailedBatchLater() throws IOException {
    MinioBucket bucket = MinioBucket.create();
    List<Key> keys =
        Stream.generate(() -> new Key("data/main/t/ducklake-" + UUID.randomUUID() + ".parquet"))
            .limit(1010)
            .sorted()
            .toList();
    Key locked = keys.get(500);
    try (Store store = bucket.open();
        Repo repo = Repo.init(bucket.open());
        S3Proxy proxy = new S3Proxy(bucket.endpoint())) {
      Parallel.forEach(keys, 8, key -> OpaqueVersions.write(store, key));
      proxy.handle(
          request -> {
            String reply = request.forward();
            if (!request.body().contains(locked.name()) || !request.method().equals("POST")) {
              return reply;
            }
            OpaqueVersions.write(store, locked);
            return S3Proxy.reply(
                200,
                "<DeleteResult><Error><Key>lake/%s</Key><Code>AccessDenied</Code></Error></DeleteResult>"
                    .formatted(locked));
          });
      Cli.Result failed =
          Cli.in(folder)
              .withEnv(bucket.environment(proxy.endpoint()))
              .run("prune", bucket.url(), "--grace", "0s", "--yes");
      assertThat(failed.exitCode()).isOne();
      assertThat(failed.stdout()).isEqualTo("Deleted 1,009 data files\nFreed 1.0 kB\n");
      assertThat(failed.stderr()).contains("Cannot delete " + locked, "AccessDenied");

      assertThat(repo.prune(repo.planPrune(RetentionOptions.defaults())).files()).isOne();
      List<Store.Entry> left = new ArrayList<>();
      store.list("data/", left::add);
      assertThat(left).isEmpty();
    }
  }
}
