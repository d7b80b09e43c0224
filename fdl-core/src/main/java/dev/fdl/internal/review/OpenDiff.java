package dev.fdl.internal.review;

import static java.util.stream.Collectors.toSet;

import dev.fdl.Change;
import dev.fdl.ChangedRow;
import dev.fdl.FdlException;
import dev.fdl.LakeDiff;
import dev.fdl.RowCounts;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.Comparison;
import dev.fdl.internal.ducklake.state.TableNames;
import dev.fdl.internal.ducklake.state.TablePair;
import dev.fdl.internal.ducklake.state.TableState;
import dev.fdl.internal.rows.TableDiff;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Two states of a lake, whose tables are compared as they are asked for. A table goes by its uuid
 * in the later state or, if it has no successor there, in the earlier.
 */
class OpenDiff implements LakeDiff {
  final Workbench bench;
  private final CatalogState before;
  private final CatalogState after;
  private final RowIds rowIds;
  private final List<Change> changes;
  private final Map<String, TablePair> pairs;
  private final Map<String, TableDiff> compared = new HashMap<>();

  /** With no earlier catalog, all that the later one has is new. */
  OpenDiff(Workbench bench, Optional<Catalog> earlier, Catalog later, RowIds rowIds)
      throws SQLException {
    Comparison states = Comparison.of(bench.engine().repo().config().dataDir(), earlier, later);
    this.bench = bench;
    this.after = states.after();
    this.before = states.before().orElseGet(() -> CatalogState.empty(later, after.dataDir()));
    this.rowIds = rowIds;
    this.changes = states.changes();
    this.pairs = TablePair.ofRows(before, after);
  }

  @Override
  public List<Change> changes() {
    return changes;
  }

  private boolean isInLater(String uuid) {
    return after.state().tables().containsKey(uuid);
  }

  private TableState table(String uuid) {
    return (isInLater(uuid) ? after : before).table(uuid);
  }

  /** What became of a table of the earlier state. */
  private String successor(String uuid) {
    return isInLater(uuid)
        ? uuid
        : pairs.values().stream()
            .filter(pair -> pair.before().uuid().equals(uuid))
            .map(pair -> pair.after().uuid())
            .findFirst()
            .orElse(uuid);
  }

  private TableState find(String typed) {
    return TableNames.find(after.state(), typed)
        .or(() -> TableNames.find(before.state(), typed).map(this::successor))
        .map(this::table)
        .orElseThrow(
            () ->
                new FdlException(
                    "Neither version has a table " + Text.quote(typed),
                    TableNames.hint(typed, before.state(), after.state())));
  }

  private Stream<Change> tableChanges() {
    return changes.stream().filter(change -> change.scope().equals("table"));
  }

  private Stream<TableState> changedTables() {
    Set<String> names = tableChanges().map(Change::name).collect(toSet());
    return Stream.concat(
            after.state().tables().keySet().stream(),
            before.state().tables().keySet().stream().map(this::successor))
        .distinct()
        .map(this::table)
        .filter(table -> names.contains(table.qualifiedName()))
        .sorted(Comparator.comparing(TableState::qualifiedName));
  }

  private TableDiff rowsOf(TableState table) throws SQLException {
    TableDiff diff = compared.get(table.uuid());
    if (diff == null) {
      TablePair pair = pairs.get(table.uuid());
      diff =
          pair == null
              ? TableDiff.alone(bench.engine(), table, isInLater(table.uuid()))
              : TableDiff.of(bench.engine(), pair, () -> rowIds.of(pair));
      compared.put(table.uuid(), diff);
    }
    return diff;
  }

  @Override
  public List<RowCounts> counts() {
    return changedTables().map(this::counts).toList();
  }

  @Override
  public RowCounts counts(String table) {
    return counts(find(table));
  }

  private RowCounts counts(TableState table) {
    return Errors.onRows(() -> rowsOf(table).counts(table.qualifiedName()));
  }

  @Override
  public boolean differs() {
    return changes.stream().anyMatch(Change::isOfDefinition)
        || changedTables().anyMatch(this::differs);
  }

  @Override
  public boolean differs(String table) {
    return differs(find(table));
  }

  private boolean differs(TableState table) {
    String name = table.qualifiedName();
    return tableChanges().anyMatch(change -> change.name().equals(name) && change.isOfDefinition())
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
  public String feedQuery(String table) {
    return Errors.onRows(() -> rowsOf(find(table)).feedQuery());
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
