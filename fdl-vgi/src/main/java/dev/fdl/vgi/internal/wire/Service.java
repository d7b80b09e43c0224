package dev.fdl.vgi.internal.wire;

import java.io.IOException;
import java.sql.SQLException;

/**
 * What a worker does. Any call may reach any of a client's worker processes, so nothing that one
 * call needs may be left in memory by another.
 */
public interface Service {
  /** Returns the method's result, or a {@link Reply} if the answer is not just a value. */
  Record answer(String method, Envelope request, Dialect dialect) throws IOException, SQLException;

  /** What to tell the user of a failure in a call, or in a scan. */
  String explain(Throwable failure);
}
