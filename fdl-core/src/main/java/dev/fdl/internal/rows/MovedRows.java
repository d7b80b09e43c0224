package dev.fdl.internal.rows;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.fdl.common.sql.Sql;
import dev.fdl.internal.ducklake.replay.ScratchLake;
import dev.fdl.internal.ducklake.state.LakeState.FileId;
import dev.fdl.store.Key;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the rows that are stored in one state of a table, and not at the same place in another. A
 * row's <i>place</i> is one number, made of its file's and its position there. Only the files that
 * differ are read, and of a file that only lost rows, only the row groups that had them.
 */
final class MovedRows {
  private static final int POSITION_BITS = 40;

  /** A condition on {@code place}, and the files that it may hold for. */
  private record Absent(Set<FileId> whole, Set<FileId> partly, String positions) {}

  /**
   * A temporary table with {@code place}, {@code id} and the cells, and for each other state a
   * condition for the rows that it lacks.
   */
  record Rows(String table, List<String> absentFrom) {}

  /**
   * The names of the scratch tables with the files of one state that are read whole, and in part.
   */
  private record Tables(List<String> whole, List<String> partly) {}

  /**
   * What one state has in place of another.
   *
   * @param left a query for the places that only the earlier has
   * @param arrived a query for those that only the later has
   * @param arrivedRows a table of the later rows in files that are new, with {@code place} and the
   *     cells. A file whose deletes only DuckLake can read has both left and arrived.
   */
  record Turnover(String left, String arrived, String arrivedRows) {}

  private final RowEngine engine;
  private final Map<FileId, Long> numbers = new HashMap<>();
  private final List<FileId> files = new ArrayList<>();

  MovedRows(RowEngine engine) {
    this.engine = engine;
  }

  static String fileOf(String place) {
    return "(" + place + " >> " + POSITION_BITS + ")";
  }

  static String positionOf(String place) {
    return "(%s & %d)".formatted(place, (1L << POSITION_BITS) - 1);
  }

  FileId file(long number) {
    return files.get((int) number);
  }

  long numberOf(FileId file) {
    return numbers.computeIfAbsent(
        file.in(""),
        unnumbered -> {
          files.add(unnumbered);
          return files.size() - 1L;
        });
  }

  /** A condition that a place is in one of these files. */
  String isIn(String place, Collection<FileId> some) {
    return some.isEmpty()
        ? "false"
        : "%s IN (SELECT unnest(%s))"
            .formatted(fileOf(place), some.stream().map(this::numberOf).toList());
  }

  /**
   * Reads the rows of a base that any of the sides lacks, and then those of each side that the base
   * lacks.
   */
  List<Rows> read(TableSide base, List<TableSide> sides) throws IOException, SQLException {
    List<TableSide> all = new ArrayList<>(List.of(base));
    all.addAll(sides);
    List<List<Absent>> absent = new ArrayList<>(List.of(new ArrayList<>()));
    for (TableSide side : sides) {
      absent.get(0).add(absent(base, side));
      absent.add(List.of(absent(side, base)));
    }
    List<Tables> tables = new ArrayList<>();
    String lake =
        engine.attach(
            scratch -> {
              for (int i = 0; i < all.size(); i++) {
                TableSide side = all.get(i);
                Set<FileId> whole =
                    absent.get(i).stream().flatMap(a -> a.whole().stream()).collect(toSet());
                Stream<FileId> partly =
                    absent.get(i).stream()
                        .flatMap(a -> a.partly().stream())
                        .distinct()
                        .filter(file -> !whole.contains(file));
                tables.add(
                    new Tables(add(scratch, side, whole.stream()), add(scratch, side, partly)));
              }
            });
    String names = engine.keep(ScratchLake.files(lake, engine.repo().dataPath()));
    List<Rows> rows = new ArrayList<>();
    for (int i = 0; i < all.size(); i++) {
      rows.add(scan(lake, tables.get(i), names, absent.get(i)));
    }
    engine.db().execute("DETACH " + lake);
    return rows;
  }

  /** Unlike {@link #read}, it does not open a file that only lost rows. */
  Turnover between(TableSide before, TableSide after) throws IOException, SQLException {
    Absent left = absent(before, after);
    Absent arrived = absent(after, before);
    List<String> olds = new ArrayList<>();
    List<String> news = new ArrayList<>();
    String lake =
        engine.attach(
            scratch -> {
              if (!left.whole().isEmpty()) {
                olds.addAll(add(scratch, before, left.whole().stream()));
              }
              news.addAll(add(scratch, after, arrived.whole().stream()));
            });
    String names = engine.keep(ScratchLake.files(lake, engine.repo().dataPath()));
    String rows = engine.keepInOrder(select(lake, news, names, "true"));
    String gone =
        olds.isEmpty()
            ? "(SELECT 0 AS place WHERE false)"
            : engine.keepInOrder("SELECT place FROM (" + select(lake, olds, names, "true") + ")");
    engine.db().execute("DETACH " + lake);
    return new Turnover(placesOf(gone, left), placesOf(rows, arrived), rows);
  }

  private static String placesOf(String wholeFiles, Absent absent) {
    return "SELECT place FROM "
        + wholeFiles
        + (absent.partly().isEmpty() ? "" : " UNION ALL FROM " + absent.positions());
  }

  /**
   * A query for all of a state's rows, with {@code place} and the cells. Its files must all be
   * loaded.
   */
  String all(TableSide side) throws IOException, SQLException {
    List<String> tables = new ArrayList<>();
    String lake =
        engine.attach(scratch -> tables.addAll(add(scratch, side, side.files().keySet().stream())));
    return select(
        lake, tables, engine.keep(ScratchLake.files(lake, engine.repo().dataPath())), "true");
  }

  /** A condition that a place of one state is absent from another. It reads only delete files. */
  String isAbsent(TableSide from, TableSide other) throws IOException, SQLException {
    return condition(absent(from, other));
  }

  private String condition(Absent absent) {
    return isIn("place", absent.whole())
        + (absent.partly().isEmpty() ? "" : " OR place IN (FROM " + absent.positions() + ")");
  }

  /**
   * Adds at least one table, and returns their names. A row tells only its file's name, so each
   * copy of a file that was added twice needs a table of its own.
   */
  private List<String> add(ScratchLake scratch, TableSide side, Stream<FileId> some)
      throws SQLException {
    Map<Integer, Map<FileId, Long>> copies = new HashMap<>(Map.of(0, Map.of()));
    copies.putAll(
        some.collect(
            groupingBy(FileId::copy, toMap(file -> file.in(side.uuid()), this::numberOf))));
    List<String> tables = new ArrayList<>();
    for (Map<FileId, Long> numbered : copies.values()) {
      String table = engine.newName();
      scratch.addTable(table, side.state(), side.columns(), numbered);
      tables.add(table);
    }
    return tables;
  }

  private static String select(String lake, List<String> tables, String names, String condition) {
    return tables.stream()
        .map(
            table ->
                "SELECT (number << %d) + t.file_row_number AS place, t.rowid AS id, t.* FROM %s.%s AS t JOIN (FROM %s WHERE table_name = '%3$s') AS f ON %s AND t.filename = f.filename"
                    .formatted(POSITION_BITS, lake, table, names, condition))
        .collect(joining(" UNION ALL "));
  }

  private Rows scan(String lake, Tables tables, String names, List<Absent> absent)
      throws IOException, SQLException {
    String query = select(lake, tables.whole(), names, "true");
    String positions =
        absent.stream()
            .filter(a -> !a.partly().isEmpty())
            .map(a -> "FROM " + a.positions())
            .collect(joining(" UNION "));
    if (!positions.isEmpty()) {
      String wanted =
          engine.keep(
              "SELECT table_name, filename, number, %s AS position FROM (%s) JOIN %s ON number = %s"
                  .formatted(positionOf("place"), positions, names, fileOf("place")));
      query +=
          " UNION ALL " + select(lake, tables.partly(), wanted, "t.file_row_number = position");
    }
    String rows = engine.keepInOrder(query);
    return new Rows(
        rows, absent.stream().map(a -> absent.size() == 1 ? "true" : condition(a)).toList());
  }

  private Absent absent(TableSide from, TableSide other) throws IOException, SQLException {
    boolean encrypted = from.state().catalog().isEncrypted();
    Map<FileId, Optional<Key>> theirs = other.files();
    Set<FileId> whole = new HashSet<>();
    Map<FileId, Key> deletedThere = new LinkedHashMap<>();
    Map<FileId, Key> deletedHere = new LinkedHashMap<>();
    from.files()
        .forEach(
            (file, deletes) -> {
              Optional<Key> there = theirs.get(file);
              if (deletes.equals(there)) {
                return;
              }
              // Only DuckLake can read such deletes. Then each side counts as having the whole file
              // anew.
              if (there == null
                  || encrypted
                  || Stream.concat(deletes.stream(), there.stream())
                      .anyMatch(key -> key.path().endsWith(".puffin"))) {
                whole.add(file);
              } else if (there.isPresent()) {
                deletedThere.put(file, there.get());
                deletes.ifPresent(key -> deletedHere.put(file, key));
              }
            });
    if (deletedThere.isEmpty()) {
      return new Absent(whole, Set.of(), "");
    }
    String positions =
        engine.keep(
            places(deletedThere) + (deletedHere.isEmpty() ? "" : " EXCEPT " + places(deletedHere)));
    List<FileId> partly =
        engine
            .db()
            .list(
                "SELECT DISTINCT %s FROM %s".formatted(fileOf("place"), positions),
                row -> file(row.getLong(1)));
    return new Absent(whole, Set.copyOf(partly), positions);
  }

  private String places(Map<FileId, Key> deletes) {
    return "SELECT ((%s::BIGINT[])[file_index::BIGINT + 1] << %d) + pos AS place FROM read_parquet(%s, hive_partitioning = false)"
        .formatted(
            deletes.keySet().stream().map(this::numberOf).toList(),
            POSITION_BITS,
            Sql.list(
                deletes.values().stream()
                    .map(engine.drafts()::locate)
                    .map(Sql::withoutWildcards)
                    .toList()));
  }
}
