package dev.fdl.internal.ducklake.replay;

import dev.fdl.common.sql.Db;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Column names that DuckLake uses itself. While fdl writes rows, a user's column of such a name
 * gets an underscore at its end. So does such a name that already ends in underscores, so that no
 * two names become equal. Files know their columns by id, and read the same afterwards.
 */
public enum ReservedNames {
  /** The columns that DuckLake adds to a file. Beside a user's, they lose their field ids. */
  STORED("_ducklake_internal_(row|snapshot)_id"),

  /** Those, and the columns that say where a row lies. A user's column would hide them. */
  ALL("_ducklake_internal_(row|snapshot)_id|filename|file_row_number");

  /** A text, a name in quotes or a word, with the dot before it if it is a struct's field. */
  private static final Pattern TOKEN =
      Pattern.compile("\\.?('[^']*+'|(\"[^\"]*+\")++|[\\w$\\P{ASCII}]++)");

  private final Pattern names;

  ReservedNames(String names) {
    this.names = Pattern.compile("(" + names + ")_*", Pattern.CASE_INSENSITIVE);
  }

  /** What a column is called between {@link #free} and {@link #restore}. */
  public String standIn(String name) {
    return names.matcher(name).matches() ? name + "_" : name;
  }

  private String original(String name) {
    return names.matcher(name).matches() ? name.substring(0, name.length() - 1) : name;
  }

  /** Renames the columns in a private catalog, frozen or SQLite, that no DuckLake has attached. */
  public void free(Db catalog) throws SQLException {
    rename(catalog, this::standIn, Comparator.comparing(String::length).reversed());
  }

  public void restore(Db catalog) throws SQLException {
    rename(catalog, this::original, Comparator.comparing(String::length));
  }

  /** The order keeps a new name from being renamed again. */
  private static void rename(Db catalog, UnaryOperator<String> newName, Comparator<String> order)
      throws SQLException {
    if (update(
        catalog, "ducklake_column", "column_name", "parent_column IS NULL", newName, order)) {
      UnaryOperator<String> inSql =
          sql ->
              TOKEN
                  .matcher(sql)
                  .replaceAll(token -> Matcher.quoteReplacement(renamed(token.group(), newName)));
      update(catalog, "ducklake_sort_expression", "expression", "true", inSql, order);
    }
  }

  private static String renamed(String token, UnaryOperator<String> newName) {
    return token.startsWith("\"")
        ? '"' + newName.apply(token.substring(1, token.length() - 1)) + '"'
        : newName.apply(token);
  }

  /** Tells whether any text changed. */
  private static boolean update(
      Db catalog,
      String table,
      String column,
      String rows,
      UnaryOperator<String> change,
      Comparator<String> order)
      throws SQLException {
    List<String> texts =
        catalog
            .list(
                "SELECT DISTINCT %s FROM %s WHERE %s".formatted(column, table, rows),
                row -> row.getString(1))
            .stream()
            .filter(text -> !change.apply(text).equals(text))
            .sorted(order)
            .toList();
    for (String text : texts) {
      catalog.execute(
          "UPDATE %1$s SET %2$s = ? WHERE %2$s = ? AND %3$s".formatted(table, column, rows),
          change.apply(text),
          text);
    }
    return !texts.isEmpty();
  }
}
