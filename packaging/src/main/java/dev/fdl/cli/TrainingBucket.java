package dev.fdl.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Just enough of S3, in memory and on loopback, to take the client through a commit. */
final class TrainingBucket implements AutoCloseable {
  private static final Pattern PREFIX = Pattern.compile("prefix=([^&]*)");
  private static final Pattern KEY = Pattern.compile("<Key>([^<]*)</Key>");

  private final Map<String, byte[]> objects = new TreeMap<>();
  private final HttpServer server;

  @SuppressWarnings("AddressSelection") // The endpoint names this very address.
  TrainingBucket() throws IOException {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
    server = HttpServer.create(new InetSocketAddress(loopback, 0), 0);
    server.createContext("/", this::answer);
    server.start();
  }

  String endpoint() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  private void answer(HttpExchange exchange) throws IOException {
    String key = exchange.getRequestURI().getPath().replaceFirst("^/bucket/?", "");
    byte[] body = exchange.getRequestBody().readAllBytes();
    byte[] stored = objects.get(key);
    switch (exchange.getRequestMethod()) {
      case "PUT" -> put(exchange, key, body);
      case "DELETE" -> {
        objects.remove(key);
        reply(exchange, 204, "");
      }
      case "POST" -> {
        KEY.matcher(new String(body, UTF_8)).results().forEach(k -> objects.remove(k.group(1)));
        reply(exchange, 200, "<DeleteResult/>");
      }
      default -> {
        if (key.isEmpty()) {
          reply(exchange, 200, listing(String.valueOf(exchange.getRequestURI().getRawQuery())));
        } else if (stored == null) {
          reply(exchange, 404, "<Error><Code>NoSuchKey</Code></Error>");
        } else {
          exchange.getResponseHeaders().set("ETag", tagOf(stored));
          exchange.getResponseHeaders().set("Last-Modified", "Thu, 01 Jan 2026 00:00:00 GMT");
          reply(exchange, 200, stored);
        }
      }
    }
  }

  private void put(HttpExchange exchange, String key, byte[] body) throws IOException {
    byte[] stored = objects.get(key);
    String expected = exchange.getRequestHeaders().getFirst("If-Match");
    if ((stored != null && exchange.getRequestHeaders().containsKey("If-None-Match"))
        || (expected != null && (stored == null || !expected.equals(tagOf(stored))))) {
      reply(exchange, 412, "<Error><Code>PreconditionFailed</Code></Error>");
    } else {
      objects.put(key, body);
      exchange.getResponseHeaders().set("ETag", tagOf(body));
      reply(exchange, 200, "");
    }
  }

  private String listing(String query) {
    Matcher asked = PREFIX.matcher(query);
    String prefix = asked.find() ? URLDecoder.decode(asked.group(1), UTF_8) : "";
    StringBuilder xml = new StringBuilder("<ListBucketResult><IsTruncated>false</IsTruncated>");
    objects.forEach(
        (key, bytes) -> {
          if (key.startsWith(prefix)) {
            xml.append("<Contents><Key>%s</Key><Size>%s</Size>".formatted(key, bytes.length));
            xml.append("<LastModified>2026-01-01T00:00:00Z</LastModified></Contents>");
          }
        });
    return xml + "</ListBucketResult>";
  }

  private static String tagOf(byte[] bytes) {
    return "\"" + Arrays.hashCode(bytes) + "\"";
  }

  private static void reply(HttpExchange exchange, int status, String body) throws IOException {
    reply(exchange, status, body.getBytes(UTF_8));
  }

  private static void reply(HttpExchange exchange, int status, byte[] body) throws IOException {
    try (exchange) {
      exchange.getResponseHeaders().set("Connection", "close");
      boolean head = exchange.getRequestMethod().equals("HEAD");
      if (head) {
        exchange.getResponseHeaders().set("Content-Length", String.valueOf(body.length));
      }
      exchange.sendResponseHeaders(status, head || body.length == 0 ? -1 : body.length);
      if (!head && body.length > 0) {
        exchange.getResponseBody().write(body);
      }
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
