package dev.fdl.serve.internal.http;

import static java.util.Objects.requireNonNullElse;

import dev.fdl.common.exports.ExportedFile;
import dev.fdl.common.text.Text;
import dev.fdl.iceberg.IcebergCatalog;
import dev.fdl.serve.internal.pages.Address;
import dev.fdl.serve.internal.pages.Edition;
import dev.fdl.serve.internal.pages.PagePaths;
import dev.fdl.serve.internal.pages.Pages;
import dev.fdl.vgi.VgiResponse;
import dev.fdl.vgi.VgiWorker;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Optional;
import java.util.function.Consumer;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Takes every request through the gate, then to what answers it. */
public final class Router extends Handler.Abstract {
  private final Pages pages;
  private final Gate gate;
  private final Export export;
  private final VgiWorker vgi;
  private final Optional<String> base;
  private final Consumer<String> problems;

  public Router(
      Pages pages, Gate gate, VgiWorker vgi, Optional<String> base, Consumer<String> problems) {
    this.pages = pages;
    this.gate = gate;
    this.export = new Export(pages.work);
    this.vgi = vgi;
    this.base = base;
    this.problems = problems;
  }

  @Override
  public boolean handle(Request request, Response response, Callback callback) {
    try {
      route(request, response);
    } catch (Reply.ClientGone e) {
      callback.failed(e);
      return true;
    } catch (IOException | RuntimeException e) {
      String cause = requireNonNullElse(e.getMessage(), e.toString());
      problems.accept("Cannot answer " + Text.quote(path(request)) + ": " + cause);
      if (response.isCommitted()) {
        // This drops the connection, so that half a file never passes for the whole.
        callback.failed(e);
        return true;
      }
      response.reset();
      // The cause names paths and buckets, which are not the reader's business.
      reply(request, response)
          .text(
              HttpStatus.INTERNAL_SERVER_ERROR_500,
              "The repository cannot be read. The server's log says why.");
    }
    callback.succeeded();
    return true;
  }

  @Override
  protected void doStop() throws Exception {
    export.close();
    super.doStop();
  }

  private void route(Request request, Response response) throws IOException {
    Reply reply = reply(request, response);
    String path = path(request);
    String query = requireNonNullElse(request.getHttpURI().getQuery(), "");
    Address address = address(request);
    InputStream body = Content.Source.asInputStream(request);
    // This only matches the request. Nothing is read or done until the answer is sent.
    Optional<VgiResponse> call =
        vgi.handle(
            address.base(), request.getMethod(), "/" + path, request.getHeaders()::get, body);
    // A VGI client reads these headers on a refusal too.
    call.ifPresent(answer -> answer.headers().forEach(response.getHeaders()::put));
    if (!gate.knowsHost(request)) {
      reply.text(
          HttpStatus.FORBIDDEN_403,
          "This server answers only to localhost. Behind a proxy, start it with --base.");
    } else if (!gate.admits(request)
        && !(call.isEmpty() && isData(path) && gate.admitsToFiles(request))) {
      response.getHeaders().add(HttpHeader.WWW_AUTHENTICATE, "Basic realm=\"fdl\"");
      response.getHeaders().add(HttpHeader.WWW_AUTHENTICATE, "Bearer realm=\"fdl\"");
      reply.text(
          HttpStatus.UNAUTHORIZED_401,
          "This repository needs a token: as a bearer token, or as the password with any name.");
    } else if (call.isPresent()) {
      send(call.get(), response);
    } else if (!request.getMethod().equals("GET") && !request.getMethod().equals("HEAD")) {
      response.getHeaders().put(HttpHeader.ALLOW, "GET, HEAD");
      reply.text(HttpStatus.METHOD_NOT_ALLOWED_405, "This repository is read-only.");
    } else if (IcebergCatalog.answers(path) || path.startsWith(ExportedFile.SHARED)) {
      new IcebergEndpoint(pages.iceberg, gate, reply).answer(path, query, address);
    } else if (path.isEmpty() || PagePaths.isPage(path) || PagePaths.isOfTable(path)) {
      new PageEndpoint(new Edition(pages, address), export, reply)
          .answer(path.isEmpty() ? PagePaths.INDEX : path, query);
    } else {
      Optional<Download> found = new StoredFiles(pages.served).find(path);
      if (found.isPresent()) {
        reply.send(found.get());
      } else {
        reply.notFound();
      }
    }
  }

  private boolean isData(String path) {
    return !IcebergCatalog.answers(path)
        && (path.startsWith(pages.dataDir()) || path.startsWith(ExportedFile.SHARED));
  }

  private static void send(VgiResponse answer, Response response) {
    response.setStatus(answer.status());
    // Closing ends the body, so after a failure it stays open and cannot pass for whole.
    OutputStream out = new BufferedOutputStream(Content.Sink.asOutputStream(response), 64 << 10);
    try {
      answer.writeBody(out);
      out.close();
    } catch (IOException e) {
      // The worker reports the store's failures inside the body, so this one is the client's.
      throw new Reply.ClientGone(e);
    }
  }

  private Address address(Request request) {
    String requested = "http://" + request.getHttpURI().getAuthority() + "/";
    return new Address(base.orElse(requested), base.isEmpty(), gate.needsToken());
  }

  private Reply reply(Request request, Response response) {
    return new Reply(request, response, gate.needsToken());
  }

  /** The path as it was sent, without the first slash. */
  private static String path(Request request) {
    String path = requireNonNullElse(request.getHttpURI().getPath(), "/");
    return path.startsWith("/") ? path.substring(1) : path;
  }
}
