package dev.fdl.common.sql;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/**
 * Runs statements on a JDBC connection and closes them. A row handler must not use the same
 * connection.
 */
public class Db implements AutoCloseable {
  /** Takes the current row. */
  @FunctionalInterface
  public interface RowHandler {
    void accept(ResultSet row) throws SQLException;
  }

  /** Makes a value of the current row. */
  @FunctionalInterface
  public interface RowMapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  private final Connection connection;

  public Db(Connection connection) {
    this.connection = connection;
  }

  /** An empty DuckDB with one thread and no extension, for questions about types and values. */
  public static Db emptyDuckDb() throws SQLException {
    Properties settings = new Properties();
    settings.setProperty("threads", "1");
    settings.setProperty("autoinstall_known_extensions", "false");
    return new Db(new DuckDBDriver().connect("jdbc:duckdb:", settings));
  }

  public final Connection connection() {
    return connection;
  }

  public final void execute(String sql, @Nullable Object... parameters) throws SQLException {
    try (PreparedStatement statement = prepare(sql, parameters)) {
      Statements.run(statement, statement::execute);
    }
  }

  public final void forEach(String sql, RowHandler handler, @Nullable Object... parameters)
      throws SQLException {
    try (PreparedStatement statement = prepare(sql, parameters);
        ResultSet rows = Statements.run(statement, statement::executeQuery)) {
      while (rows.next()) {
        handler.accept(rows);
      }
    }
  }

  public final <T> List<T> list(String sql, RowMapper<T> mapper, @Nullable Object... parameters)
      throws SQLException {
    List<T> values = new ArrayList<>();
    forEach(sql, row -> values.add(mapper.map(row)), parameters);
    return values;
  }

  /** The first value of a query; zero if that is null or there is none. */
  public final long number(String sql, @Nullable Object... parameters) throws SQLException {
    List<Long> values = list(sql, row -> row.getLong(1), parameters);
    return values.isEmpty() ? 0 : values.get(0);
  }

  /** The first value of a query, if it has one that is not null. */
  public final Optional<String> text(String sql, @Nullable Object... parameters)
      throws SQLException {
    List<Optional<String>> values =
        list(sql, row -> Optional.ofNullable(row.getString(1)), parameters);
    return values.isEmpty() ? Optional.empty() : values.get(0);
  }

  public final boolean exists(String query, @Nullable Object... parameters) throws SQLException {
    return number("SELECT CAST(EXISTS (" + query + ") AS INTEGER)", parameters) != 0;
  }

  private PreparedStatement prepare(String sql, @Nullable Object... parameters)
      throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    try {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      return statement;
    } catch (SQLException e) {
      statement.close();
      throw e;
    }
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
