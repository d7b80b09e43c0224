package dev.fdl.serve;

import static java.util.Objects.requireNonNullElse;

import dev.fdl.common.text.Text;
import dev.fdl.vgi.VgiResponse;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Takes every request through the gate, then to what answers it. */
final class Router extends Handler.Abstract {
  private final Gate gate;
  private final VgiEndpoint vgi;
  private final Optional<String> base;
  private final StoredFiles files;
  private final PageEndpoint pages;
  private final Consumer<String> problems;

  Router(
      StoredFiles files,
      PageEndpoint pages,
      Gate gate,
      VgiEndpoint vgi,
      Optional<String> base,
      Consumer<String> problems) {
    this.gate = gate;
    this.vgi = vgi;
    this.files = files;
    this.base = base;
    this.pages = pages;
    this.problems = problems;
  }

  @Override
  public boolean handle(Request request, Response response, Callback callback) throws IOException {
    try {
      route(request, response);
    } catch (Reply.ClientGone e) {
      callback.failed(e);
      return true;
    } catch (IOException | RuntimeException e) {
      problems.accept(
          "Cannot answer %s: %s"
              .formatted(
                  Text.quote(path(request)), requireNonNullElse(e.getMessage(), e.toString())));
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

  private void route(Request request, Response response) throws IOException {
    Reply reply = reply(request, response);
    String path = path(request);
    Address address = address(request);
    Optional<VgiResponse> call = vgi.match(request, path, address.base());
    call.ifPresent(answer -> VgiEndpoint.announce(answer, response));
    if (!gate.knowsHost(request)) {
      reply.text(
          HttpStatus.FORBIDDEN_403,
          "This server answers only to localhost. Behind a proxy, start it with --base.");
    } else if (!gate.admits(request)) {
      response.getHeaders().add(HttpHeader.WWW_AUTHENTICATE, "Basic realm=\"fdl\"");
      response.getHeaders().add(HttpHeader.WWW_AUTHENTICATE, "Bearer realm=\"fdl\"");
      reply.text(
          HttpStatus.UNAUTHORIZED_401,
          "This repository needs a token: as a bearer token, or as the password with any name.");
    } else if (call.isPresent()) {
      VgiEndpoint.send(call.get(), response);
    } else if (!request.getMethod().equals("GET") && !request.getMethod().equals("HEAD")) {
      response.getHeaders().put(HttpHeader.ALLOW, "GET, HEAD");
      reply.text(HttpStatus.METHOD_NOT_ALLOWED_405, "This repository is read-only.");
    } else if (path.isEmpty() || PagePaths.isPage(path)) {
      pages.answer(
          path.isEmpty() ? PagePaths.INDEX : path,
          requireNonNullElse(request.getHttpURI().getQuery(), ""),
          address,
          reply);
    } else {
      Optional<Download> found = files.find(path);
      if (found.isPresent()) {
        reply.send(found.get());
      } else {
        reply.notFound();
      }
    }
  }

  private Address address(Request request) {
    String requested = "http://" + request.getHttpURI().getAuthority() + "/";
    return new Address(base.orElse(requested), base.isEmpty(), gate.needsToken());
  }

  private Reply reply(Request request, Response response) {
    return new Reply(request, response, gate.needsToken());
  }

  /** As it was sent, without the first slash. */
  private static String path(Request request) {
    String path = requireNonNullElse(request.getHttpURI().getPath(), "/");
    return path.startsWith("/") ? path.substring(1) : path;
  }
}
