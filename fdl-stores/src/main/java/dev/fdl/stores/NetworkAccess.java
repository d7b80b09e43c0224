package dev.fdl.stores;

import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.store.Access;
import dev.fdl.store.StoreException;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.commons.codec.digest.DigestUtils;

/** Has a DuckDB take the proxies and trust the authorities that the stores do. */
class NetworkAccess implements Access {
  private static final String EXTENSION_HOST = "extensions.duckdb.org";

  private final Variables variables;

  NetworkAccess(Variables variables) {
    this.variables = variables;
  }

  /** DuckDB has one proxy for all that no secret covers: its extensions, and URLs in users' SQL. */
  @Override
  public Map<String, String> duckDbSettings() {
    try {
      Proxies proxies = new Proxies(variables);
      Optional<HttpProxy> plain = proxies.of("http", EXTENSION_HOST);
      return settingsOf(plain.isPresent() ? plain : proxies.of("https", EXTENSION_HOST));
    } catch (StoreException unusable) {
      // Work that needs no network must not fail over it.
      return Map.of();
    }
  }

  /** The statements that send DuckDB to a server, with a secret if that has any options. */
  List<String> setup(String location, Network network, URL server, List<String> options)
      throws StoreException {
    List<String> statements = new ArrayList<>();
    Optional<HttpProxy> proxy = new Proxies(variables).of(server);
    // A secret can say neither whom to trust, nor that its address takes no proxy.
    if (server.getProtocol().equals("https")) {
      network
          .authorities()
          .ifPresent(file -> statements.add("SET GLOBAL ca_cert_file = " + literal(file)));
    }
    boolean hasProxy = !duckDbSettings().isEmpty() || variables.first("HTTP_PROXY").isPresent();
    if (hasProxy && proxy.isEmpty() && !Proxies.OF_PROCESS.exempts(server.getHost())) {
      statements.add("SET GLOBAL http_proxy = ''");
    }
    List<String> all = new ArrayList<>(options);
    settingsOf(proxy)
        .forEach((name, value) -> all.add(name.toUpperCase(Locale.ROOT) + " " + literal(value)));
    if (!all.isEmpty()) {
      statements.add(secret(location, all));
    }
    return statements;
  }

  /** The secret is named after the repository, so that one DuckDB can reach several. */
  static String secret(String location, List<String> options) {
    return "CREATE OR REPLACE SECRET fdl_%s (TYPE %s, %s, SCOPE %s)"
        .formatted(
            DigestUtils.sha256Hex(location).substring(0, 12),
            location.startsWith("s3:") ? "s3" : "http",
            String.join(", ", options),
            literal(location));
  }

  /** DuckDB has the same names for these in its settings and in its secrets. */
  private static Map<String, String> settingsOf(Optional<HttpProxy> proxy) {
    Map<String, String> settings = new TreeMap<>();
    if (proxy.isPresent()) {
      settings.put("http_proxy", proxy.get().toString());
      settings.put("http_proxy_username", proxy.get().user());
      settings.put("http_proxy_password", proxy.get().password());
    }
    return settings;
  }
}
