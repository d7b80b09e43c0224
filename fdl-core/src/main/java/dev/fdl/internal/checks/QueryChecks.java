package dev.fdl.internal.checks;

import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.CheckResult;
import dev.fdl.CheckResult.Outcome;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.QueryPlan;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.sql.Statements;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.replay.CatalogPatch;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.Comparison;
import dev.fdl.internal.ducklake.state.Declared;
import dev.fdl.internal.ducklake.statistics.Statistics;
import dev.fdl.internal.reading.OpenLake;
import dev.fdl.internal.rows.RowEngine;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Runs declared queries. They may come from anyone who can push, so each can only read the rows of
 * the lake and of its parent.
 */
final class QueryChecks {

  /**
   * Finds a test of BLOBs or floats for equality in a plan. Handed to a scan, it can miss rows:
   * DuckDB looks up a BLOB, or a zero that was stored as -0.0, wrongly in a Bloom filter.
   */
  private static final String UNSAFE_LOOKUP =
      """
      SELECT 1 FROM json_tree(json_serialize_plan(?::VARCHAR, optimize := true)) WHERE type = 'OBJECT' AND (json_exists(value, 'error_message')
        OR (coalesce(value ->> 'comparison_type', value ->> 'comparison', value ->> 'type') IN ('COMPARE_EQUAL', 'COMPARE_NOT_DISTINCT_FROM', 'COMPARE_IN')
          AND regexp_matches(value, '"id":"(BLOB|FLOAT|DOUBLE)"')))
      """;

  private QueryChecks() {}

  static List<CheckResult> run(
      RowEngine engine, Comparison compared, Declared rules, Consumer<Connection> limiter)
      throws IOException, SQLException {
    Map<String, String> queries = new LinkedHashMap<>(rules.checks());
    rules.warnings().forEach(queries::putIfAbsent);
    Catalog catalog = compared.after().catalog();
    List<CheckResult> results = new ArrayList<>();
    try (OpenLake lake =
        open(engine, catalog, compared.before().map(CatalogState::catalog), limiter)) {
      for (Map.Entry<String, String> check : queries.entrySet()) {
        engine.repo().progress().update("Running checks", results.size(), queries.size());
        // This function takes one query and nothing else.
        String query = "FROM system.main.query(" + literal(check.getValue()) + ")";
        try {
          results.add(
              run(
                  lake.db(),
                  check.getKey(),
                  query,
                  !rules.checks().containsKey(check.getKey()),
                  engine.repo().options().checkTimeLimit()));
        } catch (SQLException e) {
          results.add(
              onlyParentLacksATable(engine, catalog, query, e, limiter)
                  ? new CheckResult(
                      check.getKey(),
                      Outcome.SKIPPED,
                      "skipped, since the version before lacks a table that it reads")
                  : new CheckResult(check.getKey(), Outcome.FAILED, "it cannot run: " + reason(e)));
        }
      }
    }
    return results;
  }

  private static String reason(SQLException failure) {
    return Text.cut(
        Sql.reason(failure).replaceFirst("(?s)\n+LINE \\d+:.*", "").replace('\n', ' '), 400);
  }

  private static CheckResult run(
      Db db, String name, String query, boolean onlyWarns, Duration limit) throws SQLException {
    try (Statement statement = db.connection().createStatement()) {
      statement.setQueryTimeout(Math.toIntExact(limit.toSeconds()));
      statement.execute("DESCRIBE " + query);
      Optional<String> forbidden = QueryPlan.forbiddenStep(db, query);
      if (forbidden.isPresent()) {
        return new CheckResult(
            name,
            Outcome.FAILED,
            "it may only read the lake's tables, and uses " + forbidden.get());
      }
      db.execute("RESET disabled_optimizers");
      if (db.exists(UNSAFE_LOOKUP, query)) {
        db.execute("SET disabled_optimizers = 'filter_pushdown,join_filter_pushdown'");
      }
      CheckResult result = FirstRows.of(statement, name, query, count -> "it returns " + count);
      return onlyWarns && result.outcome() == Outcome.FAILED
          ? asWarning(statement, query, result)
          : result;
    } catch (SQLTimeoutException e) {
      return new CheckResult(
          name,
          Outcome.FAILED,
          "it ran for longer than the limit of "
              + Text.count(limit.toSeconds(), "second")
              + ", which FDL_CHECK_SECONDS sets");
    }
  }

  private static CheckResult asWarning(Statement statement, String query, CheckResult found)
      throws SQLException {
    try (ResultSet rows =
        Statements.run(statement, () -> statement.executeQuery("SELECT count(*) " + query))) {
      rows.next();
      return CheckResult.warning(found.name(), rows.getLong(1), found.columns(), found.rows());
    }
  }

  /** True if the query would be sound with a parent that has all the lake's tables. */
  private static boolean onlyParentLacksATable(
      RowEngine engine,
      Catalog catalog,
      String query,
      SQLException failure,
      Consumer<Connection> limiter)
      throws IOException {
    if (!Sql.reason(failure).startsWith("Catalog Error")) {
      return false;
    }
    try (OpenLake lake = open(engine, catalog, Optional.of(catalog), limiter)) {
      lake.db().execute("DESCRIBE " + query);
      return true;
    } catch (SQLException stillWrong) {
      return false;
    }
  }

  private static OpenLake open(
      RowEngine engine, Catalog catalog, Optional<Catalog> parent, Consumer<Connection> limiter)
      throws IOException, SQLException {
    OpenLake lake = OpenLake.forUser(engine.repo(), false);
    try {
      limiter.accept(lake.connection());
      attach(engine, lake, "lake", catalog);
      if (parent.isPresent()) {
        attach(engine, lake, "parent", parent.get());
      } else {
        lake.db().execute("ATTACH ':memory:' AS parent");
      }
      lake.db().execute("USE lake; SET allowed_configs = ['disabled_optimizers']");
      lake.confine(
          engine.drafts().keys().isEmpty() ? List.of() : List.of(engine.drafts().folder()));
      return lake;
    } catch (IOException | SQLException | RuntimeException e) {
      lake.close();
      throw e;
    }
  }

  private static void attach(RowEngine engine, OpenLake lake, String name, Catalog catalog)
      throws IOException, SQLException {
    lake.attachCopy(
        name,
        file -> {
          Catalog copy = engine.catalogs().copy(catalog.file(), file);
          Statistics.strip(copy);
          if (!engine.drafts().keys().isEmpty()) {
            CatalogPatch.useLocalFiles(copy, engine.drafts().folder());
          }
          copy.finish();
        });
  }
}
