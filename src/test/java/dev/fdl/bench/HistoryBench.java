package dev.fdl.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.stores.MinioBucket;
import dev.fdl.stores.S3Proxy;
import dev.fdl.stores.Stores;
import dev.fdl.testing.Cli;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;

/** Commands on histories of 100 and 1,000 versions, in a folder and on a slow S3. */
final class HistoryBench {
  private static final long DELAY_NANOS = 20_000_000;

  private HistoryBench() {}

  static void run(Path folder) throws Exception {
    for (int versions : List.of(100, 1000)) {
      makeHistory(Files.createDirectory(folder.resolve("n" + versions)), versions);
    }
    System.out.println("The histories are made");
    MinioBucket bucket = MinioBucket.create();
    Map<Integer, Timer> timers = new TreeMap<>();
    for (int versions : List.of(100, 1000)) {
      Path here = folder.resolve("n" + versions);
      Cli fdl = Cli.in(here).withTimeout(Duration.ofMinutes(20)).withEnv(bucket.environment());
      Timer timer = new Timer();
      timers.put(versions, timer);
      timer.time(fdl, "commit", "work.sqlite", "-m", "One file");
      timer.time(fdl, "checkout", "repo", "copy");
      timer.time(fdl, "url", "repo", "--ref", "v1");
      timer.time(fdl, "mirror", "repo", "mirror");
      if (versions == 1000) {
        fdl.run("mirror", "repo", bucket.url()).ok();
        onS3(fdl, bucket);
      }
      FilesBench.reading(fdl, timer);
    }
    Timer.scaling("1,000 / 100 versions", timers.get(1000), timers.get(100));
  }

  private static void makeHistory(Path here, int versions) {
    try (TestLake lake = TestLake.in(here)) {
      lake.sql("CREATE TABLE t AS SELECT 1 AS n");
      for (int i = 0; i < versions; i++) {
        lake.sqlite("UPDATE ducklake_snapshot_changes SET commit_message = '" + i + "'");
        lake.commit("Version " + i);
      }
      lake.sql("INSERT INTO t VALUES (2)").detach();
    }
  }

  private static void onS3(Cli direct, MinioBucket bucket) throws Exception {
    try (S3Proxy proxy = new S3Proxy(bucket.endpoint())) {
      Map<String, String> environment = bucket.environment(proxy.endpoint());
      Cli fdl = direct.withEnv(environment);
      fdl.run("checkout", bucket.url(), "remote").ok();
      for (String which : List.of("first", "second")) {
        fdl.run("sql", "remote", "INSERT INTO t VALUES (3)").ok();
        proxy.handle(S3Proxy.Request::forward);
        fdl.run("commit", "remote", "-m", "One file").ok();
        System.out.printf(
            "S3 requests, %s one-file commit of a checkout: %d%n", which, proxy.requests().size());
      }
      proxy.handle(
          request -> {
            LockSupport.parkNanos(DELAY_NANOS);
            return request.forward();
          });
      Timer timer = new Timer();
      for (int round = 0; round < Timer.ROUNDS; round++) {
        timer.time(fdl, "log", bucket.url());
        if (round == 0) {
          timer.time("serial", () -> readSerially(Stores.open(bucket.url(), environment)));
        }
      }
      Timer.ratio(
          "log of 1,000 versions / 1,000 serial reads, s",
          timer.median("log"),
          timer.median("serial"));
    }
  }

  private static void readSerially(Store store) throws IOException {
    try (store) {
      for (int i = 0; i < 1000; i++) {
        assertThat(store.read(new Key("fdl.json"), 1000)).isPresent();
      }
    }
  }
}
