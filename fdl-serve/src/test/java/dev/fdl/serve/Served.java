package dev.fdl.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.RepoOptions;
import dev.fdl.serve.internal.rows.RowLimits;
import dev.fdl.store.Store;
import dev.fdl.stores.Stores;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;

/** A server on a free loopback port, and a client that sends a request exactly as given. */
final class Served implements AutoCloseable {
  /** The body has one character for each byte. */
  record Answer(int status, Map<String, String> headers, String body) {}

  final List<String> problems = new CopyOnWriteArrayList<>();
  private final Store store;
  private final LakeServer server;

  Served(Path folder) {
    this(Stores.open(folder.toString()), null, null);
  }

  Served(Path folder, RepoOptions options, RowLimits limits) {
    this(Stores.open(folder.toString()), null, null, options, limits);
  }

  Served(Store store, String token, String base) {
    this(store, token, base, TestLake.options(), RowLimits.SERVER);
  }

  private Served(Store store, String token, String base, RepoOptions options, RowLimits limits) {
    this.store = store;
    server =
        LakeServer.start(
            store,
            options,
            new ServeOptions(
                "127.0.0.1",
                0,
                Optional.ofNullable(token),
                Optional.ofNullable(base),
                problems::add),
            limits);
  }

  Document page(String path) {
    return page(path, 200);
  }

  Document page(String path, int status, String... headers) {
    Answer answer = get(path, headers);
    assertThat(answer.status()).as(path + problems).isEqualTo(status);
    assertThat(answer.headers().get("Content-Security-Policy"))
        .contains("default-src 'none'")
        .doesNotContain("unsafe");
    return Jsoup.parse(
        new String(answer.body().getBytes(StandardCharsets.ISO_8859_1), UTF_8), url() + path);
  }

  String url() {
    return server.url();
  }

  Answer get(String path, String... headers) {
    return ask("GET", path, headers);
  }

  Answer ask(String method, String path, String... headers) {
    URI uri = URI.create(url());
    List<String> lines =
        new ArrayList<>(List.of(method + " /" + path + " HTTP/1.1", "Connection: close"));
    lines.addAll(List.of(headers));
    if (lines.stream().noneMatch(line -> line.startsWith("Host:"))) {
      lines.add("Host: " + uri.getAuthority());
    }
    try (Socket socket = new Socket(InetAddress.getByName(uri.getHost()), uri.getPort())) {
      socket.setSoTimeout(60_000);
      socket.getOutputStream().write((String.join("\r\n", lines) + "\r\n\r\n").getBytes(UTF_8));
      String[] parts = text(socket.getInputStream().readAllBytes()).split("\r\n\r\n", 2);
      Map<String, String> fields = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      parts[0]
          .lines()
          .skip(1)
          .map(line -> line.split(": ", 2))
          .forEach(field -> fields.merge(field[0], field[1], (a, b) -> a + ", " + b));
      return new Answer(Integer.parseInt(parts[0].substring(9, 12)), fields, parts[1]);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String text(byte[] bytes) {
    return new String(bytes, StandardCharsets.ISO_8859_1);
  }

  @Override
  public void close() throws IOException {
    server.close();
    store.close();
  }
}
