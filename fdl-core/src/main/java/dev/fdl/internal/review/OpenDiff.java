package dev.fdl.internal.review;

import static java.util.stream.Collectors.toSet;

import dev.fdl.Change;
import dev.fdl.ChangedRow;
import dev.fdl.FdlException;
import dev.fdl.LakeDiff;
import dev.fdl.RowCounts;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.Comparison;
import dev.fdl.internal.ducklake.state.TableNames;
import dev.fdl.internal.ducklake.state.TablePair;
import dev.fdl.internal.rows.TableDiff;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Two states of a lake, whose tables are compared as they are asked for. */
class OpenDiff implements LakeDiff {
  /** A table by its uuid in the later state or, if only the earlier has it, in that. */
  private record Entry(String name, String uuid, boolean isLater) {}

  private final Workbench bench;
  private final CatalogState from;
  private final CatalogState to;
  private final RowIds rowIds;
  private final List<Change> changes;
  private final Map<String, TablePair> pairs = new LinkedHashMap<>();
  private final Map<Entry, TableDiff> compared = new HashMap<>();

  OpenDiff(Workbench bench, Comparison states, RowIds rowIds) {
    this.bench = bench;
    this.to = states.after();
    this.from = states.before().orElseGet(() -> CatalogState.empty(states.after().catalog()));
    this.rowIds = rowIds;
    this.changes = states.changes();
    TablePair.ofRows(from, to).forEach(pair -> pairs.put(pair.after(), pair));
  }

  @Override
  public List<Change> changes() {
    return changes;
  }

  private Entry later(String uuid) {
    return new Entry(to.state().nameOf(uuid).orElseThrow(), uuid, true);
  }

  /** What became of a table of the earlier state. */
  private Entry successor(String uuid) {
    return to.state().tables().containsKey(uuid)
        ? later(uuid)
        : pairs.values().stream()
            .filter(pair -> pair.before().equals(uuid))
            .findFirst()
            .map(pair -> later(pair.after()))
            .orElseGet(() -> new Entry(from.state().nameOf(uuid).orElseThrow(), uuid, false));
  }

  private Entry find(String typed) {
    return TableNames.find(to.state(), typed)
        .map(this::later)
        .or(() -> TableNames.find(from.state(), typed).map(this::successor))
        .orElseThrow(
            () ->
                new FdlException(
                    "Neither version has a table " + Text.quote(typed),
                    TableNames.hint(typed, from.state(), to.state())));
  }

  private List<Entry> changedTables() {
    Set<String> names =
        changes.stream()
            .filter(change -> change.scope().equals("table"))
            .map(Change::name)
            .collect(toSet());
    return Stream.concat(
            to.state().tables().keySet().stream().map(this::later),
            from.state().tables().keySet().stream().map(this::successor))
        .distinct()
        .filter(table -> names.contains(table.name()))
        .sorted(Comparator.comparing(Entry::name))
        .toList();
  }

  private TableDiff rowsOf(Entry table) throws SQLException {
    TableDiff diff = compared.get(table);
    if (diff == null) {
      TablePair pair = pairs.get(table.uuid());
      diff =
          pair == null
              ? TableDiff.alone(
                  bench.engine(), table.isLater() ? to : from, table.uuid(), table.isLater())
              : TableDiff.of(bench.engine(), pair, () -> rowIds.of(pair));
      compared.put(table, diff);
    }
    return diff;
  }

  @Override
  public List<RowCounts> counts() {
    return changedTables().stream().map(this::counts).toList();
  }

  @Override
  public RowCounts counts(String table) {
    return counts(find(table));
  }

  private RowCounts counts(Entry table) {
    return Errors.onRows(() -> rowsOf(table).counts(table.name()));
  }

  @Override
  public boolean differs() {
    return changes.stream().anyMatch(Change::isOfDefinition)
        || changedTables().stream().anyMatch(this::differs);
  }

  @Override
  public boolean differs(String table) {
    return differs(find(table));
  }

  private boolean differs(Entry table) {
    return changes.stream()
            .anyMatch(
                change ->
                    change.scope().equals("table")
                        && change.name().equals(table.name())
                        && change.isOfDefinition())
        || Errors.onRows(() -> rowsOf(table).differs());
  }

  @Override
  public Stream<ChangedRow> changedRows(String table) {
    return Errors.onRows(() -> rowsOf(find(table)).changedRows());
  }

  @Override
  public String rowsQuery(String table) {
    return Errors.onRows(() -> rowsOf(find(table)).rowsQuery());
  }

  @Override
  public Connection connection() {
    bench.engine().spoil();
    return Errors.onRows(() -> bench.engine().db().connection());
  }

  @Override
  public void close() {
    bench.close();
  }
}
