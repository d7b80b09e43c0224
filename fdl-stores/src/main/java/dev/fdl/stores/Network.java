package dev.fdl.stores;

import dev.fdl.store.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** The way to a server, for a store and its DuckDB alike: by which proxy, and trusting whom. */
final class Network {
  static final String TRUST_HINT = "For a private authority, set FDL_CA_BUNDLE to its PEM file.";

  static final String PROXY_HINT = "Write the proxy's address as http://user:password@host:port.";

  private final Proxies proxies;
  private final Optional<String> authorities;
  private @Nullable SSLSocketFactory sockets;

  /** {@code otherBundle} names the authorities to trust if {@code FDL_CA_BUNDLE} does not. */
  Network(Variables variables, Optional<String> otherBundle) {
    this.proxies = new Proxies(variables);
    this.authorities = variables.first("FDL_CA_BUNDLE").or(() -> otherBundle);
  }

  /** Throws if the proxy or the authorities that are set for this address are unusable. */
  void check(URL url) throws StoreException {
    proxies.of(url);
    if (url.getProtocol().equals("https") && authorities.isPresent()) {
      sockets(authorities.get());
    }
  }

  /** A request that is not yet connected. */
  HttpURLConnection open(URL url) throws IOException {
    Optional<HttpProxy> proxy = proxies.of(url);
    HttpURLConnection request =
        proxy.isPresent()
            ? proxy.get().open(url)
            // With no argument, Java's SOCKS settings apply.
            : (HttpURLConnection)
                (proxies.exempts(url.getHost())
                    ? url.openConnection(Proxy.NO_PROXY)
                    : url.openConnection());
    if (request instanceof HttpsURLConnection secure && authorities.isPresent()) {
      secure.setSSLSocketFactory(sockets(authorities.get()));
    }
    return request;
  }

  /** Waits before another attempt. */
  static void pause(Duration time) throws InterruptedIOException {
    try {
      TimeUnit.NANOSECONDS.sleep(time.toNanos());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted");
    }
  }

  /** Words for an error about this address: which proxy it went through, if any. */
  String through(URL url) {
    try {
      return proxies.of(url).map(proxy -> ", through the proxy " + proxy).orElse("");
    } catch (StoreException reportedByOpen) {
      return "";
    }
  }

  private synchronized SSLSocketFactory sockets(String bundle) throws StoreException {
    if (sockets == null) {
      try (InputStream in = Files.newInputStream(Path.of(bundle))) {
        KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
        trusted.load(null, null);
        for (Certificate authority :
            CertificateFactory.getInstance("X.509").generateCertificates(in)) {
          trusted.setCertificateEntry(String.valueOf(trusted.size()), authority);
        }
        if (trusted.size() == 0) {
          throw new GeneralSecurityException("No certificate");
        }
        TrustManagerFactory trust =
            TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(trusted);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        sockets = context.getSocketFactory();
      } catch (IOException | GeneralSecurityException | InvalidPathException e) {
        throw new StoreException(
            "No certificate can be read from " + bundle,
            "Set FDL_CA_BUNDLE or AWS_CA_BUNDLE to a PEM file of the authorities to trust, or unset it.",
            e);
      }
    }
    return sockets;
  }

  /** The PEM file of the authorities to trust in place of the usual ones. */
  Optional<String> authorities() {
    return authorities;
  }
}
