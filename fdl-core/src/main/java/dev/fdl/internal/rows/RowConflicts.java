package dev.fdl.internal.rows;

import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.Conflict;
import dev.fdl.common.sql.Db;
import java.sql.SQLException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The conflicts of one table's rows, which stay in DuckDB however many they are. */
public final class RowConflicts {
  private static final int MOST_LISTED = 1000;
  private static final String ORDER = " ORDER BY place, cell.name";

  private final Db db;
  private final String table;

  RowConflicts(Db db, String table) {
    this.db = db;
    this.table = table;
  }

  public long count() throws SQLException {
    return db.number("SELECT count(*) FROM " + table);
  }

  public List<Conflict.Row> first() throws SQLException {
    return db.list(
        "SELECT upper(kind), map_keys(key), map_values(key), cell.name, cell.base, cell.ours, cell.theirs FROM "
            + table
            + ORDER
            + " LIMIT "
            + MOST_LISTED,
        row -> {
          Object[] names = (Object[]) row.getArray(2).getArray();
          Object[] values = (Object[]) row.getArray(3).getArray();
          Map<String, @Nullable String> key = new LinkedHashMap<>();
          for (int i = 0; i < names.length; i++) {
            key.put((String) names[i], (String) values[i]);
          }
          return new Conflict.Row(
              Conflict.Kind.valueOf(row.getString(1)),
              Collections.unmodifiableMap(key),
              row.getString(4),
              row.getString(5),
              row.getString(6),
              row.getString(7));
        });
  }

  /** A query for them all, with the columns of {@code Repo.conflicts}. */
  public String query(String tableName) {
    return "(SELECT %s AS \"table\", kind, to_json(key) AS key, cell.name AS \"column\", cell.base, cell.ours, cell.theirs FROM %s%s)"
        .formatted(literal(tableName), table, ORDER);
  }
}
