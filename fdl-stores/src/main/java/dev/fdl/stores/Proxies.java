package dev.fdl.stores;

import dev.fdl.store.StoreException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.URI;
import java.net.URL;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Chooses the proxy for an address, once for the stores and DuckDB: none if {@code NO_PROXY} names
 * the host, else that of Java's settings, else that of the scheme's variable.
 */
record Proxies(Variables variables) {
  static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d{1,3}){3}|\\[::1]");
  static final Pattern IPV4 = Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}");

  private static final Pattern NETWORK = Pattern.compile("(" + IPV4 + ")/(\\d|[12]\\d|3[0-2])");

  /** What DuckDB's curl sees: the process's own variables, whatever a caller gave. */
  static final Proxies OF_PROCESS = new Proxies(new Variables(Map.of()));

  Optional<HttpProxy> of(URL url) throws StoreException {
    return of(url.getProtocol(), url.getHost().toLowerCase(Locale.ROOT));
  }

  Optional<HttpProxy> of(String scheme, String host) throws StoreException {
    if (exempts(host)) {
      return Optional.empty();
    }
    Optional<HttpProxy> javas = fromJava(scheme, host);
    String name = scheme.toUpperCase(Locale.ROOT) + "_PROXY";
    Optional<String> address = variables.first(name.toLowerCase(Locale.ROOT), name);
    if (javas.isPresent() || address.isEmpty() || LOOPBACK.matcher(host).matches()) {
      return javas;
    }
    // The address is not repeated: it may hold a password.
    return Optional.of(
        HttpProxy.parse(address.get())
            .orElseThrow(
                () ->
                    new StoreException(
                        name + " is not the address of an HTTP proxy",
                        "Write it as http://host:port or http://user:password@host:port, or add "
                            + host
                            + " to NO_PROXY.",
                        null)));
  }

  private static Optional<HttpProxy> fromJava(String scheme, String host) {
    ProxySelector selector = ProxySelector.getDefault();
    // Java takes a host with an underscore, which its URI does not.
    if (selector == null || !host.matches("[\\w.-]+|\\[[0-9a-f:.]+]")) {
      return Optional.empty();
    }
    Proxy first = selector.select(URI.create(scheme + "://" + host + "/")).get(0);
    if (first.type() != Proxy.Type.HTTP || !(first.address() instanceof InetSocketAddress at)) {
      return Optional.empty();
    }
    return Optional.of(
        new HttpProxy(
            at.getHostString(),
            at.getPort(),
            System.getProperty(scheme + ".proxyUser", ""),
            System.getProperty(scheme + ".proxyPassword", "")));
  }

  /** Reads {@code NO_PROXY} as curl does, since DuckDB's curl reads it for itself. */
  boolean exempts(String host) {
    String list = variables.first("no_proxy", "NO_PROXY").orElse("").toLowerCase(Locale.ROOT);
    String bare = host.toLowerCase(Locale.ROOT).replaceAll("^\\[|[].]$", "");
    return list.equals("*")
        || Stream.of(list.split("[,\\s]+"))
            .anyMatch(entry -> !entry.isEmpty() && covers(entry, bare));
  }

  private static boolean covers(String entry, String host) {
    if (!IPV4.matcher(host).matches()) {
      return ("." + host).endsWith("." + entry.replaceAll("^\\.|\\.$", ""));
    }
    Matcher network = NETWORK.matcher(entry);
    return network.matches()
        ? (bits(network.group(1)) ^ bits(host)) >> (32 - Integer.parseInt(network.group(3))) == 0
        : entry.equals(host);
  }

  private static long bits(String address) {
    return Stream.of(address.split("\\."))
        .mapToLong(Long::parseLong)
        .reduce(0, (high, low) -> high << 8 | low);
  }
}
