package dev.fdl.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.sun.net.httpserver.HttpServer;
import dev.fdl.Lake;
import dev.fdl.Repo;
import dev.fdl.common.sql.Db;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.store.Store.Expect;
import dev.fdl.store.Store.Outcome;
import dev.fdl.store.StoreException;
import dev.fdl.testing.Duck;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Proxies, TLS and addressing, for both stores and the DuckDB that reads through them. */
@Timeout(300)
class NetworkTest {
  private static final String LOGIN = "me:p@ss hunter2";

  @TempDir static Path temp;
  private static MinioBucket bucket;
  private static PrivateAuthority authority;
  private static Relay tls;

  /** Holds a port on which nothing listens, so that only a proxy makes an address with it work. */
  private static Socket deadEnd;

  @BeforeAll
  static void start() throws Exception {
    bucket = MinioBucket.create();
    bucket.allowAnyone("GetObject");
    authority = PrivateAuthority.create(temp);
    tls = Relay.tls(bucket.endpoint().getPort(), authority.server());
    deadEnd = new Socket();
    deadEnd.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    Lakes.publish(bucket.open(), temp);
  }

  @AfterAll
  static void stop() throws IOException {
    tls.close();
    deadEnd.close();
  }

  @Test
  void bothStoresTrustAPrivateAuthorityOnlyWhenToldTo() throws Exception {
    String endpoint = "https://127.0.0.1:" + tls.port();
    Map<String, String> settings = settings(endpoint);
    for (String url : List.of(bucket.url(), web(endpoint))) {
      assertThatThrownBy(() -> impatient(url, settings).read(Stores.CONFIG, 1))
          .isInstanceOfSatisfying(
              StoreException.class, e -> assertThat(e.hint()).contains("FDL_CA_BUNDLE"));
      for (Path unusable :
          List.of(temp.resolve("absent.pem"), Files.writeString(temp.resolve("empty.pem"), ""))) {
        Store store = Stores.open(url, settings(endpoint, "FDL_CA_BUNDLE", unusable.toString()));
        assertThatThrownBy(() -> store.read(Stores.CONFIG, 1))
            .hasMessage("No certificate can be read from " + unusable);
      }
    }
    String bundle = authority.bundle().toString();
    assertThat(Lakes.sum(Stores.open(web(endpoint), Map.of("FDL_CA_BUNDLE", bundle))))
        .isEqualTo(45);
    assertThat(Lakes.sum(Stores.open(bucket.url(), settings(endpoint, "AWS_CA_BUNDLE", bundle))))
        .isEqualTo(45);
  }

  @Test
  void aWriterReachesAVirtualHostThroughATunnelWithAPassword() throws Exception {
    try (Relay proxy = Relay.proxy(tls.port(), LOGIN)) {
      Map<String, String> settings =
          settings(
              hidden("https"),
              "HTTPS_PROXY",
              withLogin(proxy),
              "AWS_S3_ADDRESSING_STYLE",
              "virtual",
              "FDL_CA_BUNDLE",
              authority.bundle().toString());
      // Java reads whether a tunnel may have a password only once, so this needs a new process.

      String url = "s3://" + bucket.name() + "/virtual/";
      assertThat(
              ChildJvm.finish(
                  ChildJvm.start(settings, Writer.class.getName(), url, temp.toString())))
          .isEqualTo("45");
      assertThat(proxy.asked())
          .containsOnly(
              "CONNECT %s.%s:%d"
                  .formatted(bucket.name(), MinioServer.DOMAIN, deadEnd.getLocalPort()));
      Store store = Stores.open(url, settings);
      assertThat(store.access().duckDbNote().orElseThrow())
          .contains("URL_STYLE 'vhost'")
          .doesNotContain("hunter2");
      assertThat(store.access().settings()).containsEntry("AWS_S3_ADDRESSING_STYLE", "virtual");
    }
  }

  static final class Writer {
    public static void main(String[] arguments) throws Exception {
      Lakes.publish(Stores.open(arguments[0]), Path.of(arguments[1]));
      Lakes.main(arguments);
    }
  }

  @Test
  void httpProxyReachesBothStores() throws Exception {
    try (Relay proxy = Relay.proxy(bucket.endpoint().getPort(), LOGIN);
        Relay other = Relay.proxy(bucket.endpoint().getPort(), LOGIN)) {
      Map<String, String> settings = settings(hidden("http"), "HTTP_PROXY", withLogin(proxy));
      assertThat(
              Stores.open(bucket.url(), settings)
                  .write(new Key("note"), Body.of(new byte[9000]), new Expect.Absent()))
          .isInstanceOf(Outcome.Written.class);
      Map<String, String> wrong =
          settings(hidden("http"), "HTTP_PROXY", "me:hunter2@127.0.0.1:" + other.port());
      for (String url : List.of(bucket.url(), web(hidden("http")))) {
        assertThat(Lakes.sum(Stores.open(url, settings))).isEqualTo(45);
        assertThatThrownBy(() -> Stores.open(url, wrong).read(Stores.CONFIG, 1))
            .hasMessageContaining("the proxy wants a user and a password")
            .hasMessageNotContaining("hunter2");
      }
    }
  }

  @Test
  void javasSettingsComeBeforeTheVariables() throws Exception {
    try (Relay proxy = Relay.proxy(tls.port(), "")) {
      Map<String, String> settings =
          settings(
              hidden("https"),
              "HTTPS_PROXY",
              "127.0.0.1:" + deadEnd.getLocalPort(),
              "FDL_CA_BUNDLE",
              authority.bundle().toString());
      System.setProperty("https.proxyHost", "127.0.0.1");
      System.setProperty("https.proxyPort", String.valueOf(proxy.port()));
      try {
        assertThat(Lakes.sum(Stores.open(bucket.url(), settings))).isEqualTo(45);
        assertThat(Lakes.sum(Stores.open(web(hidden("https")), settings))).isEqualTo(45);
      } finally {
        System.clearProperty("https.proxyHost");
        System.clearProperty("https.proxyPort");
      }
    }
  }

  @Test
  void noProxyAndLoopbackGoDirect() throws Exception {
    int port = bucket.endpoint().getPort();
    try (Relay proxy = Relay.proxy(port, LOGIN)) {
      Map<String, String> settings =
          settings(
              "http://" + MinioServer.DOMAIN + ":" + port,
              "HTTP_PROXY",
              withLogin(proxy),
              "NO_PROXY",
              "other.localhost, .s3.localhost");
      assertThat(Lakes.sumInChild(bucket.url(), settings, temp)).isEqualTo("45");
      assertThat(
              Lakes.sum(
                  Stores.open(
                      web(bucket.endpoint().toString()), Map.of("HTTP_PROXY", withLogin(proxy)))))
          .isEqualTo(45);
      assertThat(proxy.asked()).isEmpty();
    }
  }

  /** Refuses every request, and notes its {@code Authorization}. */
  private static HttpServer guard(Set<String> seen) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        request -> {
          try (request) {
            seen.add(String.valueOf(request.getRequestHeaders().getFirst("Authorization")));
            request.sendResponseHeaders(401, -1);
          }
        });
    server.start();
    return server;
  }

  /** Has the store and its DuckDB each ask for a file, and returns the store's hint. */
  private static String knock(Store store) throws IOException {
    try (Duck duck = new Duck()) {
      store.access().duckDbSetup().forEach(duck::run);
      assertThatThrownBy(() -> duck.rows("FROM read_text('" + store.location() + "HEAD')"))
          .hasMessageContaining("HTTP Error");
    }
    return assertThrows(StoreException.class, () -> store.read(Stores.CONFIG, 1)).hint();
  }

  @Test
  void aStrangerGetsNoTokenFromTheStoreOrItsDuckDb() throws Exception {
    Set<String> seen = ConcurrentHashMap.newKeySet();
    HttpServer server = guard(seen);
    try (Relay front = Relay.tls(server.getAddress().getPort(), authority.server());
        Relay proxy = Relay.proxy(front.port(), "")) {
      String url = hidden("https") + "/towns/";
      Map<String, String> settings =
          new HashMap<>(
              Map.of(
                  "HTTPS_PROXY",
                  "127.0.0.1:" + proxy.port(),
                  "FDL_CA_BUNDLE",
                  authority.bundle().toString(),
                  "FDL_TOKEN",
                  "hunter2"));
      assertThat(knock(Stores.open(url, settings)))
          .contains("only to this machine")
          .endsWith("set FDL_TOKEN_URL=" + url);
      assertThat(seen).containsOnly("null");
      seen.clear();
      settings.put("FDL_TOKEN_URL", url);
      knock(Stores.open(url, settings));
      assertThat(seen).containsOnly("Bearer hunter2");
    } finally {
      server.stop(0);
    }
  }

  @Test
  void aProxyNeverSeesATokenForThisMachine() throws Exception {
    Set<String> seen = ConcurrentHashMap.newKeySet();
    HttpServer server = guard(seen);
    String url = "http://127.0.0.1:" + server.getAddress().getPort();
    try (Relay proxy = Relay.proxy(server.getAddress().getPort(), "")) {
      String address = "http://127.0.0.1:" + proxy.port();
      Map<String, String> forced = Map.of("FDL_TOKEN", "hunter2", "http_proxy", address);
      assertThat(ChildJvm.finish(ChildJvm.start(forced, SignIn.class.getName(), url)))
          .isEqualTo("Add 127.0.0.1 to no_proxy.");

      // DuckDB does not hear of a NO_PROXY that only the caller gave.
      Map<String, String> given = Map.of("HTTP_PROXY", address, "NO_PROXY", "127.0.0.1");
      assertThat(Lakes.sum(Stores.open(web(bucket.endpoint().toString()), given))).isEqualTo(45);
      assertThat(proxy.asked()).isEmpty();

      System.setProperty("http.proxyHost", "127.0.0.1");
      System.setProperty("http.proxyPort", String.valueOf(proxy.port()));
      System.setProperty("http.nonProxyHosts", "");
      assertThat(knock(Stores.open(url, Map.of("FDL_TOKEN", "hunter2"))))
          .contains("a proxy would read it");
      assertThat(proxy.asked()).isNotEmpty();
      assertThat(seen).containsOnly("null");
    } finally {
      List.of("http.proxyHost", "http.proxyPort", "http.nonProxyHosts")
          .forEach(System::clearProperty);
      server.stop(0);
    }
  }

  static final class SignIn {
    public static void main(String[] arguments) throws IOException {
      try {
        Stores.open(arguments[0]).access().duckDbSetup();
      } catch (StoreException e) {
        System.out.print(e.hint());
      }
    }
  }

  @Test
  void sqlInAFolderReadsUrlsThroughTheProxy() throws Exception {
    try (Relay proxy = Relay.proxy(bucket.endpoint().getPort(), LOGIN);
        Repo repo =
            Repo.init(
                Stores.open(
                    temp.resolve("folder").toString(), Map.of("http_proxy", withLogin(proxy))),
                TestLake.options())) {
      repo.checkout(temp.resolve("folder.sqlite"));
      try (Lake lake = repo.connect(temp.resolve("folder.sqlite"))) {
        assertThat(
                new Db(lake.connection())
                    .text("SELECT content FROM read_text(?)", web(hidden("http")) + "HEAD")
                    .orElseThrow())
            .contains("main");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "socks5://me:hunter2@127.0.0.1:1",
        "https://me:hunter2@127.0.0.1",
        "127.0.0.1:99999",
        "a b"
      })
  void aProxyThatCannotBeUsedIsNamedButNotShown(String address) {
    Map<String, String> settings = settings(hidden("http"), "HTTP_PROXY", address);
    for (String url : List.of(bucket.url(), web(hidden("http")))) {
      assertThatThrownBy(() -> Stores.open(url, settings).read(Stores.CONFIG, 1))
          .hasMessage("HTTP_PROXY is not the address of an HTTP proxy");
    }
    assertThat(Stores.open(temp.toString(), settings).access().duckDbSettings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "*, a.example, true",
    "example, a.example, true",
    ".example, example, true",
    "'x, EXAMPLE.', A.example, true",
    "ample, example, false",
    "a.example, example, false",
    "10.0.0.0/8, 10.9.8.7, true",
    "10.0.0.0/9, 10.128.0.1, false",
    "0.0.0.0/0, 10.0.0.1, true",
    "0.1, 10.0.0.1, false",
    "10.0.0.1, 10.0.0.1, true",
    "fd00::1, [fd00::1], true",
    "',', example, false"
  })
  void noProxyTakesDomainsAndNetworks(String list, String host, boolean exempt) {
    assertThat(new Proxies(new Variables(Map.of("no_proxy", list))).exempts(host))
        .isEqualTo(exempt);
  }

  private static String hidden(String scheme) {
    return scheme + "://" + MinioServer.DOMAIN + ":" + deadEnd.getLocalPort();
  }

  private static String web(String endpoint) {
    return endpoint + "/" + bucket.name() + "/lake/";
  }

  private static String withLogin(Relay proxy) {
    return "http://me:p%40ss%20hunter2@127.0.0.1:" + proxy.port() + "/";
  }

  private static Map<String, String> settings(String endpoint, String... more) {
    Map<String, String> settings = new HashMap<>(bucket.environment(URI.create(endpoint)));
    for (int i = 0; i < more.length; i += 2) {
      settings.put(more[i], more[i + 1]);
    }
    return settings;
  }

  private static Store impatient(String url, Map<String, String> settings) {
    return url.startsWith("s3:")
        ? new S3Store(
            S3Location.parse(url),
            settings,
            new S3Limits(Duration.ofSeconds(3), Long.MAX_VALUE, Long.MAX_VALUE))
        : Stores.open(url, settings);
  }
}
