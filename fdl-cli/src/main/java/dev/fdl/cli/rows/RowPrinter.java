package dev.fdl.cli.rows;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.duckdb.DuckDBChunkedResult;
import org.duckdb.DuckDBReadableVector;
import org.jspecify.annotations.Nullable;

/** Prints results row by row, so that one of any size takes little memory. */
public abstract class RowPrinter {
  /** Starts a result with these columns. */
  public abstract void begin(List<String> names);

  public abstract void row(List<? extends @Nullable String> values);

  public void end() {}

  /** A select list over the rows {@code fdl_row}, with which DuckDB turns them into text. */
  String formatting() {
    return "CAST(COLUMNS(*) AS VARCHAR)";
  }

  /** Prints a result that has been through {@link #formatting}. */
  final void printFormatted(DuckDBChunkedResult result) throws SQLException {
    List<String> names =
        LongStream.range(0, result.columnCount()).mapToObj(result::columnName).toList();
    begin(names);
    while (result.nextChunk()) {
      List<DuckDBReadableVector> vectors =
          LongStream.range(0, names.size()).mapToObj(result.chunk()::vector).toList();
      for (long row = 0, rows = result.chunk().rowCount(); row < rows; row++) {
        List<@Nullable String> values = new ArrayList<>(names.size());
        for (DuckDBReadableVector vector : vectors) {
          values.add(vector.isNull(row) ? null : vector.getString(row));
        }
        row(values);
      }
    }
    requireWhole(result);
    end();
  }

  /** Prints any result, by way of Java's types. */
  final void print(ResultSet rows) throws SQLException {
    List<String> names = new ArrayList<>();
    for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
      names.add(rows.getMetaData().getColumnLabel(i));
    }
    begin(names);
    while (rows.next()) {
      row(textsOf(rows, names));
    }
    end();
  }

  /** The current row, as {@link #formatting} would give it. */
  List<@Nullable String> textsOf(ResultSet row, List<String> names) throws SQLException {
    List<@Nullable String> values = new ArrayList<>();
    for (int i = 1; i <= names.size(); i++) {
      values.add(Values.text(row, i));
    }
    return values;
  }

  /**
   * The driver reports an error in mid-result as the end. Only a private method tells them apart.
   */
  private static void requireWhole(DuckDBChunkedResult result) throws SQLException {
    try {
      Method check = DuckDBChunkedResult.class.getDeclaredMethod("checkError");
      check.setAccessible(true);
      check.invoke(result);
    } catch (InvocationTargetException e) {
      throw new SQLException(e.getTargetException().getMessage(), e);
    } catch (ReflectiveOperationException e) {
      throw new SQLException("This DuckDB driver cannot tell whether a result is whole", e);
    }
  }
}
