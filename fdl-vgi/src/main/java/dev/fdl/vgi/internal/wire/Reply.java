package dev.fdl.vgi.internal.wire;

import dev.fdl.vgi.internal.protocol.Bytes;
import dev.fdl.vgi.internal.protocol.Scanning;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a call comes to, whatever the transport. */
public sealed interface Reply {
  /** One record, already encoded, or null from a method that returns nothing. */
  record Value(@Nullable Bytes result) implements Reply {}

  /** The start of a scan. The transport closes the rows. */
  record Scan(Bytes executionId, Batches rows) implements Reply {
    Scanning.InitHeader header() {
      return new Scanning.InitHeader(executionId, 1, null);
    }
  }

  /** An error for the user. */
  record Failure(String message, boolean unknownMethod) implements Reply {
    Map<String, String> metadata() {
      Map<String, String> metadata = new HashMap<>();
      metadata.put("vgi_rpc.log_level", "EXCEPTION");
      metadata.put("vgi_rpc.log_message", message);
      if (unknownMethod) {
        metadata.put("vgi_rpc.error_kind", "method_not_implemented");
      }
      return metadata;
    }
  }
}
