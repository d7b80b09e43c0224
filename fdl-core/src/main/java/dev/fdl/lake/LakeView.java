package dev.fdl.lake;

import dev.fdl.Lake;
import dev.fdl.TableInfo;
import dev.fdl.store.Key;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What one version holds, read from its catalog alone. It needs no DuckDB extension, and is safe to
 * share between threads. Only fdl implements this interface.
 *
 * <pre>
 * try (LakeView lake = repo.read(version)) {
 *   for (Table table : lake.tables())
 *     for (DataFile file : lake.files(table))
 *       System.out.println(file.location() + " " + file.rows());
 * }
 * </pre>
 */
public interface LakeView extends AutoCloseable {
  /** The id of DuckLake's last snapshot, which is the one that this shows. */
  long snapshot();

  /** Their names, oldest first. */
  List<String> schemas();

  /** Oldest first. */
  List<Table> tables();

  /** The tables in short, sorted by name. */
  default List<TableInfo> outline() {
    return tables().stream()
        .sorted(Comparator.comparing(Table::schema).thenComparing(Table::name))
        .map(LakeView::outline)
        .toList();
  }

  private static TableInfo outline(Table table) {
    List<TableInfo.ColumnInfo> columns =
        table.fields().stream()
            .map(
                f ->
                    new TableInfo.ColumnInfo(
                        f.name(), f.type().duckLake(), f.nullable(), f.comment()))
            .toList();
    return new TableInfo(table.schema(), table.name(), table.comment(), columns, table.size());
  }

  List<View> views();

  List<Macro> macros();

  Declarations declarations();

  /**
   * The views and macros whose SQL calls the database {@code lake}, as a working catalog is called.
   * They fail where the version is attached under another name.
   */
  default List<Named> tiedToLakeName() {
    return Stream.<Named>concat(
            views().stream().filter(View::needsLakeName),
            macros().stream().filter(Macro::needsLakeName))
        .toList();
  }

  /** A table by the rules of {@link Named#find}. */
  default Optional<Table> table(String schema, String name) {
    return Named.find(tables(), schema, name);
  }

  /**
   * A table's data files, in the order in which DuckLake reads them. They are fetched a few
   * thousand at a time, so any number fits a small heap. Iterate before this view is closed.
   */
  default Iterable<DataFile> files(Table table) {
    return files(table, table.fields().stream().flatMap(Field::flatten).map(Field::id).toList());
  }

  /**
   * Like {@link #files(Table)}, but quicker: it has statistics only for the fields with these ids.
   */
  Iterable<DataFile> files(Table table, Collection<Long> statisticsOf);

  /** A table's data files in groups of up to 1,024. This is quick, however many there are. */
  List<FileGroup> groups(Table table);

  /** The files of one of a table's {@link #groups}, with statistics for its top-level columns. */
  Iterable<DataFile> filesIn(Table table, FileGroup group);

  /** Whether the version's writer made sure of its files' statistics. fdl 0.1 did not. */
  boolean hasTrueStatistics();

  /**
   * Attaches a database whose one table, {@code rows}, has the rows of one of a table's files, in
   * their order and under the table's present columns.
   *
   * @param to a DuckDB of the same repository
   * @param withDeleted whether the file's deleted rows are there too
   */
  void attachFile(Lake to, String name, Table table, DataFile file, boolean withDeleted);

  /** The hash that the version records for a data or delete file, if it has a manifest. */
  Optional<String> sha256(Key file);

  @Override
  void close();
}
