package dev.fdl.vgi;

import dev.fdl.vgi.internal.wire.HttpTransport;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntSupplier;

/** The answer to an HTTP request, for any server library to send. */
public final class VgiResponse {
  interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  private final IntSupplier status;
  private final Map<String, String> headers = new HashMap<>(HttpTransport.HEADERS);
  private final Content content;

  private VgiResponse(IntSupplier status, Content content) {
    this.status = status;
    this.content = content;
    headers.put("Cache-Control", "no-store");
  }

  static VgiResponse empty(int status) {
    VgiResponse response = new VgiResponse(() -> status, out -> {});
    if (status == 405) {
      response.headers.put("Allow", "POST");
    }
    return response;
  }

  static VgiResponse arrow(IntSupplier status, Content content) {
    VgiResponse response = new VgiResponse(status, content);
    response.headers.put("Content-Type", HttpTransport.CONTENT_TYPE);
    return response;
  }

  /** Asking for the status may read the request, but does not carry out its call. */
  public int status() {
    return status.getAsInt();
  }

  /** The client wants those that start with {@code VGI-} on a refusal too, such as a 401. */
  public Map<String, String> headers() {
    return Collections.unmodifiableMap(headers);
  }

  /**
   * Carries out the call and streams its result, whose length is not known before. Call it once. It
   * leaves the stream open; if it throws, abort the connection.
   */
  public void writeBody(OutputStream out) throws IOException {
    content.writeTo(out);
  }
}
