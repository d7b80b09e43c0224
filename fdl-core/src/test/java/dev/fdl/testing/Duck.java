package dev.fdl.testing;

import dev.fdl.common.sql.Sql;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;

/**
 * An in-memory DuckDB with the real extensions loaded, as a publisher or an analyst would have.
 * Failing SQL throws {@link IllegalStateException} with DuckDB's message and the statement.
 */
public final class Duck implements AutoCloseable {
  private static final List<String> EXTENSIONS = List.of("ducklake", "sqlite_scanner", "httpfs");

  private final Connection connection;

  public Duck() {
    Optional<Path> folder = extensionDir();
    Properties settings = new Properties();
    settings.setProperty("autoinstall_known_extensions", "false");
    settings.setProperty("allow_unsigned_extensions", String.valueOf(folder.isPresent()));
    try {
      connection = DriverManager.getConnection("jdbc:duckdb:", settings);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    try {
      for (String name : EXTENSIONS) {
        if (folder.isPresent()) {
          run("LOAD " + Sql.literal(folder.get().resolve(name + ".duckdb_extension").toString()));
        } else {
          run("INSTALL " + name, "LOAD " + name);
        }
      }
    } catch (IllegalStateException e) {
      close();
      throw new IllegalStateException("Cannot load the extensions: run scripts/extensions", e);
    }
  }

  /** The folder that {@code scripts/extensions} filled, if it did. */
  public static Optional<Path> extensionDir() {
    Path folder = Project.root().resolve(".cache/extensions");
    return Files.exists(folder.resolve("ducklake.duckdb_extension"))
        ? Optional.of(folder)
        : Optional.empty();
  }

  /** Stops a streamed query as DuckDB does when one of its own threads fails. */
  public static void interrupt(Connection duckDb) {
    try {
      Field handle = duckDb.getClass().getDeclaredField("connRef");
      Method interrupt =
          Class.forName("org.duckdb.DuckDBNative")
              .getDeclaredMethod("duckdb_jdbc_interrupt", ByteBuffer.class);
      handle.setAccessible(true);
      interrupt.setAccessible(true);
      interrupt.invoke(null, handle.get(duckDb));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  public void run(String... statements) {
    for (String sql : statements) {
      try (Statement statement = connection.createStatement()) {
        statement.execute(sql);
      } catch (SQLException e) {
        throw failure(sql, e);
      }
    }
  }

  /** Every value as text, with {@code null} for NULL. */
  public List<List<String>> rows(String sql) {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      int columns = result.getMetaData().getColumnCount();
      List<List<String>> rows = new ArrayList<>();
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int column = 1; column <= columns; column++) {
          row.add(result.getString(column));
        }
        rows.add(row);
      }
      return rows;
    } catch (SQLException e) {
      throw failure(sql, e);
    }
  }

  /** The value of a query that must give one row of one column. */
  public String one(String sql) {
    List<List<String>> rows = rows(sql);
    if (rows.size() != 1 || rows.get(0).size() != 1) {
      throw new AssertionError("Expected one value but got " + rows + " from: " + sql);
    }
    return rows.get(0).get(0);
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private static IllegalStateException failure(String sql, SQLException cause) {
    return new IllegalStateException(cause.getMessage() + "\nin: " + sql, cause);
  }
}
