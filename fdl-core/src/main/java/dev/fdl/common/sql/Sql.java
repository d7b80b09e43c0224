package dev.fdl.common.sql;

import static java.util.stream.Collectors.joining;

import dev.fdl.common.text.Text;
import dev.fdl.common.text.WebAddress;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Objects;

/** Quotes text for DuckDB and SQLite. */
public final class Sql {
  private Sql() {}

  public static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  /** A driver's complaint, without the wrapping that it puts around it or a native stack trace. */
  public static String reason(SQLException failure) {
    String text =
        Text.withEmoji(Objects.requireNonNullElse(failure.getMessage(), failure.toString()));
    String wrapped = "pending query result\nError: ";
    int start = text.indexOf(wrapped);
    return withoutTrace(start < 0 ? text : text.substring(start + wrapped.length())).strip();
  }

  /** DuckDB ends the message of an internal error with the addresses of its own code. */
  public static String withoutTrace(String message) {
    int trace = message.indexOf("\n\nStack Trace:\n");
    return trace < 0 ? message : message.substring(0, trace);
  }

  /** A path or URL as DuckDB's file readers take it, so that it names just that file. */
  public static String withoutWildcards(String location) {
    return WebAddress.isWeb(location) ? location : location.replaceAll("[*?\\[]", "[$0]");
  }

  /** A DuckDB list of texts. */
  public static String list(Collection<String> texts) {
    return texts.stream().map(Sql::literal).collect(joining(", ", "[", "]::VARCHAR[]"));
  }

  public static String identifier(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }
}
