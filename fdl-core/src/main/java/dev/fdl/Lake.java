package dev.fdl;

import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;

/** An in-memory DuckDB with a lake attached as {@code lake}, and in use. */
public interface Lake extends AutoCloseable {
  /** Closed along with this object. */
  Connection connection();

  /** Also attaches a version of the same repository, read-only, as the database with this name. */
  void attach(Version version, String name);

  /**
   * From now on, SQL can reach only the repository's data and these folders. It can load no
   * extension and change no setting.
   */
  void confine(List<Path> folders);

  @Override
  void close();
}
