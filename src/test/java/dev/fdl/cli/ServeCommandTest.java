package dev.fdl.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.testing.Cli;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code serve} and {@code site} as commands. */
class ServeCommandTest {
  @TempDir Path folder;

  @Test
  void serveSaysWhereItListensAndStreamsMoreThanItsHeap() throws Exception {
    Shell shell = new Shell(folder);
    shell.run("init", "~/repo").ok();
    Path big = Files.createDirectories(folder.resolve("repo/data")).resolve("big");
    try (RandomAccessFile sparse = new RandomAccessFile(big.toFile(), "rw")) {
      sparse.setLength(200_000_000);
    }
    Process server =
        Cli.in(folder)
            .withEnv(Map.of("FDL_TOKEN", "sesame", "FDL_JAVA_OPTS", "-Xmx32m"))
            .start("serve", "repo", "--port", "0");
    try {
      String url =
          CompletableFuture.supplyAsync(
                  () -> server.inputReader(UTF_8).lines().findFirst().orElseThrow())
              .get(2, TimeUnit.MINUTES);
      assertThat(url).matches("http://127\\.0\\.0\\.1:\\d+/");
      assertThat(((HttpURLConnection) URI.create(url).toURL().openConnection()).getResponseCode())
          .isEqualTo(401);
      var download = URI.create(url + "data/big").toURL().openConnection();
      download.setRequestProperty("Authorization", "Bearer sesame");
      try (InputStream in = download.getInputStream()) {
        assertThat(in.transferTo(OutputStream.nullOutputStream())).isEqualTo(200_000_000);
      }
      Cli.Result taken = shell.run("serve", "~/repo", "--port", "" + URI.create(url).getPort());
      assertThat(taken.exitCode()).isEqualTo(1);
      assertThat(taken.stderr()).contains("Cannot listen on 127.0.0.1", "--port");
    } finally {
      server.destroy();
      server.waitFor();
    }
  }

  @Test
  void siteSaysWhatItDidAndBadInputIsRefused() {
    Shell shell = new Shell(folder).withCheckout();
    assertThat(shell.transcript("site", "~/repo", "--base", "https://data.example/towns"))
        .isEqualTo("https://data.example/towns/index.html\n! Wrote 1 of 1 page.\n");
    // With no version yet, the page names no address, and so is the same.
    assertThat(shell.transcript("site", "~/repo"))
        .isEqualTo("~/repo/index.html\n! Wrote 0 of 1 page.\n");
    assertThat(shell.transcript("serve", "~/repo", "--port", "70000"))
        .contains("0 to 65535", "exit 2");
    assertThat(shell.transcript("serve", "~/repo", "--host", " "))
        .contains("not a host name", "exit 1");
    for (String command : List.of("serve", "site")) {
      assertThat(shell.transcript(command, "~/absent")).contains("not an fdl repository", "exit 1");
      assertThat(shell.transcript(command, "~/work")).contains("is a working catalog", "exit 1");
      assertThat(shell.transcript(command, "http://127.0.0.1:1/"))
          .contains("on the web already", "exit 1");
    }
  }

  @Test
  void siteWritesRowsUnlessToldNotTo() {
    Shell shell = new Shell(folder).withCheckout();
    shell.run("sql", "~/work", "CREATE TABLE t AS SELECT 1 AS n").ok();
    shell.run("commit", "~/work", "-m", "One").ok();
    assertThat(shell.transcript("site", "~/repo")).contains("Wrote 3 of 3 pages.");
    assertThat(shell.transcript("site", "~/repo", "--no-rows"))
        .contains("Wrote 2 of 2 pages, and removed 1.");
  }

  @Test
  void otherCommandsLoadNoneOfTheServer() {
    new Shell(folder).run("init", "~/repo").ok();
    Cli cli = Cli.in(folder).withEnv("FDL_JAVA_OPTS", "-Xlog:class+load:stdout");
    for (Cli.Result result : List.of(cli.run("log", "repo").ok(), cli.run("--help").ok())) {
      assertThat(result.stdout())
          .contains("dev.fdl.cli.Main")
          .doesNotContain("dev.fdl.serve.", "jetty", "mustache");
    }
  }
}
