package dev.fdl.stores;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.net.Authenticator;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.PasswordAuthentication;
import java.net.Proxy;
import java.net.URL;
import java.net.URLDecoder;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.HttpsURLConnection;
import org.jspecify.annotations.Nullable;

/** An HTTP proxy. The user and the password are empty if it asks for none. */
record HttpProxy(String host, int port, String user, String password) {
  private static final String BARRED_IN_TUNNELS = "jdk.http.auth.tunneling.disabledSchemes";
  private static final Pattern ADDRESS =
      Pattern.compile(
          "(?i)(?:http://)?(?:([^:/]*)(?::(?!//)(.*))?@)?([\\w.-]+|\\[[0-9a-f:.]+])(?::(\\d{1,5}))?/?");

  /** The JDK reuses a connection only for the authenticator that made it. */
  private static final Map<HttpProxy, Authenticator> AUTHENTICATORS = new ConcurrentHashMap<>();

  HttpProxy {
    if (!user.isEmpty()) {
      // Java sends no password for a tunnel unless told to, and reads this at its first request.
      System.getProperties().putIfAbsent(BARRED_IN_TUNNELS, "");
    }
  }

  /** Reads {@code [http://][user:password@]host[:port]}; empty if the text is anything else. */
  static Optional<HttpProxy> parse(String address) {
    Matcher parts = ADDRESS.matcher(address);
    if (!parts.matches()) {
      return Optional.empty();
    }
    int port = Integer.parseInt(requireNonNullElse(parts.group(4), "80"));
    return port > 65535
        ? Optional.empty()
        : Optional.of(
            new HttpProxy(parts.group(3), port, decode(parts.group(1)), decode(parts.group(2))));
  }

  private static String decode(@Nullable String text) {
    String escaped = requireNonNullElse(text, "").replaceAll("%(?!\\p{XDigit}{2})", "%25");
    return URLDecoder.decode(escaped.replace("+", "%2B"), UTF_8);
  }

  HttpURLConnection open(URL url) throws IOException {
    Proxy proxy = new Proxy(Proxy.Type.HTTP, InetSocketAddress.createUnresolved(host, port));
    HttpURLConnection request = (HttpURLConnection) url.openConnection(proxy);
    if (user.isEmpty()) {
      return request;
    }
    if (request instanceof HttpsURLConnection) {
      // A header would go through the tunnel, to the server.
      request.setAuthenticator(AUTHENTICATORS.computeIfAbsent(this, HttpProxy::authenticator));
    } else {
      // An upload cannot be sent again to answer a challenge.
      String pair = Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
      request.setRequestProperty("Proxy-Authorization", "Basic " + pair);
    }
    return request;
  }

  private Authenticator authenticator() {
    return new Authenticator() {
      @Override
      protected @Nullable PasswordAuthentication getPasswordAuthentication() {
        return getRequestorType() == RequestorType.PROXY
            ? new PasswordAuthentication(user, password.toCharArray())
            : null;
      }
    };
  }

  /** Leaves out the password. */
  @Override
  public String toString() {
    return host + ":" + port;
  }
}
