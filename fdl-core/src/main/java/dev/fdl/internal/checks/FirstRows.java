package dev.fdl.internal.checks;

import dev.fdl.CheckResult;
import dev.fdl.common.sql.Statements;
import dev.fdl.common.text.Text;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Runs a query that must return no row. If it does, the failed result shows the first of them. */
final class FirstRows {
  static final int SHOWN = 10;

  private FirstRows() {}

  /** {@code problem} is told how many rows there are, in words. */
  static CheckResult of(
      Statement statement, String name, String query, UnaryOperator<String> problem)
      throws SQLException {
    String first =
        "SELECT left(COLUMNS(*)::VARCHAR, 1000) FROM (%s) LIMIT %d".formatted(query, SHOWN + 1);
    try (ResultSet result = Statements.run(statement, () -> statement.executeQuery(first))) {
      List<String> columns = new ArrayList<>();
      for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
        columns.add(result.getMetaData().getColumnLabel(i));
      }
      List<List<@Nullable String>> rows = new ArrayList<>();
      while (result.next()) {
        List<@Nullable String> row = new ArrayList<>();
        for (int i = 1; i <= columns.size(); i++) {
          row.add(result.getString(i));
        }
        rows.add(row);
      }
      String count =
          rows.size() > SHOWN ? "more than " + SHOWN + " rows" : Text.count(rows.size(), "row");
      return rows.isEmpty()
          ? new CheckResult(name, CheckResult.Outcome.PASSED, "")
          : new CheckResult(
              name,
              CheckResult.Outcome.FAILED,
              problem.apply(count),
              columns,
              rows.stream().limit(SHOWN).toList());
    }
  }
}
