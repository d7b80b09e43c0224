package dev.fdl.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A repository on a static host, which a server on loopback plays. */
class WebTest {
  @TempDir Path folder;
  private final List<String> wholeFiles = new CopyOnWriteArrayList<>();

  @Test
  void readsPartitionsAndDeletesByRanges() throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::serve);
    server.start();
    try (TestLake lake = new TestLake(folder)) {
      lake.commit(
          "CALL lake.set_option('hive_file_pattern', true)",
          "CREATE TABLE t (place VARCHAR, n BIGINT, filler VARCHAR)",
          "ALTER TABLE t SET PARTITIONED BY (place)",
          "INSERT INTO t SELECT 'p ' || range % 2, range, md5(range::VARCHAR) FROM range(20000)");
      lake.commit("DELETE FROM t WHERE n % 3 = 0");
      assertThat(lake.files("t", "data_file").get(0).toString()).contains("place=p%20");

      String url = "http://127.0.0.1:" + server.getAddress().getPort() + "/a%20lake%2520";
      String table = LocalSpark.catalog(Map.of("repo", url, "http.token", "hunter2")) + ".main.t";
      String totals = "SELECT place, count(*), sum(n), max(filler) FROM %s GROUP BY place";
      assertThat(LocalSpark.rows(totals.formatted(table)))
          .hasSize(2)
          .isEqualTo(lake.rows(totals.formatted("t")));
      assertThat(LocalSpark.rows("SELECT count(*) FROM " + table + " VERSION AS OF 1"))
          .containsExactly("20000");
      assertThat(wholeFiles).contains("fdl.json").noneMatch(name -> name.endsWith(".parquet"));

      String anonymous = LocalSpark.catalog(Map.of("repo", url));
      assertThatThrownBy(() -> LocalSpark.rows("SHOW NAMESPACES IN " + anonymous))
          .hasMessageContaining("wants credentials");
    } finally {
      server.stop(0);
    }
  }

  private void serve(HttpExchange request) throws IOException {
    try (request) {
      Path file = folder.resolve(request.getRequestURI().getPath().substring(1));
      if (!"Bearer hunter2".equals(request.getRequestHeaders().getFirst("Authorization"))) {
        request.sendResponseHeaders(401, -1);
      } else if (!Files.isRegularFile(file)) {
        request.sendResponseHeaders(404, -1);
      } else if (request.getRequestMethod().equals("HEAD")) {
        request.sendResponseHeaders(405, -1);
      } else {
        send(request, file);
      }
    }
  }

  private void send(HttpExchange request, Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    String range = request.getRequestHeaders().getFirst("Range");
    if (range == null) {
      wholeFiles.add(file.getFileName().toString());
    } else {
      String ends = range.substring("bytes=".length());
      String[] positions = ends.split("-", -1);
      request.getResponseHeaders().add("Content-Range", "bytes " + ends + "/" + bytes.length);
      bytes =
          Arrays.copyOfRange(
              bytes, Integer.parseInt(positions[0]), Integer.parseInt(positions[1]) + 1);
    }
    request.sendResponseHeaders(range == null ? 200 : 206, bytes.length);
    request.getResponseBody().write(bytes);
  }
}
