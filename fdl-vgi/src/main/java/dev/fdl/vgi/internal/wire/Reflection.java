package dev.fdl.vgi.internal.wire;

import dev.fdl.vgi.internal.protocol.Struct;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Lists the worker's protocols. On a pipe or a socket, a client that speaks several versions asks
 * for this first, and picks its version by the answer.
 */
final class Reflection {
  static final String PROTOCOL = "vgi_rpc.Reflection.v1";

  private record Listing(
      String serverId, String serverVersion, String requestVersion, List<Summary> protocols) {}

  /** The hash is empty, for "unknown": a real one would claim all of the protocol's methods. */
  @Struct
  private record Summary(
      String protocol,
      String protocolVersion,
      String protocolHash,
      boolean deprecated,
      String deprecationMessage,
      List<String> features) {}

  private Reflection() {}

  /** A client of any version gets an answer. */
  static Reply answer(String method) {
    if (!method.equals("list_protocols")) {
      return Reply.Failure.noMethod(method);
    }
    Map<String, String> newest = new LinkedHashMap<>();
    Stream.of(Dialect.values())
        .sorted(Comparator.reverseOrder())
        .forEach(dialect -> newest.putIfAbsent(dialect.protocol(), dialect.number() + ".0"));
    newest.put(PROTOCOL, "");
    List<Summary> protocols =
        newest.entrySet().stream()
            .map(entry -> new Summary(entry.getKey(), entry.getValue(), "", false, "", List.of()))
            .toList();
    return new Reply.Annotated(
        new Reply.Value(Records.encode(new Listing("fdl", "", "1", protocols))),
        Map.of(Negotiation.WINDOWS_KEY, Negotiation.WINDOWS));
  }
}
