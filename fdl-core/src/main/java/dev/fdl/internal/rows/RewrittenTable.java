package dev.fdl.internal.rows;

import dev.fdl.common.text.Text;
import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.ducklake.state.CatalogState.FileRow;
import dev.fdl.internal.ducklake.state.Declared;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.internal.ducklake.state.TablePair;
import dev.fdl.internal.ducklake.state.TableState;
import dev.fdl.internal.format.Manifest;
import dev.fdl.internal.storage.Storage;
import dev.fdl.store.Key;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Finds out whether a table that was rebuilt can keep its old files: as they are, or with a small
 * patch.
 */
public final class RewrittenTable {
  /** Dead rows may grow to one part in this many before the new files are better. */
  private static final int PATCHED_SHARE = 5;

  /** Each patch adds files, and each file slows a scan. */
  private static final int SPARE_FILES = 100;

  private final RowEngine engine;
  private final TablePair pair;
  private final TableState before;
  private final TableState after;

  public RewrittenTable(RowEngine engine, TablePair pair) {
    this.engine = engine;
    this.pair = pair;
    this.before = pair.before();
    this.after = pair.after();
  }

  /** Whether its files changed, while its columns, partitioning and sort order did not. */
  private boolean onlyFilesChanged() {
    return pair.isReplaced()
        ? outline(before.shape()).equals(outline(after.shape()))
        : before.shape().equals(after.shape()) && !before.files().equals(after.files());
  }

  /** All that a shape says, with each column's position in place of its id. */
  private static List<Object> outline(Shape shape) {
    List<Shape.Field> fields =
        shape.children(Shape.TOP).stream().flatMap(top -> shape.tree(top).stream()).toList();
    List<Long> ids = fields.stream().map(Shape.Field::id).toList();
    List<Object> outline = new ArrayList<>(shape.sort());
    shape
        .partition()
        .forEach(key -> outline.add(List.of(ids.indexOf(key.field()), key.transform())));
    for (Shape.Field field : fields) {
      // DuckLake writes NULL for no default. Only the initial default tells that from the text.
      Optional<Shape.Default> fallback =
          field
              .newRowDefault()
              .value()
              .filter(value -> !value.equals("NULL"))
              .map(unused -> field.newRowDefault());
      outline.add(
          List.of(
              ids.indexOf(field.parent()),
              field.name(),
              field.type(),
              field.nullable(),
              field.initialDefault(),
              fallback));
    }
    return outline;
  }

  /**
   * Returns what gives the old table the new rows: one patch, or none if the rows are the same. It
   * is empty if the new files must stay.
   *
   * @param oldHashes has those of the old files
   */
  public Optional<List<RowPatch>> reuse(Optional<Manifest> oldHashes)
      throws IOException, SQLException {
    if (!onlyFilesChanged()) {
      return Optional.empty();
    }
    long oldRows = before.size().rows();
    long newRows = after.size().rows();
    List<Integer> key =
        Declared.of(after.lake().state()).storesFiles(after)
            ? List.of()
            : new Cells(after.shape()).named(after.key());
    long allowance = key.isEmpty() ? 0 : allowance();
    if (Math.abs(newRows - oldRows) > allowance
        || (oldHashes.isPresent() && !isWhole(oldHashes.get()))
        || holdsDroppedValues()) {
      return Optional.empty();
    }
    Optional<List<RowPatch>> same = Optional.of(List.of());
    if (oldRows + newRows == 0 || (oldHashes.isPresent() && hasSameBytes(oldHashes.get()))) {
      return same;
    }
    TableDiff diff = TableDiff.of(engine, pair, () -> IdMap.NONE);
    if (allowance == 0 || !diff.changes().badKeys(key).isEmpty()) {
      return diff.differs() ? Optional.empty() : same;
    }
    String changed = diff.changes().of(0, new Identity.ByKey(key));
    long count = engine.db().number("SELECT count(*) FROM " + changed);
    if (count == 0 || count > allowance) {
      return count == 0 ? same : Optional.empty();
    }
    Cells cells = diff.cells();
    String rows =
        engine.keep(
            "SELECT old_place AS place, new_place IS NOT NULL AS wanted, new_place AS turn, %s FROM %s"
                .formatted(
                    Cells.each(cells.all(), ", ", i -> "n%1$d AS c%1$d".formatted(i)), changed));
    MovedRows moved = diff.changes().moved();
    return Optional.of(
        List.of(new RowPatch(moved, after.schema(), after.name(), cells, cells.all(), rows)));
  }

  /** Whether the old files are stored as they were published. If not, the rebuild mends them. */
  private boolean isWhole(Manifest oldHashes) throws IOException {
    Set<Key> keys = new HashSet<>(keysOf(before));
    before.files().values().forEach(deletes -> deletes.ifPresent(keys::add));
    Map<Key, String> found = hashes(keys, "Checking old files");
    keys.removeIf(key -> found.containsKey(key) && found.get(key).equals(oldHashes.hashOf(key)));
    if (!keys.isEmpty()) {
      String note =
          "The rebuilt table replaces files that are missing or damaged. Run verify to see which versions have them:";
      engine.repo().progress().note(note + Text.indentedList(keys.stream().sorted().toList()));
    }
    return keys.isEmpty();
  }

  private static List<Key> keysOf(TableState table) {
    return table.files().keySet().stream().map(LakeState.FileId::key).toList();
  }

  private static Stream<FileRow> rowsOf(TableState table) {
    return table.files().keySet().stream().map(table.lake()::row);
  }

  /** Whether going back to the old files would bring back values that the job has erased. */
  private boolean holdsDroppedValues() throws IOException, SQLException {
    Set<Key> holders = DroppedColumns.filesHolding(engine, before.lake(), before.uuid());
    return keysOf(before).stream().anyMatch(holders::contains);
  }

  /** Leaves out the files that are missing. */
  private Map<Key, String> hashes(Collection<Key> keys, String step) throws IOException {
    Storage repo = engine.repo();
    Map<Key, String> hashes = new ConcurrentHashMap<>();
    Parallel.forEach(
        keys,
        repo.store().concurrency(),
        repo.progress(),
        step,
        key -> repo.digest(key).ifPresent(digest -> hashes.put(key, digest.sha256())));
    return hashes;
  }

  /**
   * DuckDB usually writes the same rows as the same bytes, and hashing those is much quicker than
   * comparing rows.
   */
  private boolean hasSameBytes(Manifest oldHashes) throws IOException {
    // A file that a user added is read by column name, and can take values from its path.
    boolean readAlike =
        before.shape().columns().equals(after.shape().columns())
            && Stream.concat(rowsOf(before), rowsOf(after))
                .allMatch(row -> row.deleteId().isEmpty() && row.mappingId().isEmpty());
    if (!readAlike || !sizesOf(before).equals(sizesOf(after))) {
      return false;
    }
    Stream<String> olds = keysOf(before).stream().map(key -> String.valueOf(oldHashes.hashOf(key)));
    Stream<String> news = hashes(keysOf(after), "Hashing new files").values().stream();
    return olds.sorted().toList().equals(news.sorted().toList());
  }

  private static List<Long> sizesOf(TableState table) {
    return rowsOf(table).map(FileRow::bytes).sorted().toList();
  }

  /**
   * How many rows a patch may change. A table that kept any file was edited, and so is a patch
   * already.
   */
  private long allowance() {
    Set<LakeState.FileId> gone = before.files().keySet();
    gone.removeAll(after.lake().state().files().keySet());
    // A statement cannot tell apart the copies of a file that was added twice.
    boolean hasCopies = gone.stream().anyMatch(file -> file.copy() > 0);
    long oldFiles = before.size().files();
    if (hasCopies || gone.size() < oldFiles || oldFiles > 2 * after.size().files() + SPARE_FILES) {
      return 0;
    }
    long dead = rowsOf(before).mapToLong(FileRow::rows).sum() - before.size().rows();
    return Math.max(0, after.size().rows() / PATCHED_SHARE - dead);
  }
}
