package dev.fdl.cli.rows;

import dev.fdl.FdlException;
import dev.fdl.common.errors.Failures;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.LostError;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.Text;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.DateTimeException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.duckdb.DuckDBChunkedResult;
import org.duckdb.DuckDBPreparedStatement;

/** Runs statements one by one, and prints the rows of each. */
public final class SqlRunner {
  private static final Pattern LINE = Pattern.compile("(?m)^LINE (\\d{1,9}):");
  private static final Pattern NAMES_A_KEY =
      Pattern.compile("(?i)secret|password|access_key|token");
  private static final Pattern SETS_A_KEY =
      Pattern.compile(
          "(?i)\\bsecret\\b[^(]{0,200}\\(|password\\s*=|secret_access_key|(session|bearer|duck)_token");
  private static final Pattern LITERAL = Pattern.compile("'([^']{4,}+)'|'[^']*+'");

  private static final Pattern AT_VERSION = Pattern.compile("(?i)\\bAT\\s*\\(\\s*VERSION\\s*=>");
  private static final Pattern BAD_SNAPSHOT =
      Pattern.compile("(?i)No snapshot found|at version|AT clause|to UINT64");

  private static final Pattern KEYS_REFUSED =
      Pattern.compile("(?s)^HTTP Error.*(ExpiredToken|HTTP 40[013]|code: 40[013]|Forbidden)");

  private SqlRunner() {}

  /** If the SQL is a job's, a failure's hint says that nothing was published. */
  public static void run(
      Connection connection, List<String> statements, RowPrinter printer, boolean isJob) {
    for (int i = 0; i < statements.size(); i++) {
      try {
        runStatement(connection, statements.get(i), printer);
      } catch (SQLException e) {
        String others = isJob ? "nothing was published" : "those before it have run";
        String place = "This was statement " + (i + 1) + ", and " + others + ". ";
        throw failure(e, statements.get(i), isJob || i > 0 ? place : "");
      } catch (DateTimeException e) {
        throw new FdlException(
            "Statement " + (i + 1) + " has run, but returned a time that Java cannot hold",
            "Cast that value to VARCHAR.",
            e);
      }
    }
    if (endsInTransaction(connection)) {
      throw new FdlException(
          "The SQL left a transaction open, so its changes were rolled back",
          "End it with COMMIT.");
    }
  }

  /**
   * The driver plans a statement in one transaction and runs it in the next, which DuckLake's
   * compactions refuse before they change anything. In a transaction of their own they work.
   */
  private static void runStatement(Connection connection, String sql, RowPrinter printer)
      throws SQLException {
    try {
      runQuery(connection, sql, printer);
    } catch (SQLException e) {
      if (!Sql.reason(e).contains("Scanning a DuckLake table after the transaction has ended")) {
        throw e;
      }
      Db db = new Db(connection);
      db.execute("BEGIN");
      runQuery(connection, sql, printer);
      db.execute("COMMIT");
    }
  }

  public static void runQuery(Connection connection, String sql, RowPrinter printer)
      throws SQLException {
    if (!runAsQuery(connection, sql, printer)) {
      runAsItIs(connection, sql, printer);
    }
  }

  /**
   * Lets DuckDB format the values, since Java's types change or lose some of them.
   *
   * @return false, having done nothing, if the statement cannot be a subquery
   */
  private static boolean runAsQuery(Connection connection, String sql, RowPrinter printer)
      throws SQLException {
    String query = "SELECT " + printer.formatting() + " FROM (\n" + sql + "\n) fdl_row";
    boolean prepared = false;
    try (PreparedStatement statement = connection.prepareStatement(query)) {
      prepared = true;
      try (DuckDBChunkedResult rows = ((DuckDBPreparedStatement) statement).query()) {
        printer.printFormatted(rows);
      }
      return true;
    } catch (SQLException e) {
      String reason = Sql.reason(e).replaceFirst("^Query failed: ", "");
      if (!prepared && reason.startsWith("Parser Error")) {
        return false;
      }
      reason = LostError.recover(reason, new Db(connection), query, List.of());
      throw new SQLException(
          LINE.matcher(reason).replaceAll(n -> "LINE " + (Integer.parseInt(n.group(1)) - 1) + ":"),
          e);
    }
  }

  private static void runAsItIs(Connection connection, String sql, RowPrinter printer)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      if (statement.execute()) {
        try (ResultSet rows = statement.getResultSet()) {
          printer.print(rows);
        }
      }
    }
  }

  private static boolean endsInTransaction(Connection connection) {
    try (Statement statement = connection.createStatement()) {
      statement.execute("ROLLBACK");
      return true;
    } catch (SQLException noneWasOpen) {
      return false;
    }
  }

  private static FdlException failure(SQLException e, String statement, String place) {
    String reason = withoutKeys(withWholeLine(Sql.reason(e), statement), statement);
    // The cause is left out, because its message may hold a key.
    return new FdlException(reason, place + hintFor(reason, statement));
  }

  private static String hintFor(String reason, String statement) {
    if (reason.contains("attached in read-only mode")) {
      return "A version never changes. Check out a working catalog, and write to that.";
    }
    if (AT_VERSION.matcher(statement).find() && BAD_SNAPSHOT.matcher(reason).find()) {
      return "AT (VERSION => n) takes the number of a DuckLake snapshot, which is not an fdl version. To read a version, give the repository with --ref v3, or attach it with --with old=v3.";
    }
    if (KEYS_REFUSED.matcher(reason).find()) {
      return "Check that the credentials allow this, and renew a login or token that has expired. Then run it again.";
    }
    return reason.startsWith("IO Error")
        ? Failures.hintFor(reason)
        : "Correct the SQL, then run it again.";
  }

  /** The driver drops three characters from the end of a message for each emoji in it. */
  private static String withWholeLine(String reason, String statement) {
    Matcher line = LINE.matcher(reason);
    if (reason.endsWith("^")
        || reason.chars().noneMatch(c -> Character.isSurrogate((char) c))
        || !line.find()) {
      return reason;
    }
    return statement
        .lines()
        .skip(Math.max(0, Integer.parseInt(line.group(1)) - 1))
        .findFirst()
        .map(typed -> reason.substring(0, line.end()) + " " + Text.cut(typed, 1000))
        .orElse(reason);
  }

  /** Removes secrets from an error, in which DuckDB quotes the line and any value it rejects. */
  private static String withoutKeys(String reason, String statement) {
    if (!NAMES_A_KEY.matcher(statement).find()) {
      return reason;
    }
    String clean = reason.replaceAll("(?s)\\s*LINE \\d+:.*| at or near .*", "");
    if (SETS_A_KEY.matcher(statement).find()) {
      for (Matcher literal = LITERAL.matcher(statement); literal.find(); ) {
        if (literal.group(1) != null) {
          clean = clean.replace(literal.group(1), "***");
        }
      }
    }
    return clean;
  }
}
