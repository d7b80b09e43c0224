package dev.fdl.internal.rows;

import static java.util.stream.Collectors.joining;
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

  /**
   * The places that one state has and another lacks.
   *
   * @param whole the files that the other lacks altogether
   * @param partly the files from which the other has deleted more rows
   * @param positions a table with the places of those rows, if there are any
   */
  private record Absent(Set<FileId> whole, Set<FileId> partly, String positions) {}

  /**
   * Some rows of one state.
   *
   * @param table has {@code place}, {@code id} and the cells
   * @param absentFrom for each state that it was compared with, a condition for the rows that it
   *     lacks
   */
  record Rows(String table, List<String> absentFrom) {}

  /**
   * Some files of one state, with their numbers, by the name of the scratch table that has them.
   */
  private record Choice(TableSide side, Map<String, Map<FileId, Long>> tables) {
    void addTo(ScratchLake scratch) throws SQLException {
      for (Map.Entry<String, Map<FileId, Long>> table : tables.entrySet()) {
        scratch.addTable(table.getKey(), side.table().lake(), side.columns(), table.getValue());
      }
    }
  }

  /** A scratch lake, and the table of its {@link ScratchLake#files files}. */
  private record Attached(String lake, String files) {
    String select(Choice choice) {
      return select(choice, files, "true");
    }

    /**
     * A query for the rows that meet a condition, in a join with some form of the table of files.
     */
    String select(Choice choice, String someFiles, String condition) {
      String query =
          "SELECT (number << %d) + t.file_row_number AS place, t.rowid AS id, t.* FROM %s.%s AS t JOIN (FROM %s WHERE table_name = '%3$s') AS f ON %s AND t.filename = f.filename";
      return choice.tables().keySet().stream()
          .map(table -> query.formatted(POSITION_BITS, lake, table, someFiles, condition))
          .collect(joining(" UNION ALL "));
    }
  }

  /**
   * How a later state differs from an earlier one. A file whose deletes only DuckLake can read has
   * both left and arrived.
   *
   * @param left a query for the places that only the earlier has
   * @param arrived a query for those that only the later has
   * @param arrivedRows a table of the rows in the later state's new files, with {@code place} and
   *     the cells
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

  /** The files of the places in a table. */
  List<FileId> filesIn(String table) throws IOException, SQLException {
    String query =
        "SELECT DISTINCT %s FROM %s WHERE place IS NOT NULL".formatted(fileOf("place"), table);
    return engine.db().list(query, row -> file(row.getLong(1)));
  }

  /**
   * Reads the rows of a base that any of the sides lacks, and then those of each side that the base
   * lacks.
   */
  List<Rows> read(TableSide base, List<TableSide> sides) throws IOException, SQLException {
    List<List<Absent>> absent = new ArrayList<>(List.of(new ArrayList<>()));
    for (TableSide side : sides) {
      absent.get(0).add(absent(base, side));
      absent.add(List.of(absent(side, base)));
    }
    // For each state: the files that are read whole, and then those that are read in part.
    List<Choice> choices = new ArrayList<>();
    for (int i = 0; i < absent.size(); i++) {
      TableSide side = i == 0 ? base : sides.get(i - 1);
      Set<FileId> whole = absent.get(i).stream().flatMap(a -> a.whole().stream()).collect(toSet());
      Stream<FileId> partly = absent.get(i).stream().flatMap(a -> a.partly().stream()).distinct();
      choices.add(choose(side, whole));
      choices.add(choose(side, partly.filter(file -> !whole.contains(file)).toList()));
    }
    Attached lake = attach(choices);
    List<Rows> rows = new ArrayList<>();
    for (int i = 0; i < absent.size(); i++) {
      rows.add(scan(lake, choices.get(2 * i), choices.get(2 * i + 1), absent.get(i)));
    }
    engine.db().execute("DETACH " + lake.lake());
    return rows;
  }

  /** Unlike {@link #read}, it does not open a file that only lost rows. */
  Turnover between(TableSide before, TableSide after) throws IOException, SQLException {
    Absent left = absent(before, after);
    Absent arrived = absent(after, before);
    Choice olds = choose(before, left.whole());
    Choice news = choose(after, arrived.whole());
    Attached lake = attach(left.whole().isEmpty() ? List.of(news) : List.of(olds, news));
    String rows = engine.keepInOrder(lake.select(news));
    String gone =
        left.whole().isEmpty()
            ? "(SELECT 0 AS place WHERE false)"
            : engine.keepInOrder("SELECT place FROM (" + lake.select(olds) + ")");
    engine.db().execute("DETACH " + lake.lake());
    return new Turnover(placesOf(gone, left), placesOf(rows, arrived), rows);
  }

  private static String placesOf(String wholeFiles, Absent absent) {
    return "SELECT place FROM "
        + wholeFiles
        + (absent.partly().isEmpty() ? "" : " UNION ALL FROM " + absent.positions());
  }

  /** A query for all the rows of a state's loaded files, with {@code place} and the cells. */
  String all(TableSide side) throws IOException, SQLException {
    Choice all = choose(side, side.files().keySet());
    return attach(List.of(all)).select(all);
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
   * Plans at least one table. A row tells only its file's name, so each copy of a file that was
   * added twice needs a table of its own.
   */
  private Choice choose(TableSide side, Collection<FileId> some) {
    Map<Integer, Map<FileId, Long>> copies = new HashMap<>(Map.of(0, new HashMap<>()));
    for (FileId file : some) {
      copies
          .computeIfAbsent(file.copy(), unused -> new HashMap<>())
          .put(file.in(side.table().uuid()), numberOf(file));
    }
    Map<String, Map<FileId, Long>> tables = new LinkedHashMap<>();
    copies.values().forEach(numbered -> tables.put(engine.newName(), numbered));
    return new Choice(side, tables);
  }

  private Attached attach(List<Choice> choices) throws IOException, SQLException {
    String lake =
        engine.attach(
            scratch -> {
              for (Choice choice : choices) {
                choice.addTo(scratch);
              }
            });
    return new Attached(lake, engine.keep(ScratchLake.files(lake, engine.repo().dataPath())));
  }

  private Rows scan(Attached lake, Choice whole, Choice partly, List<Absent> absent)
      throws IOException, SQLException {
    String query = lake.select(whole);
    String positions =
        absent.stream()
            .filter(a -> !a.partly().isEmpty())
            .map(a -> "FROM " + a.positions())
            .collect(joining(" UNION "));
    if (!positions.isEmpty()) {
      String wanted =
          engine.keep(
              "SELECT table_name, filename, number, %s AS position FROM (%s) JOIN %s ON number = %s"
                  .formatted(positionOf("place"), positions, lake.files(), fileOf("place")));
      query += " UNION ALL " + lake.select(partly, wanted, "t.file_row_number = position");
    }
    String rows = engine.keepInOrder(query);
    return new Rows(
        rows, absent.stream().map(a -> absent.size() == 1 ? "true" : condition(a)).toList());
  }

  private Absent absent(TableSide from, TableSide other) throws IOException, SQLException {
    boolean encrypted = from.table().lake().catalog().isEncrypted();
    Map<FileId, Optional<Key>> others = other.files();
    Set<FileId> whole = new HashSet<>();
    Map<FileId, Key> deletedThere = new LinkedHashMap<>();
    Map<FileId, Key> deletedHere = new LinkedHashMap<>();
    for (Map.Entry<FileId, Optional<Key>> entry : from.files().entrySet()) {
      FileId file = entry.getKey();
      Optional<Key> here = entry.getValue();
      Optional<Key> there = others.get(file);
      if (here.equals(there)) {
        continue;
      }
      // Only DuckLake can read encrypted or Puffin deletes. Such a file counts as another file.
      if (there == null || encrypted || isPuffin(here) || isPuffin(there)) {
        whole.add(file);
      } else if (there.isPresent()) {
        deletedThere.put(file, there.get());
        here.ifPresent(key -> deletedHere.put(file, key));
      }
    }
    if (deletedThere.isEmpty()) {
      return new Absent(whole, Set.of(), "");
    }
    String positions =
        engine.keep(
            places(deletedThere) + (deletedHere.isEmpty() ? "" : " EXCEPT " + places(deletedHere)));
    return new Absent(whole, Set.copyOf(filesIn(positions)), positions);
  }

  private static boolean isPuffin(Optional<Key> deletes) {
    return deletes.filter(key -> key.path().endsWith(".puffin")).isPresent();
  }

  /** A query for the places that delete files list, given by their data files. */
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
