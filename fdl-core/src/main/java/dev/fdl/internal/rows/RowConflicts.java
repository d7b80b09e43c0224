package dev.fdl.internal.rows;

import static dev.fdl.common.sql.Sql.literal;
import static java.util.Objects.requireNonNull;

import dev.fdl.Conflict;
import dev.fdl.common.sql.Db;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The conflicts of one table's rows. They stay in a table of DuckDB's, however many they are. */
public record RowConflicts(Db db, String table) {
  private static final int MOST_LISTED = 1000;
  private static final String ORDER = " ORDER BY place, cell.name";

  public long count() throws SQLException {
    return db.number("SELECT count(*) FROM " + table);
  }

  public List<Conflict.Row> first() throws SQLException {
    return db.list(
        "SELECT upper(kind), map_keys(key) AS names, map_values(key) AS texts, cell.name, cell.base, cell.ours, cell.theirs FROM %s%s LIMIT %d"
            .formatted(table, ORDER, MOST_LISTED),
        RowConflicts::conflict);
  }

  private static Conflict.Row conflict(ResultSet row) throws SQLException {
    Iterator<@Nullable String> texts = Pages.texts(row, "texts").iterator();
    Map<String, @Nullable String> key = new LinkedHashMap<>();
    Pages.texts(row, "names").forEach(name -> key.put(requireNonNull(name), texts.next()));
    return new Conflict.Row(
        Conflict.Kind.valueOf(row.getString(1)),
        Collections.unmodifiableMap(key),
        row.getString(4),
        row.getString(5),
        row.getString(6),
        row.getString(7));
  }

  /** A query for them all, with the columns of {@code Repo.conflicts}. */
  public String query(String tableName) {
    return "(SELECT %s AS \"table\", kind, to_json(key) AS key, cell.name AS \"column\", cell.base, cell.ours, cell.theirs FROM %s%s)"
        .formatted(literal(tableName), table, ORDER);
  }
}
