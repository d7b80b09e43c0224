package dev.fdl.stores;

import static java.util.Objects.requireNonNullElse;

import dev.fdl.common.text.Text;
import dev.fdl.common.text.WebAddress;
import dev.fdl.store.ByteRange;
import dev.fdl.store.Key;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * Sends requests to one site, following redirects and trying again. It uses the JDK's older client,
 * since the newer one and Apache's would slow the start of every command.
 */
final class HttpRequests {
  private static final int MAX_REDIRECTS = 10;

  /** Makes something of a reply. If it fails on the network, the request is sent again. */
  interface Reader<T> {
    T read(HttpURLConnection reply) throws IOException;
  }

  private final String root;
  private final Network network;
  private final HttpLimits limits;
  private final BearerToken token;

  HttpRequests(String root, BearerToken token, Network network, HttpLimits limits) {
    this.network = network;
    this.root = root;
    this.limits = limits;
    this.token = token;
  }

  /**
   * The reader gets any reply that is not worth another attempt, but no redirect save to a folder.
   */
  <T> T send(String method, Key key, ByteRange range, Reader<T> reader) throws IOException {
    for (int attempt = 1; ; attempt++) {
      long pause = limits.firstPause().toMillis() << (attempt - 1);
      pause += ThreadLocalRandom.current().nextLong(pause / 2 + 1);
      String problem;
      try {
        HttpURLConnection reply = follow(method, key, range);
        int status = reply.getResponseCode();
        if (status == 407) {
          discard(reply);
          throw failure(
              key, "the proxy wants a user and a password that it knows", Network.PROXY_HINT);
        }
        if (status != 408 && status != 429 && (status < 500 || status == 501)) {
          return reader.read(reply);
        }
        problem = "the server answered " + status;
        pause = Math.max(pause, retryAfter(reply));
        discard(reply);
      } catch (StoreException e) {
        throw e;
      } catch (UnknownHostException e) {
        throw failure(
            key,
            "its host was not found" + network.through(new URL(root)),
            "Check the URL and the network.");
      } catch (SSLHandshakeException e) {
        if (e.getCause() instanceof java.security.cert.CertificateException) {
          throw failure(
              key,
              "the server's certificate is not trusted for that name",
              "Check the URL. " + Network.TRUST_HINT);
        }
        problem = describe(e);
      } catch (IOException e) {
        problem = describe(e);
      }
      if (attempt == limits.attempts()) {
        throw failure(
            key,
            problem
                + " (tried "
                + Text.count(attempt, "time")
                + network.through(new URL(root))
                + ")",
            "Check the URL and the network, then run it again.");
      }
      Network.pause(Duration.ofMillis(Math.min(pause, limits.longestPause().toMillis())));
    }
  }

  /** Leaves out URLs, since one that a redirect named may be signed. */
  private static String describe(IOException failure) {
    return requireNonNullElse(failure.getMessage(), failure.toString())
        .replaceAll("https?://\\S+", "another URL");
  }

  private static long retryAfter(HttpURLConnection reply) {
    long seconds = reply.getHeaderFieldInt("Retry-After", -1);
    return seconds >= 0
        ? seconds * 1000
        : reply.getHeaderFieldDate("Retry-After", 0) - System.currentTimeMillis();
  }

  private HttpURLConnection follow(String method, Key key, ByteRange range) throws IOException {
    URL url = new URL(root + WebAddress.pathOf(key));
    boolean withToken = true;
    for (int hop = 0; hop <= MAX_REDIRECTS; hop++) {
      HttpURLConnection request = network.open(url);
      request.setRequestMethod(method);
      request.setInstanceFollowRedirects(false);
      request.setConnectTimeout((int) limits.silence().toMillis());
      request.setReadTimeout((int) limits.silence().toMillis());
      request.setRequestProperty("User-Agent", "fdl");
      request.setRequestProperty("Accept", "*/*");
      request.setRequestProperty("Accept-Encoding", "identity");
      if (!range.isAll()) {
        request.setRequestProperty("Range", range.header());
      }
      if (ObjectHeaders.moves(key)) {
        request.setRequestProperty("Cache-Control", "no-cache");
      }
      // After a redirect out of its scope, the token stays behind even if another leads back.
      withToken &= token.isFor(url);
      if (withToken) {
        request.setRequestProperty("Authorization", "Bearer " + token.value().orElseThrow());
      }
      if (request.getResponseCode() / 100 != 3) {
        return request;
      }
      URL next = target(key, url, request.getHeaderField("Location"));
      if (next.getPath().endsWith("/")) {
        return request;
      }
      discard(request);
      url = next;
    }
    throw failure(key, "it redirects in a loop", "Tell the site's owner.");
  }

  @SuppressWarnings("UnusedException") // Its message quotes a URL that may be signed.
  private URL target(Key key, URL from, @Nullable String location) throws StoreException {
    try {
      URL next = new URL(from, requireNonNullElse(location, "none:").replace(" ", "%20"));
      if (next.getProtocol().equals("https")
          || (next.getProtocol().equals("http") && from.getProtocol().equals("http"))) {
        return next;
      }
      throw failure(key, "it redirects to an address that is not https", "Tell the site's owner.");
    } catch (MalformedURLException e) {
      throw failure(key, "it redirects to no usable address", "Tell the site's owner.");
    }
  }

  /** Frees a reply's connection for the next request. */
  static void discard(HttpURLConnection reply) {
    try (InputStream body =
        reply.getResponseCode() < 400 ? reply.getInputStream() : reply.getErrorStream()) {
      if (body != null) {
        body.readNBytes(1 << 16);
      }
    } catch (IOException e) {
      reply.disconnect();
    }
  }

  StoreException failure(Key key, String problem, String hint) {
    return new StoreException("Cannot read " + root + key + ": " + problem, hint, null);
  }
}
