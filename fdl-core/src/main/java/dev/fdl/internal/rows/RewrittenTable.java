package dev.fdl.internal.rows;

import static java.util.Objects.requireNonNull;

import dev.fdl.Size;
import dev.fdl.common.text.Text;
import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.Declared;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.internal.ducklake.state.TablePair;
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
 * A table whose files changed while its columns, partitioning and sort order did not. Its old files
 * may serve as well.
 */
public final class RewrittenTable {
  /** Dead rows may grow to one part in this many before the new files are better. */
  private static final int PATCHED_SHARE = 5;

  /** Each patch adds files, and each file slows a scan. */
  private static final int SPARE_FILES = 100;

  private final RowEngine engine;
  private final TablePair pair;

  private final IdMap newIds;

  /** How the old table comes to hold the new rows. It needs no patch if they are the same. */
  public record Reuse(Optional<RowPatch> patch) {}

  private RewrittenTable(RowEngine engine, TablePair pair, IdMap newIds) {
    this.engine = engine;
    this.pair = pair;

    this.newIds = newIds;
  }

  /** Empty if the pair is not such a table. */
  public static Optional<RewrittenTable> of(RowEngine engine, TablePair pair) {
    Shape before = pair.oldShape();
    Shape after = pair.newShape();
    boolean rewritten =
        pair.isReplaced()
            ? outline(before).equals(outline(after))
            : before.equals(after)
                && !pair.from()
                    .state()
                    .filesOf(pair.before())
                    .equals(pair.to().state().filesOf(pair.after()));
    if (!rewritten) {
      return Optional.empty();
    }
    List<Shape.Field> olds = fields(before);
    List<Shape.Field> news = fields(after);
    List<IdMap.Range> ids = new ArrayList<>();
    for (int i = 0; i < olds.size(); i++) {
      ids.addAll(IdMap.of(olds.get(i).id(), news.get(i).id()).ranges());
    }
    return Optional.of(new RewrittenTable(engine, pair, new IdMap(ids)));
  }

  private static List<Shape.Field> fields(Shape shape) {
    return shape.children(Shape.TOP).stream()
        .flatMap(column -> shape.tree(column).stream())
        .toList();
  }

  /** All that a shape says, with each column's turn in place of its id. */
  private static List<Object> outline(Shape shape) {
    List<Shape.Field> fields = fields(shape);
    List<Long> ids = fields.stream().map(Shape.Field::id).toList();
    return List.of(
        fields.stream()
            .map(
                field ->
                    List.of(
                        ids.indexOf(field.parent()),
                        field.name(),
                        field.type(),
                        field.nullable(),
                        // DuckLake writes NULL for no default. Only this tells it from the text.
                        field.initialDefault(),
                        field
                            .newRowDefault()
                            .value()
                            .filter(value -> !value.equals("NULL"))
                            .map(unused -> field.newRowDefault())))
            .toList(),
        shape.partition().stream()
            .map(key -> List.of(ids.indexOf(key.field()), key.transform()))
            .toList(),
        shape.sort());
  }

  /** The old table's id for each column of the new one. */
  public IdMap oldIds() {
    return newIds.inverse();
  }

  /**
   * Empty if the new files must stay.
   *
   * @param oldHashes has those of the old files
   */
  public Optional<Reuse> reuse(Optional<Manifest> oldHashes) throws IOException, SQLException {
    long before = pair.from().size(pair.before()).rows();
    long after = pair.to().size(pair.after()).rows();
    List<Integer> key = key();
    long allowance = key.isEmpty() ? 0 : allowance();
    if (Math.abs(after - before) > allowance
        || (oldHashes.isPresent() && !isWhole(oldHashes.get()))
        || holdsDroppedValues()) {
      return Optional.empty();
    }
    Optional<Reuse> same = Optional.of(new Reuse(Optional.empty()));
    if (before + after == 0 || (oldHashes.isPresent() && hasSameBytes(oldHashes.get()))) {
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
    LakeState.Name name = requireNonNull(pair.to().state().tables().get(pair.after()));
    Cells cells = diff.cells();
    return Optional.of(
        new Reuse(
            Optional.of(
                RowPatch.of(
                    engine,
                    diff.changes().moved(),
                    pair.to().state().schemaOf(name),
                    name.name(),
                    cells,
                    cells.all(),
                    "SELECT old_place AS place, new_place IS NOT NULL AS wanted, new_place AS turn, %s FROM %s"
                        .formatted(
                            Cells.each(cells.all(), ", ", i -> "n%1$d AS c%1$d".formatted(i)),
                            changed)))));
  }

  /** Whether the old files are stored as they were published. If not, the rebuild mends them. */
  private boolean isWhole(Manifest oldHashes) throws IOException {
    Set<Key> keys = new HashSet<>();
    pair.from()
        .state()
        .filesOf(pair.before())
        .forEach(
            (file, deletes) -> {
              keys.add(file.key());
              deletes.ifPresent(keys::add);
            });
    Map<Key, String> found = hashes(keys, "Checking old files");
    List<Key> damaged =
        keys.stream()
            .filter(key -> !found.containsKey(key) || !found.get(key).equals(oldHashes.hashOf(key)))
            .sorted()
            .toList();
    if (!damaged.isEmpty()) {
      engine
          .repo()
          .progress()
          .note(
              "The rebuilt table replaces files that are missing or damaged. Run verify to see which versions have them:"
                  + Text.indentedList(damaged));
    }
    return damaged.isEmpty();
  }

  /** Whether going back to the old files would bring back values that the job has erased. */
  private boolean holdsDroppedValues() throws IOException, SQLException {
    Set<Key> holders = DroppedColumns.filesHolding(engine, pair.from(), pair.before());
    return pair.from().state().filesOf(pair.before()).keySet().stream()
        .anyMatch(file -> holders.contains(file.key()));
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
  private boolean hasSameBytes(Manifest oldHashes) throws IOException, SQLException {
    Map<LakeState.FileId, Optional<Key>> olds = pair.from().state().filesOf(pair.before());
    Map<LakeState.FileId, Optional<Key>> news = pair.to().state().filesOf(pair.after());
    boolean readAlike =
        pair.oldShape().columns().equals(pair.newShape().columns())
            && Stream.concat(olds.values().stream(), news.values().stream())
                .allMatch(Optional::isEmpty)
            && !pair.from().hasAddedFiles(pair.before())
            && !pair.to().hasAddedFiles(pair.after());
    if (!readAlike || !sizes(pair.from(), olds.keySet()).equals(sizes(pair.to(), news.keySet()))) {
      return false;
    }
    Collection<String> hashes =
        hashes(news.keySet().stream().map(LakeState.FileId::key).toList(), "Hashing new files")
            .values();
    return hashes.size() == olds.size()
        && hashes.stream()
            .sorted()
            .toList()
            .equals(
                olds.keySet().stream()
                    .map(file -> String.valueOf(oldHashes.hashOf(file.key())))
                    .sorted()
                    .toList());
  }

  private static List<Long> sizes(CatalogState state, Set<LakeState.FileId> files) {
    return files.stream().map(file -> state.row(file).bytes()).sorted().toList();
  }

  /** None if the table may not be patched. */
  private List<Integer> key() {
    LakeState lake = pair.to().state();
    return Declared.of(lake).storesFiles(lake, pair.after())
        ? List.of()
        : new Cells(pair.newShape()).named(Declared.keyOf(lake, pair.after()));
  }

  /**
   * How many rows a patch may change. A table that kept any file was edited, and so is a patch
   * already.
   */
  private long allowance() {
    Size before = pair.from().size(pair.before());
    Size after = pair.to().size(pair.after());
    List<LakeState.FileId> gone =
        pair.from().state().filesOf(pair.before()).keySet().stream()
            .filter(file -> !pair.to().state().files().containsKey(file))
            .toList();
    // A statement cannot tell apart the copies of a file that was added twice.
    boolean hasCopies = gone.stream().anyMatch(file -> file.copy() > 0);
    if (hasCopies
        || gone.size() < before.files()
        || before.files() > 2 * after.files() + SPARE_FILES) {
      return 0;
    }
    long dead = gone.stream().mapToLong(file -> pair.from().row(file).rows()).sum() - before.rows();
    return Math.max(0, after.rows() / PATCHED_SHARE - dead);
  }
}
