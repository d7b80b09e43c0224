package dev.fdl.vgi.internal.wire;

import java.util.ArrayList;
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

  private record ProtocolList(String serverId, List<ProtocolSummary> protocols) {}

  private record ProtocolSummary(String protocol, String protocolVersion) {}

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
    List<ProtocolSummary> protocols = new ArrayList<>();
    newest.forEach((protocol, version) -> protocols.add(new ProtocolSummary(protocol, version)));
    return new Reply.Annotated(
        new Reply.Value(Records.encode(new ProtocolList("fdl", protocols))),
        Map.of(Negotiation.WINDOWS_KEY, Negotiation.WINDOWS));
  }
}
