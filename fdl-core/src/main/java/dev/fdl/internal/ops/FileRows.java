package dev.fdl.internal.ops;

import static dev.fdl.common.sql.Sql.identifier;
import static dev.fdl.common.sql.Sql.literal;
import static java.util.stream.Collectors.joining;

import dev.fdl.FdlException;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.NearMatches;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.append.PlainFile;
import dev.fdl.lake.Named;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;

/** The rows of one Parquet file, on their way into a table whose columns may have other types. */
public final class FileRows {
  private record Column(String name, String type) {
    String inSql() {
      return identifier(name);
    }
  }

  private final Db db;
  private final String source;
  private final List<Column> columns;

  /** Refuses a file that DuckDB would round as it reads. */
  public FileRows(Db db, Path file) throws SQLException {
    this.db = db;
    String path = literal(Sql.withoutWildcards(file.toAbsolutePath().toString()));
    this.source = "read_parquet(" + path + ", hive_partitioning = false)";
    this.columns = describe(source);
    Optional<String> rounded =
        db.text(
            "SELECT name FROM parquet_schema(%s) WHERE %s"
                .formatted(path, PlainFile.IS_READ_ROUNDED));
    if (rounded.isPresent()) {
      throw new FdlException(
          "The column "
              + Text.quote(rounded.get())
              + " has zoned nanoseconds or more than 38 digits, which a lake cannot hold",
          "Write it in microseconds, with fewer digits, or as text.");
    }
  }

  private List<Column> describe(String relation) throws SQLException {
    return db.list(
        "DESCRIBE FROM " + relation, row -> new Column(row.getString(1), row.getString(2)));
  }

  public List<String> names() {
    return columns.stream().map(Column::name).toList();
  }

  boolean isEmpty() throws SQLException {
    return !db.exists("FROM " + source);
  }

  /** Whether a table can take the file as it is. */
  boolean hasColumnsOf(String table) throws SQLException {
    return Set.copyOf(columns).equals(Set.copyOf(describe(table)));
  }

  /** Columns that the file lacks get their defaults. */
  void insertInto(String table) throws SQLException {
    db.execute("INSERT INTO " + table + " BY NAME FROM " + castFor(table));
  }

  /**
   * Updates the rows that have one of the file's keys, where they differ, and inserts the others.
   */
  void upsertInto(String table, List<String> key) throws SQLException {
    String rows = castFor(table);
    requireDistinct(rows, key);

    List<String> values =
        names().stream().filter(name -> key.stream().noneMatch(name::equalsIgnoreCase)).toList();
    String sameKey = each(key, "old.@ = new.@", " AND ");
    // A filter that a join hands to the scan misses rows for some types, such as BLOB.
    db.execute("SET disabled_optimizers = 'join_filter_pushdown'");
    if (!values.isEmpty()) {
      db.execute(
          "UPDATE %s AS old SET %s FROM %s AS new WHERE %s AND list_contains([%s], true)"
              .formatted(
                  table,
                  each(values, "@ = new.@", ", "),
                  rows,
                  sameKey,
                  each(values, "old.@::VARCHAR IS DISTINCT FROM new.@::VARCHAR", ", ")));
    }
    db.execute(
        "INSERT INTO %s BY NAME FROM %s AS new ANTI JOIN %1$s AS old ON %s"
            .formatted(table, rows, sameKey));
    // As text, since -0.0 equals 0.0.
    String cells = each(key, "@", ", ") + each(values, ", @::VARCHAR", "");
    if (db.exists(
        "SELECT %s FROM %s EXCEPT SELECT %1$s FROM %s AS old SEMI JOIN %2$s AS new ON %s"
            .formatted(cells, rows, table, sameKey))) {
      throw new FdlException(
          "DuckLake did not store the rows as they were given, so nothing was published",
          "Overwrite the table instead.");
    }
  }

  public void requireDistinct(List<String> key) throws SQLException {
    requireDistinct(source, key);
  }

  private void requireDistinct(String rows, List<String> key) throws SQLException {
    for (String name : key) {
      find(columns, name, "the rows lack the key column ");
    }
    Optional<String> bad =
        db.text(
            "SELECT concat_ws(', ', %s) FROM %s GROUP BY %s HAVING count(*) > 1 OR %s"
                .formatted(
                    each(key, "coalesce(@::VARCHAR, 'NULL')", ", "),
                    rows,
                    each(key, "@", ", "),
                    each(key, "@ IS NULL", " OR ")));
    if (bad.isPresent()) {
      throw new FdlException(
          "The key (%s) is null or repeated among the rows: %s"
              .formatted(Text.oneLine(String.join(", ", key)), Text.quote(bad.get())),
          "Give each row a key of its own.");
    }
  }

  /** A subquery for the rows in the table's types. A value must survive the cast, and one back. */
  public String castFor(String table) throws SQLException {
    List<Column> wanted = describe(table);
    StringJoiner casts = new StringJoiner(", ");
    for (Column own : columns) {
      Column target = find(wanted, own.name(), "the table has no column ");
      // Parquet holds a HUGEINT as a DOUBLE.
      String stored = target.type().replaceAll("U?HUGEINT", "DOUBLE");
      boolean needsZone = own.type().contains("TIME ZONE") != target.type().contains("TIME ZONE");
      String changes =
          needsZone
              ? "@ IS NOT NULL"
              : "TRY_CAST(TRY_CAST(TRY_CAST(@ AS %s) AS %s) AS %s) IS DISTINCT FROM @";
      Optional<String> lost =
          own.type().equals(stored)
              ? Optional.empty()
              : db.text(
                  "SELECT %s::VARCHAR FROM %s WHERE %s LIMIT 1"
                      .formatted(
                          own.inSql(),
                          source,
                          changes
                              .replace("@", "%4$s")
                              .formatted(target.type(), stored, own.type(), own.inSql())));
      if (lost.isPresent()) {
        throw new FdlException(
            "The column %s is %s, which cannot hold the %s %s exactly"
                .formatted(
                    Text.quote(target.name()), target.type(), own.type(), Text.quote(lost.get())),
            "Convert those values yourself, or change the column's type with SQL.");
      }
      casts.add("%s::%s AS %s".formatted(own.inSql(), target.type(), target.inSql()));
    }
    return "(SELECT " + casts + " FROM " + source + ")";
  }

  private static Column find(List<Column> columns, String name, String problem) {
    return columns.stream()
        .filter(column -> Named.fold(column.name()).equals(Named.fold(name)))
        .findFirst()
        .orElseThrow(
            () ->
                new FdlException(
                    "Nothing was loaded: " + problem + Text.quote(name),
                    NearMatches.hint(name, columns.stream().map(Column::name).toList())
                        + " SQL can add a column to a table."));
  }

  /** Puts each name, quoted, for the {@code @} of a template. */
  private static String each(List<String> names, String template, String separator) {
    return names.stream()
        .map(name -> template.replace("@", identifier(name)))
        .collect(joining(separator));
  }
}
