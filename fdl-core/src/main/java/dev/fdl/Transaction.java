package dev.fdl;

import dev.fdl.lake.EngineEdits;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.Optional;

/**
 * A change to one branch, which becomes one version or none. Closing it uncommitted publishes
 * nothing and removes the files that it wrote. Use it from one thread at a time.
 *
 * <p>A table is named as in SQL, such as {@code towns} or {@code sales.orders}. A step that fails
 * changes nothing, and the transaction can go on. It needs DuckDB's {@code ducklake} extension.
 */
public interface Transaction extends AutoCloseable {
  /** The version that it started from. Empty if the branch has none yet. */
  Optional<Version> base();

  /** A DuckDB with the changing lake attached as {@code lake}, and in use. Do not close it. */
  Connection connection();

  /**
   * The folder or URL, ending in {@code /}, in which an engine can write a table's Parquet files so
   * that they need no copying. Those that the commit does not publish are removed.
   */
  String fileLocation(String table);

  /**
   * Appends Parquet files that have the table's columns. A file from outside {@link #fileLocation}
   * is copied in. A partitioned table gets their rows in new files.
   */
  void addFiles(String table, List<Path> files);

  /** Appends files by their names below {@link #fileLocation}, which may be in a bucket. */
  void addWrittenFiles(String table, List<String> names);

  /** Makes a table with the columns and the rows of Parquet files. The name must be free. */
  void createTable(String table, List<Path> files);

  /** Makes a table of Parquet files, in place of any table of that name. */
  void replaceTable(String table, List<Path> files);

  void dropTable(String table);

  /**
   * Hands the transaction to an engine that writes field ids and partitions itself. It then takes
   * no other steps, and must have taken none.
   *
   * @param read the version of the branch on which the engine planned its work; empty if there was
   *     none
   */
  EngineEdits forEngine(Optional<Version> read);

  /** Replaces the declarations with those in a TOML text. */
  void declare(String toml);

  /** What it has changed so far. Close the result. */
  LakeDiff changes();

  /** Runs the declared checks on what it holds so far. A failure is a result, not an exception. */
  List<CheckResult> check();

  /**
   * Has {@link #commit} throw {@link StaleBaseException} if the branch has moved since this began,
   * rather than carry the change onto it.
   */
  void requireUnmoved();

  /** Has {@link #commit} throw {@link StaleBaseException} if others have changed this table. */
  void requireUnchanged(String table);

  /**
   * Checks and publishes the change. If others got in first, it is carried onto their versions.
   * After any failure the transaction is still open, and committing it again never publishes twice.
   *
   * @return the new version; empty if nothing had changed
   * @throws CheckFailedException if it breaks a declared key or check
   * @throws ConflictException if it does not combine with a version that was published meanwhile
   * @throws OutcomeUnknownException if the store stopped answering at the last step
   */
  Optional<Version> commit(CommitOptions options);

  @Override
  void close();
}
