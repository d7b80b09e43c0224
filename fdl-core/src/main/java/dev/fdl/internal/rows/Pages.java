package dev.fdl.internal.rows;

import dev.fdl.common.errors.Errors;
import dev.fdl.common.sql.Db;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Hands out a query's rows a page at a time, so that they wait in DuckDB, which can spill them. */
final class Pages {
  private static final int ROWS = 1024;

  private Pages() {}

  /** The query must number its rows from 1, in a column {@code turn}. */
  static <T> Stream<T> of(RowEngine engine, String query, Db.RowMapper<T> mapper)
      throws IOException, SQLException {
    Db db = engine.db();
    String table = engine.keep(query);
    long rows = db.number("SELECT count(*) FROM " + table);
    String page = "FROM " + table + " WHERE turn BETWEEN %d AND %d ORDER BY turn";
    return LongStream.iterate(0, done -> done < rows, done -> done + ROWS)
        .mapToObj(done -> page.formatted(done + 1, done + ROWS))
        .flatMap(one -> Errors.call(() -> db.list(one, mapper)).stream());
  }

  /** The elements of a list in the current row, as text. */
  static List<@Nullable String> texts(ResultSet row, String column) throws SQLException {
    List<@Nullable String> texts = new ArrayList<>();
    for (Object value : (Object[]) row.getArray(column).getArray()) {
      texts.add(value == null ? null : value.toString());
    }
    return texts;
  }
}
