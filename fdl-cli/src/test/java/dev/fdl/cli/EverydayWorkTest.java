package dev.fdl.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.fdl.cli.output.Terminal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EverydayWorkTest {
  @TempDir Path folder;
  private Shell fdl;

  @BeforeEach
  void start() {
    fdl = new Shell(folder).withCheckout();
  }

  @ParameterizedTest
  @ValueSource(strings = {"CALL", "FROM"})
  void dataFilesCanBeRewritten(String verb) {
    fdl.run("sql", "~/work", "CREATE TABLE t AS FROM range(10); DELETE FROM t WHERE range < 3")
        .ok();
    String rewrite = verb + " ducklake_rewrite_data_files('lake', delete_threshold => 0.1)";
    assertThat(fdl.run("sql", "~/work", rewrite, "--csv").ok().stdout()).hasLineCount(2);
    String check =
        "SELECT (SELECT sum(range) FROM t) n, delete_file_count d FROM ducklake_table_info('lake')";
    assertThat(fdl.transcript("sql", "~/work", check, "--csv")).isEqualTo("n,d\n42,0\n");
  }

  @Test
  void aRenamedFieldIsShownWithItsPath() {
    fdl.run("sql", "~/work", "CREATE TABLE t (n INT, s STRUCT(a INT))").ok();
    fdl.run("commit", "~/work", "-m", "one").ok();
    fdl.run("sql", "~/work", "ALTER TABLE t RENAME s.a TO aa; ALTER TABLE t RENAME n TO m").ok();
    fdl.run("commit", "~/work", "-m", "two").ok();
    assertThat(fdl.transcript("diff", "~/repo", "v1"))
        .contains("column s.a -> s.aa ", "column n -> m ");
  }

  @ParameterizedTest
  @CsvSource({
    "refs/heads/main,the store to read URLrefs/heads/main",
    ".parquet,DuckDB to run the SQL"
  })
  void aLongWaitSaysWhatItIsFor(String slowFile, String expected) throws IOException {
    fdl.run("sql", "~/work", "CREATE TABLE t AS FROM range(10)").ok();
    fdl.run("commit", "~/work", "-m", "one").ok();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Terminal terminal = new Terminal(OutputStream.nullOutputStream(), err, false, false);
    AtomicBoolean stalled = new AtomicBoolean();
    HttpServer host =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    host.createContext(
        "/",
        exchange -> {
          Path file = folder.resolve("repo" + exchange.getRequestURI().getPath());
          if (file.toString().endsWith(slowFile) && !stalled.getAndSet(true)) {
            IntStream.range(0, 20).forEach(second -> terminal.waits().tick());
          }
          if (!Files.isRegularFile(file)) {
            exchange.sendResponseHeaders(404, -1);
          } else if (exchange.getRequestMethod().equals("HEAD")) {
            exchange.getResponseHeaders().set("Content-Length", Long.toString(Files.size(file)));
            exchange.sendResponseHeaders(200, -1);
          } else {
            exchange.sendResponseHeaders(200, Files.size(file));
            Files.copy(file, exchange.getResponseBody());
          }
          exchange.close();
        });
    host.start();
    try {
      String url = "http://127.0.0.1:" + host.getAddress().getPort() + "/";
      assertThat(
              fdl.run(terminal, "sql", url, "SET force_download = true; SELECT sum(range) FROM t"))
          .isZero();
      assertThat(err.toString(UTF_8))
          .startsWith("Still waiting after 10 s for " + expected.replace("URL", url))
          .contains(url)
          .hasLineCount(1);
    } finally {
      host.stop(0);
    }
  }
}
