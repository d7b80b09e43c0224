package dev.fdl.vgi.internal.wire;

import dev.fdl.vgi.internal.protocol.Bytes;
import dev.fdl.vgi.internal.protocol.Scanning;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a call comes to, whatever the transport. */
public sealed interface Reply {
  /** One record, already encoded. */
  record Value(Bytes result) implements Reply {}

  /** A value whose batch also carries metadata. */
  record Annotated(Value value, Map<String, String> metadata) implements Reply {}

  /** The answer of a method that has no result. */
  record Nothing(@Nullable Bytes result) implements Reply {}

  /** The start of a scan. The transport closes the rows. */
  record Scan(Bytes executionId, Batches rows) implements Reply {
    Scanning.InitHeader header() {
      return new Scanning.InitHeader(executionId, null, 1);
    }
  }

  /** An error for the user, as the metadata of the batch that reports it. */
  record Failure(Map<String, String> metadata) implements Reply {
    public static Failure of(String message) {
      return new Failure(Map.of("vgi_rpc.log_level", "EXCEPTION", "vgi_rpc.log_message", message));
    }

    /** An error that clients act on, by its kind and its gRPC code. */
    static Failure of(String message, String kind, String code) {
      return of(message).with("vgi_rpc.error_kind", kind).with("vgi_rpc.error_code", code);
    }

    public static Failure noMethod(String method) {
      return of("This worker has no method " + method, "method_not_implemented", "UNIMPLEMENTED");
    }

    Failure with(String key, String value) {
      Map<String, String> more = new HashMap<>(metadata);
      more.put(key, value);
      return new Failure(more);
    }
  }
}
