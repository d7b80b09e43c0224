package org.duckdb;

/**
 * Hides the driver's class of this name in the command, though not in the library. That class sets
 * up Java's flight recorder, which adds about 200 ms to every start of DuckDB. The driver has no
 * switch for it, and leaving out the module jdk.jfr turns the class archive off on Java 17.
 */
final class JfrMemoryMonitor {
  private JfrMemoryMonitor() {}

  static void init() {}

  static void connectionOpened(DuckDBConnection connection) {}

  static void connectionClosed(long database) {}
}
