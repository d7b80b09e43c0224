package dev.fdl.serve;

import static java.util.Objects.requireNonNullElse;

import dev.fdl.FdlException;
import dev.fdl.Progress;
import dev.fdl.RepoOptions;
import dev.fdl.common.sql.DatabaseName;
import dev.fdl.common.text.Text;
import dev.fdl.common.text.WebAddress;
import dev.fdl.serve.internal.http.Gate;
import dev.fdl.serve.internal.http.Router;
import dev.fdl.serve.internal.pages.Pages;
import dev.fdl.serve.internal.rows.RowLimits;
import dev.fdl.store.Store;
import dev.fdl.vgi.VgiWorker;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Optional;
import java.util.function.Consumer;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** A read-only HTTP server of one repository. */
public final class LakeServer implements AutoCloseable {
  /** A download holds a thread and one buffer, so this also bounds memory. */
  private static final int MAX_THREADS = 256;

  private final Server jetty;
  private final VgiWorker vgi;
  private final Pages pages;
  private final String url;
  private final boolean loopback;

  private LakeServer(Server jetty, VgiWorker vgi, Pages pages, String url, boolean loopback) {
    this.pages = pages;
    this.vgi = vgi;
    this.jetty = jetty;
    this.url = url;
    this.loopback = loopback;
  }

  /** Returns once it is listening. The store stays the caller's to close. */
  public static LakeServer start(Store store, RepoOptions repoOptions, ServeOptions options) {
    return start(store, repoOptions, options, RowLimits.SERVER);
  }

  static LakeServer start(
      Store store, RepoOptions repoOptions, ServeOptions options, RowLimits limits) {
    Optional<String> base = options.base().map(WebAddress::root);
    InetAddress address = resolve(options.host());
    Gate gate = new Gate(address.isLoopbackAddress(), options.host(), base, options.token());
    Pages pages = new Pages(store, repoOptions, Pages.Medium.SERVER, limits, options.problems());
    QueuedThreadPool threads = new QueuedThreadPool(MAX_THREADS);
    threads.setName("fdl-serve");
    Server jetty = new Server(threads);
    ServerConnector connector = new ServerConnector(jetty, new HttpConnectionFactory(http()));
    connector.setHost(address.getHostAddress());
    connector.setPort(options.port());
    connector.setAcceptQueueSize(1024);
    jetty.addConnector(connector);
    RepoOptions noting = repoOptions.withProgress(notesTo(options.problems()));
    VgiWorker vgi = VgiWorker.readOnly(pages.served, noting, DatabaseName.of(store.location()));
    jetty.setHandler(new Router(pages, gate, vgi, base, options.problems()));
    try {
      jetty.start();
    } catch (Exception e) {
      pages.close();
      stop(jetty);
      throw new FdlException(
          "Cannot listen on %s, port %d: %s"
              .formatted(
                  options.host(), options.port(), requireNonNullElse(e.getCause(), e).getMessage()),
          "Check --host, or choose another --port; 0 picks a free one.",
          e);
    }
    String host = address.isAnyLocalAddress() ? "localhost" : options.host();
    String name = host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host;
    String url = "http://" + name + ":" + connector.getLocalPort() + "/";
    return new LakeServer(jetty, vgi, pages, url, address.isLoopbackAddress());
  }

  private static HttpConfiguration http() {
    HttpConfiguration http = new HttpConfiguration();
    http.setSendServerVersion(false);
    // Keys hold literal escapes, such as %2F. Only the raw path is used, and Key checks it.
    http.setUriCompliance(UriCompliance.UNSAFE);
    return http;
  }

  private static InetAddress resolve(String host) {
    try {
      if (host.isBlank()) {
        throw new UnknownHostException();
      }
      return InetAddress.getByName(host);
    } catch (UnknownHostException e) {
      throw new FdlException(
          Text.quote(host) + " is not a host name or address that this machine knows",
          "Give one of its addresses, or 0.0.0.0 for all of them.",
          e);
    }
  }

  /** The repository's root as seen from this machine, ending in {@code /}. */
  public String url() {
    return url;
  }

  /** Whether only this machine can reach it. */
  public boolean isLoopback() {
    return loopback;
  }

  /** Waits until it is closed, or this thread is interrupted. */
  public void join() {
    try {
      jetty.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    try (vgi;
        pages) {
      stop(jetty);
    }
  }

  private static void stop(Server jetty) {
    // Jetty waits for its threads, which an interrupted caller could not do.
    boolean interrupted = Thread.interrupted();
    try {
      jetty.stop();
    } catch (Exception e) {
      throw new FdlException("The server did not stop: " + e.getMessage(), "End the process.", e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private static Progress notesTo(Consumer<String> problems) {
    return new Progress() {
      @Override
      public void update(String task, long done, long total) {}

      @Override
      public void note(String text) {
        problems.accept(text);
      }
    };
  }
}
