package dev.fdl.store;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How another program reaches a {@link Store}. Every answer but {@link #duckDbNote} may hold
 * credentials, so never show one. Only {@link #duckDbSetup} may contact the store.
 */
public interface Access {
  /**
   * The endpoint, region and keys, by the names of their environment variables. With these, {@code
   * Stores.open} reopens the store in another process, such as an engine's worker.
   */
  default Map<String, String> settings() {
    return Map.of();
  }

  /** Settings to start a DuckDB with, before it installs any extension: its proxy, say. */
  default Map<String, String> duckDbSettings() {
    return Map.of();
  }

  /** Statements that let a DuckDB read and write the store. Their errors can quote them. */
  default List<String> duckDbSetup() throws IOException {
    return List.of();
  }

  /**
   * Whether the credentials are renewed. An open DuckDB then asks for {@link #duckDbSetup} every
   * few seconds, from another thread, and runs the statements that are new.
   */
  default boolean keysExpire() {
    return false;
  }

  /** SQL that a user's own DuckDB needs before it can reach the store. It holds no secret. */
  default Optional<String> duckDbNote() {
    return Optional.empty();
  }
}
