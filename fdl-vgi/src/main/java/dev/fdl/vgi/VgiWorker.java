package dev.fdl.vgi;

import dev.fdl.Author;
import dev.fdl.FdlException;
import dev.fdl.RepoOptions;
import dev.fdl.store.Store;
import dev.fdl.vgi.internal.adapter.RepoService;
import dev.fdl.vgi.internal.adapter.WorkerRepo;
import dev.fdl.vgi.internal.wire.Dispatcher;
import dev.fdl.vgi.internal.wire.HttpCall;
import dev.fdl.vgi.internal.wire.HttpTransport;
import dev.fdl.vgi.internal.wire.PipeTransport;
import dev.fdl.vgi.internal.wire.ProtocolException;
import dev.fdl.vgi.internal.wire.SocketTransport;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Offers a repository to DuckDB's {@code vgi} extension, on any transport. Safe to share between
 * threads. It reads the store only when a call needs it, so a wrong location is that call's error.
 *
 * <p>The JVM needs {@code --add-opens=java.base/java.nio=ALL-UNNAMED}.
 */
public final class VgiWorker implements AutoCloseable {
  private final WorkerRepo source;
  private final Dispatcher local;
  private final HttpTransport http = new HttpTransport();

  private VgiWorker(
      Store store, RepoOptions options, String name, Optional<Supplier<Author>> author) {
    source = new WorkerRepo(store, options, name);
    local = new Dispatcher(new RepoService(source, store.location(), author));
  }

  /**
   * A worker that refuses {@code COPY TO}. The caller closes the store, after the worker.
   *
   * @param name the catalog's name in {@code vgi_catalogs()}
   */
  public static VgiWorker readOnly(Store store, RepoOptions options, String name) {
    return new VgiWorker(store, options, name, Optional.empty());
  }

  /**
   * A worker that takes {@code COPY TO}, except over HTTP.
   *
   * @param author asked for when a {@code COPY} names none
   */
  public static VgiWorker writable(
      Store store, RepoOptions options, String name, Supplier<Author> author) {
    return new VgiWorker(store, options, name, Optional.of(author));
  }

  /**
   * Answers one client until it hangs up.
   *
   * @throws FdlException if the input is not VGI
   */
  public void serve(ReadableByteChannel in, WritableByteChannel out) {
    try {
      new PipeTransport(local, in, out).serve();
    } catch (ProtocolException e) {
      throw new FdlException(
          String.valueOf(e.getMessage()),
          "This is for DuckDB's vgi extension to run, as the LOCATION of an ATTACH.",
          e);
    }
  }

  /**
   * Answers clients on a new Unix socket, which only this user can reach.
   *
   * @param idle returns after this long with no connection; zero for never
   */
  public void listen(Path socket, Duration idle, Runnable whenListening) {
    try {
      new SocketTransport(local).listen(socket, idle, whenListening);
    } catch (IOException e) {
      throw new FdlException(
          "Cannot listen on " + socket + ": " + e.getMessage(),
          "Give a short path that is not in use, in a folder that exists.",
          e);
    }
  }

  /**
   * Takes an HTTP request, read-only. Empty if the request is not VGI's. Clients send no
   * credentials to {@code /health}; checking those of any other path is the caller's job. An error
   * that would name a path or a bucket goes to the options' {@code Progress.note} instead.
   *
   * @param root the URL at which this client reaches the repository's files, ending in {@code /}.
   *     The client opens companions there.
   * @param path below the {@code LOCATION}, starting with {@code /}
   * @param headers gives a request header by name, or null
   * @param body read when the response's status or body is first asked for
   */
  public Optional<VgiResponse> handle(
      String root,
      String method,
      String path,
      Function<String, @Nullable String> headers,
      InputStream body) {
    if (path.equals("/health")) {
      return Optional.of(VgiResponse.empty(200));
    }
    if (!HttpTransport.isCall(path)) {
      return Optional.empty();
    }
    if (!method.equals("POST")) {
      return Optional.of(VgiResponse.empty(405));
    }
    Dispatcher remote = new Dispatcher(new RepoService(source, root, Optional.empty()));
    HttpCall call = new HttpCall(path, headers, body);
    return Optional.of(VgiResponse.arrow(call::status, out -> http.answer(remote, call, out)));
  }

  @Override
  public void close() {
    http.close();
    source.close();
  }
}
