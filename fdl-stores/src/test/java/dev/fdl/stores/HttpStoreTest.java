package dev.fdl.stores;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.fdl.FdlException;
import dev.fdl.Repo;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Hosts that misbehave, each played by a server on loopback. */
class HttpStoreTest {
  private static final HttpLimits QUICK =
      new HttpLimits(3, Duration.ofSeconds(10), Duration.ofMillis(1), Duration.ofMillis(5));
  private static final Key REF = new Key("refs/heads/main");
  private static final String ID = "019a3c4e-7b21-7f3a-9c55-2f0d8e1a4b6c\n";

  private final List<HttpServer> servers = new ArrayList<>();
  private final List<String> seen = new CopyOnWriteArrayList<>();

  @AfterEach
  void stop() {
    servers.forEach(server -> server.stop(0));
  }

  private String serve(HttpHandler handler) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(java.net.InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        request -> {
          seen.add(
              request.getRequestURI()
                  + " "
                  + request.getRequestHeaders().getFirst("Authorization"));
          handler.handle(request);
        });
    server.start();
    servers.add(server);
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/";
  }

  private static Store store(String url) {
    return new HttpStore(url, Map.of("FDL_TOKEN", "hunter2\n"), QUICK);
  }

  /** Sends no length for a HEAD, as some hosts do not. */
  private static void reply(HttpExchange request, int status, String body, String... headers)
      throws IOException {
    for (int i = 0; i < headers.length; i += 2) {
      request.getResponseHeaders().add(headers[i], headers[i + 1]);
    }
    boolean empty = body.isEmpty() || request.getRequestMethod().equals("HEAD");
    request.sendResponseHeaders(status, empty ? -1 : body.length());
    if (!empty) {
      request.getResponseBody().write(body.getBytes(UTF_8));
    }
    request.close();
  }

  private static String text(Store store, Key key) throws IOException {
    return new String(store.read(key, 4096).orElseThrow().bytes(), UTF_8);
  }

  @ParameterizedTest
  @CsvSource({
    "404, text/plain, no",
    "410, text/plain, no",
    "403, application/xml, <Error/>",
    "200, text/html; charset=utf-8, Not here",
    "200, application/octet-stream, ' <!DOCTYPE html><title>App</title>'"
  })
  void aMissingKeyIsAbsentHoweverTheHostSaysSo(int status, String type, String body)
      throws IOException {
    Store store = store(serve(request -> reply(request, status, body, "Content-Type", type)));
    assertThat(store.read(REF, 100)).isEmpty();
    assertThat(store.open(REF)).isEmpty();
    assertThat(store.openRange(REF, 1, 1)).isEmpty();
    assertThat(store.stat(REF)).isEmpty();
    assertThatThrownBy(() -> Repo.open(store)).hasMessageContaining("is not an fdl repository");
  }

  /** Serves a text, and at most so many bytes of a range in one reply. */
  private Store ranged(String text, String type, int most) throws IOException {
    return store(
        serve(
            request -> {
              String range = request.getRequestHeaders().getFirst("Range");
              if (range == null) {
                reply(request, 200, text, "Content-Type", type);
                return;
              }
              String[] ends = range.substring("bytes=".length()).split("-", -1);
              int from = Integer.parseInt(ends[0]);
              int to =
                  Math.min(
                      text.length(),
                      ends[1].isEmpty() ? text.length() : Integer.parseInt(ends[1]) + 1);
              if (from >= to) {
                reply(request, 416, "");
                return;
              }
              to = Math.min(to, from + most);
              reply(
                  request,
                  206,
                  text.substring(from, to),
                  "Content-Type",
                  type,
                  "ETag",
                  "\"1\"",
                  "Content-Range",
                  "bytes " + from + "-" + (to - 1) + "/" + text.length());
            }));
  }

  private static String range(Store store, long offset, long length) throws IOException {
    try (InputStream in = store.openRange(REF, offset, length).orElseThrow()) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  @Test
  void aRangeIsTheSameHoweverTheHostSendsIt() throws IOException {
    for (Store store :
        List.of(
            ranged(ID, "text/plain", 100),
            ranged(ID, "text/html", 100),
            ranged(ID, "text/plain", 4),
            store(serve(request -> reply(request, 200, ID))))) {
      assertThat(range(store, 9, 9)).isEqualTo("7b21-7f3a");
      assertThat(range(store, 32, 100)).isEqualTo("4b6c\n");
      assertThat(range(store, 32, Long.MAX_VALUE)).isEqualTo("4b6c\n");
      assertThat(range(store, 37, 1)).isEmpty();
    }
  }

  @Test
  void aRangeOfAPageOrFromAnotherPlaceIsNotTaken() throws IOException {
    Store pages = ranged("<!DOCTYPE html><title>App</title>", "text/html", 100);
    assertThat(pages.openRange(REF, 20, 4)).isEmpty();
    assertThat(pages.openRange(REF, 200, 4)).isEmpty();
    Store shifted =
        store(serve(request -> reply(request, 206, "019a", "Content-Range", "bytes 0-3/37")));
    assertThatThrownBy(() -> range(shifted, 9, 4)).hasMessageContaining("another range");
    assertThatThrownBy(() -> range(ranged(ID, "text/plain", 1), 0, 20))
        .hasMessageContaining("cut short");
  }

  @Test
  void aFileThatTheHostCallsHtmlIsStillRead() throws IOException {
    Store store = store(serve(request -> reply(request, 200, ID, "Content-Type", "text/html")));
    assertThat(text(store, REF)).isEqualTo(ID);
    assertThat(store.stat(REF).orElseThrow().size()).isEqualTo(37);
    assertThat(store.read(REF, 4).orElseThrow().bytes()).hasSize(5);
  }

  @Test
  void keysAreLiteral() throws IOException {
    Store store = store(serve(request -> reply(request, 200, ID)) + "my lake");
    text(store, new Key("data/r=a%20b/é ?#+.parquet"));
    assertThat(seen)
        .containsExactly("/my%20lake/data/r=a%2520b/%C3%A9%20%3F%23%2B.parquet Bearer hunter2");
  }

  @ParameterizedTest
  @ValueSource(ints = {408, 429, 500, 503})
  void triesAgainButNotForever(int status) throws IOException {
    Store store =
        store(
            serve(
                request ->
                    reply(request, seen.size() == 3 ? 200 : status, ID, "Retry-After", "3600")));
    assertThat(text(store, REF)).isEqualTo(ID);
    assertThatThrownBy(() -> store.stat(REF))
        .hasMessageEndingWith("the server answered " + status + " (tried 3 times)");
    assertThat(seen).hasSize(6);
  }

  @Test
  void givesUpOnASilentServer() throws IOException {
    Duration brief = Duration.ofMillis(50);
    Store store =
        new HttpStore(serve(request -> {}), Map.of(), new HttpLimits(2, brief, brief, brief));
    assertThatThrownBy(() -> store.read(REF, 100))
        .hasMessageEndingWith("timed out (tried 2 times)");
  }

  @Test
  void theTokenStaysWithItsOrigin() throws IOException {
    String other = serve(request -> reply(request, 200, ID));
    Store store =
        store(
            serve(
                request ->
                    reply(
                        request, 308, "", "Location", seen.size() == 1 ? "/near" : other + "far")));
    assertThat(text(store, REF)).isEqualTo(ID);
    assertThat(seen)
        .containsExactly("/refs/heads/main Bearer hunter2", "/near Bearer hunter2", "/far null");
    assertThat(store.access().duckDbSetup()).singleElement().asString().contains("'hunter2'");
    assertThat(store.access().duckDbNote().orElseThrow()).doesNotContain("hunter2");
  }

  /** Opening a store contacts nothing. */
  @ParameterizedTest
  @CsvSource({
    "https://lake.invalid/towns, '', false",
    "https://localhost:1, '', true",
    "http://localhost:1, '', true",
    "http://[::1]:1, '', true",
    "http://127.0.0.1.invalid, '', false",
    "https://127.0.0.1.invalid, '', false",
    "https://localhost.invalid, '', false",
    "https://lake.invalid/towns, https://lake.invalid/towns, true",
    "https://lake.invalid/towns, HTTPS://Lake.invalid:443, true",
    "https://lake.invalid/a b/towns, https://lake.invalid/a%20b/, true",
    "https://lake.invalid/towns2, https://lake.invalid/towns, false",
    "https://lake.invalid/, https://lake.invalid/towns, false",
    "https://lake.invalid/towns/../roads, https://lake.invalid/towns, false",
    "https://lake.invalid/towns/%2E%2e/roads, https://lake.invalid/towns, false",
    "https://lake.invalid/towns/..%2froads, https://lake.invalid/towns, false",
    "https://lake.invalid.other.invalid, https://lake.invalid, false",
    "https://lake.invalid:4430, https://lake.invalid, false",
    "http://lake.invalid, https://lake.invalid, false",
    "http://lake.invalid, http://lake.invalid, false",
    "http://localhost:1, https://lake.invalid, false",
    "http://localhost:1, http://localhost:2, false"
  })
  void theTokenIsOnlyForItsAddressAndNeverTravelsInTheClear(String url, String tied, boolean sent)
      throws IOException {
    Store store = store(url, tied);
    assertThat(store.access().duckDbSetup().toString().contains("hunter2")).isEqualTo(sent);
    assertThat(store.access().duckDbNote().isPresent()).isEqualTo(sent);
    assertThat(store.access().settings().containsValue("hunter2")).isEqualTo(sent);
    assertThat(Stores.open(store.location(), store.access().settings()).access().duckDbNote())
        .isEqualTo(store.access().duckDbNote());
  }

  private static Store store(String url, String tied) {
    return new HttpStore(url, Map.of("FDL_TOKEN", "hunter2", "FDL_TOKEN_URL", tied), QUICK);
  }

  private static String hintOf(Store store) {
    return assertThrows(StoreException.Denied.class, () -> store.read(REF, 100)).hint();
  }

  @Test
  void aRefusalSaysWhyTheTokenStayedBehind() throws IOException {
    String root =
        serve(
            request ->
                reply(
                    request,
                    request.getRequestURI().getPath().startsWith("/old/")
                        ? 302
                        : request.getRequestHeaders().containsKey("Authorization") ? 200 : 401,
                    ID,
                    "Location",
                    "/new/main"));
    String hint = hintOf(store(root + "new", root + "old"));
    assertThat(hint).contains("was not sent, since it is for " + root + "old/");
    assertThat(hintOf(store(root + "old", root + "old"))).contains("did not follow a redirect");
    assertThat(seen)
        .containsExactly(
            "/new/refs/heads/main null", "/old/refs/heads/main Bearer hunter2", "/new/main null");
    assertThat(text(store(root + "new", hint.split("FDL_TOKEN_URL=", -1)[1]), REF)).isEqualTo(ID);
    assertThatThrownBy(() -> store(root, "hunter2"))
        .hasMessage("FDL_TOKEN_URL is not a plain web address");
  }

  @Test
  void anEnginesTokenIsForTheRepositoryThatItIsConfiguredWith() {
    String url = "https://lake.invalid/towns";
    Map<String, String> settings = Stores.settingsOf(Map.of("repo", url, "http.token", "hunter2"));
    assertThat(Stores.open(url, settings).access().duckDbNote()).isPresent();
    assertThat(Stores.open("https://other.invalid/towns", settings).access().duckDbNote())
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"/again?sig=hunter2, in a loop", "odd:hunter2, no usable address"})
  void refusesARedirectThatLeadsNowhere(String location, String cause) throws IOException {
    Store store = store(serve(request -> reply(request, 302, "", "Location", location)));
    assertThatThrownBy(() -> store.read(REF, 100))
        .hasMessageContaining(cause)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aRefusedTokenIsNotTakenForAMissingFile() throws IOException {
    Store store = store(serve(request -> reply(request, 401, "")));
    assertThatThrownBy(() -> store.read(REF, 100)).isInstanceOf(StoreException.Denied.class);
    assertThatThrownBy(() -> store.stat(REF)).isInstanceOf(StoreException.Denied.class);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aBrokenDownloadGoesOnOnlyWithTheSameContent(boolean same) throws IOException {
    String whole = ID.repeat(10);
    Store store =
        store(
            serve(
                request -> {
                  if ("bytes=200-".equals(request.getRequestHeaders().getFirst("Range"))) {
                    reply(
                        request,
                        206,
                        whole.substring(200),
                        "ETag",
                        same ? "a" : "b",
                        "Content-Range",
                        "bytes 200-369/370");
                    return;
                  }
                  request.getResponseHeaders().add("ETag", "a");
                  request.sendResponseHeaders(200, whole.length());
                  request.getResponseBody().write(whole.getBytes(UTF_8), 0, 200);
                  request.getResponseBody().flush();
                  throw new IOException("hang up");
                }));
    if (same) {
      assertThat(text(store, REF)).isEqualTo(whole);
    } else {
      assertThatThrownBy(() -> text(store, REF)).hasMessageEndingWith("cut short after 200 bytes");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "https://me:hunter2@lake.invalid/",
        "https://me:a/hunter2@lake.invalid/",
        "https://lake.invalid/?sig=hunter2",
        "https:/me:hunter2@lake.invalid",
        "http://lake.invalid:hunter2/",
        "http://"
      })
  void refusesABadAddressWithoutRepeatingIt(String url) {
    assertThatThrownBy(() -> Stores.open(url))
        .isInstanceOf(FdlException.class)
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
  }
}
