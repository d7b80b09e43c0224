package dev.fdl.stores;

import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.store.StoreException;
import java.io.IOException;
import java.net.URL;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** How other programs reach a repository on a web server. */
final class HttpAccess extends NetworkAccess {
  private final String root;
  private final Network network;
  private final BearerToken token;

  HttpAccess(String root, Variables variables, Network network, BearerToken token) {
    super(variables);
    this.root = root;
    this.network = network;
    this.token = token;
  }

  @Override
  public Map<String, String> settings() {
    return token.settings();
  }

  @Override
  public List<String> duckDbSetup() throws IOException {
    URL url = new URL(root);
    List<String> options =
        token.value().stream().map(value -> "BEARER_TOKEN " + literal(value)).toList();
    if (!options.isEmpty() && url.getProtocol().equals("http") && hasForcedProxy(url.getHost())) {
      throw new StoreException(
          "DuckDB would send FDL_TOKEN through the proxy in http_proxy or ALL_PROXY, which could read it",
          "Add " + url.getHost() + " to no_proxy.",
          null);
    }
    return setup(root, network, url, options);
  }

  /** Whether DuckDB's curl takes a proxy for plain http to this host, whatever DuckDB is told. */
  private static boolean hasForcedProxy(String host) {
    return Variables.first(System.getenv(), "http_proxy", "all_proxy", "ALL_PROXY").isPresent()
        && !Proxies.OF_PROCESS.exempts(host);
  }

  @Override
  public Optional<String> duckDbNote() {
    return token.value().map(unused -> secret(root, List.of("BEARER_TOKEN '<token>'")) + ";");
  }
}
