package dev.fdl.serve;

import dev.fdl.vgi.VgiResponse;
import dev.fdl.vgi.VgiWorker;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;

/** Joins Jetty to the read-only VGI worker. */
final class VgiEndpoint {
  private final VgiWorker worker;

  VgiEndpoint(VgiWorker worker) {
    this.worker = worker;
  }

  /** Empty if the request is not VGI's. Nothing is read or done until the answer is sent. */
  Optional<VgiResponse> match(Request request, String path, String root) {
    return worker.handle(
        root,
        request.getMethod(),
        "/" + path,
        name -> request.getHeaders().get(name),
        Content.Source.asInputStream(request));
  }

  /** The client reads these on a refusal too. */
  static void announce(VgiResponse answer, Response response) {
    answer.headers().forEach(response.getHeaders()::put);
  }

  static void send(VgiResponse answer, Response response) throws IOException {
    response.setStatus(answer.status());
    // Closed only on success: that ends the body, which must not pass for whole after a failure.
    OutputStream out = new BufferedOutputStream(Content.Sink.asOutputStream(response), 64 << 10);
    try {
      answer.writeBody(out);
      out.close();
    } catch (IOException e) {
      // The worker reports the store's failures inside the body.
      throw new Reply.ClientGone(e);
    }
  }
}
