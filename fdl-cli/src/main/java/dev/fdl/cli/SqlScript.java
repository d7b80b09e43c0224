package dev.fdl.cli;

import dev.fdl.FdlException;
import dev.fdl.internal.sql.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs statements one by one, since the driver would show only the last one's rows. */
final class SqlScript {
  private static final Pattern DOLLAR_QUOTE = Pattern.compile("\\$(?:[\\p{L}_][\\p{L}\\d_]*)?\\$");

  private SqlScript() {}

  static void run(Connection connection, List<String> statements, RowPrinter printer) {
    for (int i = 0; i < statements.size(); i++) {
      try (PreparedStatement statement = connection.prepareStatement(statements.get(i))) {
        if (statement.execute()) {
          try (ResultSet rows = statement.getResultSet()) {
            printer.print(rows);
          }
        }
      } catch (SQLException e) {
        throw failure(e, statements, i);
      }
    }
    if (endsInTransaction(connection)) {
      throw new FdlException(
          "The SQL left a transaction open, so its changes were rolled back",
          "End it with COMMIT.");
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

  private static FdlException failure(SQLException e, List<String> statements, int index) {
    String reason = Sql.reason(e);
    // DuckDB quotes the line that it stumbled on, which may hold a key.
    if (statements.get(index).matches("(?is).*(secret|password|access_key|token).*")) {
      reason = reason.replaceAll("(?s)\\s*LINE \\d+:.*| at or near .*", "");
    }
    String hint =
        reason.contains("read-only") || reason.contains("readonly")
            ? "A version never changes. Check out a working catalog, and write to that."
            : index == 0
                ? "Correct the SQL, then run it again."
                : "This was statement " + (index + 1) + ". Those before it have run.";
    return new FdlException(reason, hint, e);
  }

  /** Splits at each semicolon outside quotes and comments, leaving out what holds no statement. */
  static List<String> split(String script) {
    List<String> statements = new ArrayList<>();
    int start = 0;
    boolean hasCode = false;
    for (int i = 0; i <= script.length(); ) {
      if (i == script.length() || script.charAt(i) == ';') {
        if (hasCode) {
          statements.add(script.substring(start, i).strip());
        }
        start = ++i;
        hasCode = false;
      } else if (script.startsWith("--", i)) {
        i = endOfLine(script, i);
      } else if (script.startsWith("/*", i) && endOfComment(script, i) > 0) {
        i = endOfComment(script, i);
      } else {
        hasCode |= !Character.isWhitespace(script.charAt(i));
        i = endOfToken(script, i);
      }
    }
    return statements;
  }

  private static int endOfLine(String script, int start) {
    int i = start;
    while (i < script.length() && script.charAt(i) != '\n' && script.charAt(i) != '\r') {
      i++;
    }
    return i;
  }

  /** Negative if it is never closed. */
  private static int endOfComment(String script, int start) {
    int depth = 0;
    for (int i = start; i < script.length(); i++) {
      if (script.startsWith("/*", i) || script.startsWith("*/", i)) {
        depth += script.charAt(i++) == '/' ? 1 : -1;
        if (depth == 0) {
          return i + 1;
        }
      }
    }
    return -1;
  }

  private static int endOfToken(String script, int start) {
    char first = script.charAt(start);
    if (script.startsWith("/*", start)) {
      return script.length();
    }
    if (first == '\'' || first == '"') {
      return after(script, String.valueOf(first), start + 1);
    }
    if (script.regionMatches(true, start, "e'", 0, 2)) {
      return endOfEscapedText(script, start + 2);
    }
    if (first == '$') {
      Matcher tag = DOLLAR_QUOTE.matcher(script).region(start, script.length());
      return tag.lookingAt() ? after(script, tag.group(), tag.end()) : start + 1;
    }
    int end = start + 1;
    while (isWord(first) && end < script.length() && isWord(script.charAt(end))) {
      end++;
    }
    return end;
  }

  private static boolean isWord(char c) {
    return Character.isLetterOrDigit(c) || c == '_' || c == '$';
  }

  private static int endOfEscapedText(String script, int from) {
    for (int i = from; i < script.length(); i++) {
      if (script.charAt(i) == '\\' || script.startsWith("''", i)) {
        i++;
      } else if (script.charAt(i) == '\'') {
        return i + 1;
      }
    }
    return script.length();
  }

  private static int after(String script, String closing, int from) {
    int found = script.indexOf(closing, from);
    return found < 0 ? script.length() : found + closing.length();
  }
}
