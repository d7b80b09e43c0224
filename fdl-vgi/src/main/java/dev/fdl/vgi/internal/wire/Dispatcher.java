package dev.fdl.vgi.internal.wire;

import java.util.Optional;

/** Answers a request in its own version of the protocol, whatever the transport. */
public record Dispatcher(Service service) {
  Reply dispatch(Envelope request) {
    try {
      String method = request.metadata().getOrDefault("vgi_rpc.method", "");
      if (Reflection.PROTOCOL.equals(request.metadata().get(Negotiation.PROTOCOL_KEY))) {
        return Reflection.answer(method);
      }
      Optional<Dialect> dialect = Negotiation.dialect(request.metadata());
      if (dialect.isEmpty()) {
        return Negotiation.refusal(request.metadata());
      }
      Record result = service.answer(method, request, dialect.get());
      return result instanceof Reply reply
          ? reply
          : new Reply.Value(Records.encode(dialect.get(), result));
    } catch (Exception | OutOfMemoryError | LinkageError e) {
      return failure(e);
    }
  }

  Reply.Failure failure(Throwable cause) {
    return Reply.Failure.of(
        cause instanceof ProtocolException
            ? String.valueOf(cause.getMessage())
            : service.explain(cause));
  }
}
