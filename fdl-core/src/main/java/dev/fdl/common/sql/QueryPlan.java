package dev.fdl.common.sql;

import java.sql.SQLException;
import java.util.Optional;
import org.duckdb.DuckDBConnection;

/**
 * Tells what a stranger's query would do, from its plan, in which views and macros are expanded.
 */
public final class QueryPlan {
  /** Any other table function could read files or secrets, or change the lake. */
  private static final String FORBIDDEN_STEPS =
      """
      SELECT coalesce(value ->> 'error_message', if(value ->> 'type' = 'LOGICAL_GET', value ->> 'name', 'a step that writes'))
      FROM json_tree(?::JSON) WHERE type = 'OBJECT' AND (json_exists(value, 'error_message')
        OR (value ->> 'type') IN ('LOGICAL_COPY_TO_FILE', 'LOGICAL_EXTENSION_OPERATOR')
        OR ((value ->> 'type') = 'LOGICAL_GET' AND (value ->> 'name') NOT IN ('ducklake_scan', 'range', 'generate_series', 'unnest',
          'json_each', 'json_tree', 'duckdb_columns', 'duckdb_tables', 'duckdb_views', 'duckdb_schemas')))
      """;

  /** DuckDB gives this index to the column {@code filename} that it adds to every table. */
  private static final String PLACES =
      """
      SELECT 1 FROM json_tree(?::JSON)
      WHERE type = 'OBJECT' AND ((value ->> 'index') = '9223372036854775808'
        OR ((value ->> 'type') = 'BOUND_FUNCTION' AND (value ->> 'name') = 'current_setting'))
      """;

  private QueryPlan() {}

  /** The first step that does more than read the lake's tables, or why the query has no plan. */
  public static Optional<String> forbiddenStep(Db db, String query) throws SQLException {
    return ask(db, FORBIDDEN_STEPS, query);
  }

  /** Whether it reads a setting or a file's path, which tell where the lake is kept. */
  public static boolean readsPlaces(Db db, String query) throws SQLException {
    return ask(db, PLACES, query).isPresent();
  }

  /**
   * Asks on a connection that does not use the lake, whose macros could take the place of
   * functions.
   */
  private static Optional<String> ask(Db db, String question, String query) throws SQLException {
    String plan =
        db.text("SELECT system.main.json_serialize_plan(?::VARCHAR)", query).orElseThrow();
    try (Db plain = new Db(((DuckDBConnection) db.connection()).duplicate())) {
      return plain.text(question, plan);
    }
  }
}
