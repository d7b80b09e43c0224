package dev.fdl.internal.ducklake.append;

import static dev.fdl.common.sql.Sql.literal;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.fdl.Change;
import dev.fdl.Size;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.CatalogTable;
import dev.fdl.internal.ducklake.catalog.Snapshot;
import dev.fdl.lake.Named;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A table that files can be appended to by a few rows in its catalog. It has rows and no
 * partitioning, and DuckLake has added a file with its present columns before. The catalog's
 * statistics must be true, and this keeps them so.
 */
public final class PlainTable {
  /** A column, with what is known of all its values. */
  private record Field(long id, String name, boolean isNullable, ColumnFacts facts) {}

  private record Entry(long id, String uuid, String schema, String name, String folder)
      implements Named {}

  private final Catalog catalog;
  private final Entry table;
  private final long mapping;
  private final Size before;
  private final List<PlainFile> added = new ArrayList<>();
  private final List<Field> columns;
  private long nextRowId;

  private PlainTable(
      Catalog catalog,
      Entry table,
      long mapping,
      List<Field> columns,
      Size before,
      long nextRowId) {
    this.nextRowId = nextRowId;
    this.catalog = catalog;
    this.table = table;
    this.mapping = mapping;
    this.columns = columns;
    this.before = before;
  }

  /** Empty if there is no such table, or it is not plain. Its name may leave out {@code main}. */
  public static Optional<PlainTable> find(Catalog catalog, String name) throws SQLException {
    List<Entry> tables =
        catalog.list(
            """
        SELECT table_id, table_uuid::VARCHAR, schema_name, table_name, concat(s.path, t.path)
        FROM ducklake_table AS t JOIN ducklake_schema AS s USING (schema_id) WHERE t.end_snapshot IS NULL""",
            row ->
                new Entry(
                    row.getLong(1),
                    row.getString(2),
                    row.getString(3),
                    row.getString(4),
                    row.getString(5)));
    String[] parts = (name.contains(".") ? name : "main." + name).split("\\.", -1);
    Entry table = parts.length == 2 ? Named.find(tables, parts[0], parts[1]).orElse(null) : null;
    if (table == null
        || catalog.exists(
            "FROM ducklake_partition_info WHERE end_snapshot IS NULL AND table_id = "
                + table.id())) {
      return Optional.empty();
    }
    List<Field> columns = columnsOf(catalog, table.id());
    OptionalLong mapping = mappingFor(catalog, table.id(), columns);
    Size size = sizeOf(catalog, table.id());
    return mapping.isEmpty() || size.rows() == 0
        ? Optional.empty()
        : Optional.of(
            new PlainTable(
                catalog,
                table,
                mapping.getAsLong(),
                columns,
                size,
                catalog.number(
                    "SELECT next_row_id FROM ducklake_table_stats WHERE table_id = "
                        + table.id())));
  }

  private static List<Field> columnsOf(Catalog catalog, long table) throws SQLException {
    return catalog.list(
        """
        SELECT column_id, column_name, nulls_allowed, column_type, contains_null IS NOT FALSE, min_value, max_value
        FROM ducklake_column LEFT JOIN ducklake_table_column_stats USING (table_id, column_id)
        WHERE end_snapshot IS NULL AND table_id = %d ORDER BY column_id"""
            .formatted(table),
        row ->
            new Field(
                row.getLong(1),
                row.getString(2),
                row.getBoolean(3),
                new ColumnFacts(
                    row.getString(4),
                    row.getBoolean(5),
                    false,
                    row.getString(6),
                    row.getString(7))));
  }

  /** A name mapping that takes each column from the one of the same name in a file. */
  private static OptionalLong mappingFor(Catalog catalog, long table, List<Field> columns)
      throws SQLException {
    Map<Long, Set<String>> mappings = new TreeMap<>();
    catalog.forEach(
        """
        SELECT mapping_id, target_field_id, if(is_partition OR parent_column IS NOT NULL, '?', '=') || source_name
        FROM ducklake_column_mapping JOIN ducklake_name_mapping USING (mapping_id) WHERE table_id = %d"""
            .formatted(table),
        row ->
            mappings
                .computeIfAbsent(row.getLong(1), id -> new HashSet<>())
                .add(row.getLong(2) + row.getString(3)));
    Set<String> wanted =
        columns.stream()
            .map(column -> column.id() + "=" + column.name())
            .collect(Collectors.toSet());
    return mappings.keySet().stream()
        .filter(id -> wanted.equals(mappings.get(id)))
        .mapToLong(id -> id)
        .findFirst();
  }

  private static Size sizeOf(Catalog catalog, long table) throws SQLException {
    return catalog
        .list(
            """
        SELECT (sum(record_count) - coalesce(sum(delete_count), 0))::BIGINT, count(*), (sum(f.file_size_bytes) + coalesce(sum(d.file_size_bytes), 0))::BIGINT
        FROM ducklake_data_file AS f LEFT JOIN (FROM ducklake_delete_file WHERE end_snapshot IS NULL) AS d USING (data_file_id)
        WHERE f.end_snapshot IS NULL AND f.table_id = %d"""
                .formatted(table),
            row -> new Size(row.getLong(1), row.getLong(2), row.getLong(3)))
        .get(0);
  }

  /** This table as it is now, in a copy of its catalog. That saves looking it up again. */
  public PlainTable in(Catalog copy) {
    return new PlainTable(
        copy, table, mapping, new ArrayList<>(columns), before.plus(addedSize()), nextRowId);
  }

  public String uuid() {
    return table.uuid();
  }

  /** Its folder below the data folder. */
  public String folder() {
    return table.folder();
  }

  /** Whether a file lies in its folder, and has just its columns, with their types. */
  public boolean takes(PlainFile file, String dataDir) {
    return file.key().path().startsWith(dataDir + folder())
        && file.columns().size() == columns.size()
        && columns.stream()
            .allMatch(
                column -> {
                  PlainFile.Chunks own = file.columns().get(column.name());
                  return own != null
                      && own.facts().type().equals(column.facts().type())
                      && (column.isNullable() || !own.facts().mayHaveNull());
                });
  }

  /**
   * Adds files that it {@link #takes}, as one snapshot after the catalog's last. Returns that
   * snapshot.
   */
  public Snapshot append(List<PlainFile> files, Snapshot last, String dataDir, Instant now)
      throws SQLException {
    Snapshot next =
        new Snapshot(
            last.id() + 1,
            last.schemaVersion(),
            last.nextCatalogId(),
            last.nextFileId() + files.size());

    long fileId = last.nextFileId();

    StringJoiner fileRows = new StringJoiner(", ");
    StringJoiner statistics = new StringJoiner(", ");
    for (PlainFile file : files) {
      String path = file.key().path().substring((dataDir + folder()).length());
      fileRows.add(
          row(
              fileId,
              table.id(),
              next.id(),
              "NULL, NULL",
              literal(path),
              "true, 'parquet'",
              file.rows(),
              file.bytes(),
              file.footerBytes(),
              nextRowId,
              "NULL, NULL",
              mapping,
              "NULL"));
      for (int i = 0; i < columns.size(); i++) {
        Field column = columns.get(i);
        PlainFile.Chunks own = requireNonNull(file.columns().get(column.name()));
        Long nulls = own.nulls();
        statistics.add(
            row(
                fileId,
                table.id(),
                column.id(),
                own.bytes(),
                nulls == null ? "NULL, NULL" : (own.values() - nulls) + ", " + nulls,
                own.facts().boundsInSql(),
                "NULL, NULL"));
        columns.set(
            i,
            new Field(
                column.id(), column.name(), column.isNullable(), column.facts().plus(own.facts())));
      }
      fileId++;
      nextRowId += file.rows();
    }
    Size size = sizeOf(files);
    catalog.execute(
        String.join(
            ";",
            "BEGIN",
            next.insertSql(now, "inserted_into_table:" + table.id()),
            insert(CatalogTable.DATA_FILE, fileRows.toString()),
            insert(CatalogTable.FILE_COLUMN_STATS, statistics.toString()),
            "DELETE FROM ducklake_table_column_stats WHERE table_id = " + table.id(),
            insert(
                CatalogTable.TABLE_COLUMN_STATS,
                columns.stream()
                    .map(
                        c ->
                            row(
                                table.id(),
                                c.id(),
                                c.facts().mayHaveNull(),
                                "NULL",
                                c.facts().boundsInSql(),
                                "NULL"))
                    .collect(joining(", "))),
            "UPDATE ducklake_table_stats SET record_count = record_count + %d, file_size_bytes = file_size_bytes + %d, next_row_id = %d WHERE table_id = %d"
                .formatted(size.rows(), size.bytes(), nextRowId, table.id()),
            "COMMIT"));
    added.addAll(files);
    return next;
  }

  private static String row(Object... values) {
    return Stream.of(values).map(String::valueOf).collect(joining(", ", "(", ")"));
  }

  private static String insert(CatalogTable into, String rows) {
    return "INSERT INTO %s (%s) VALUES %s".formatted(into.sqlName(), into.columnList(), rows);
  }

  private static Size sizeOf(List<PlainFile> files) {
    return files.stream()
        .map(file -> new Size(file.rows(), 1, file.bytes()))
        .reduce(Size.NONE, Size::plus);
  }

  public List<PlainFile> added() {
    return List.copyOf(added);
  }

  public Size addedSize() {
    return sizeOf(added);
  }

  /** What the files so far have changed, as a comparison of the catalogs would tell it. */
  public Change change() {
    Change.Data data = new Change.Data(before, before.plus(addedSize()), added.size(), 0, 0);
    return new Change(
        "change_data",
        "table",
        table.schema() + "." + table.name(),
        Optional.empty(),
        Optional.empty(),
        Optional.empty(),
        Optional.of(data),
        false);
  }
}
