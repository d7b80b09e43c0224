package dev.fdl;

import java.sql.Connection;

/** An in-memory DuckDB with a lake attached as {@code lake}, and in use. */
public interface Lake extends AutoCloseable {
  /** Closed along with this object. */
  Connection connection();

  @Override
  void close();
}
