package dev.fdl.internal.merge;

import static java.util.Objects.requireNonNull;

import dev.fdl.Conflict;
import dev.fdl.Conflict.Reason;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.state.Declared;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.LakeState.FileId;
import dev.fdl.internal.ducklake.state.LakeState.Setting;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.internal.ducklake.state.Types;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.store.Key;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Merges one table that both sides have. It combines whole files where that is sure to be right,
 * and has the row engine do the rest.
 */
final class TableMerge {
  /**
   * What the tables of one merge share. {@code sides} are aligned, and {@code merged} is being
   * filled.
   */
  record Context(
      RowEngine engine,
      MergeRules rules,
      Settlement settlement,
      Sides sides,
      LakeState merged,
      Set<String> restored) {}

  private final Context context;
  private final TableMatch table;
  private final String uuid;
  private final String name;
  private final Shape base;
  private final SideChanges ours;
  private final SideChanges theirs;
  private final IdMap knownRows;
  private final IdMap allRows;
  private final FileSharing sharing;
  private boolean filesCombine;
  private Optional<TableRows> rows = Optional.empty();

  /**
   * Reads no rows yet.
   *
   * @param knownRows our ids for their rows that the base had
   * @param allRows the result's ids for all of their rows
   */
  TableMerge(Context context, TableMatch table, IdMap knownRows, IdMap allRows) {
    this.context = context;
    this.table = table;
    this.uuid = table.uuid();
    Sides sides = context.sides();
    LakeState was = sides.base().state();
    this.name = was.nameOf(uuid).or(() -> sides.ours().state().nameOf(uuid)).orElseThrow();
    this.base =
        was.shapes()
            .getOrDefault(
                uuid, new Shape(List.of(), table.highestColumnId(), List.of(), List.of()));
    Map<FileId, Optional<Key>> files = was.filesOf(uuid);
    this.ours = new SideChanges(sides.ours(), table.ours(), uuid, files);
    this.theirs = new SideChanges(sides.theirs(), table.theirs(), uuid, files);
    this.knownRows = knownRows;
    this.allRows = allRows;
    this.sharing =
        new FileSharing(
            context.engine().repo().store(),
            theirs,
            theirs.added.stream().filter(file -> !ours.files.containsKey(file)).toList(),
            knownRows,
            allRows);
  }

  /** Merges the shape, and finds out from the catalogs whether rows have to be read. */
  void plan() throws IOException, SQLException {
    if (table.base().uuid().isEmpty() && hasOwnColumn(ours, theirs) && hasOwnColumn(theirs, ours)) {
      // With no base, a renamed column looks like two new ones.
      conflictOverTable(
          Reason.SHAPE, "both sides restored it, and each has a column that the other lacks");
      return;
    }
    Optional<Shape> shape =
        new ShapeMerge(
                base,
                ours.shape,
                theirs.shape,
                detail -> context.settlement().oursWins(new Conflict(name, Reason.SHAPE, detail)))
            .run();
    if (shape.isEmpty()) {
      conflictOverTable(
          Reason.SHAPE,
          "the sides' changes to its columns, partitioning and sort order do not fit together");
      return;
    }
    context.merged().shapes().put(uuid, shape.get());
    if (!fits(ours, true) || !fits(theirs, false)) {
      return;
    }
    List<Shape.Field> key = key();
    if (key.isEmpty() && whyOnlyAKeyWillDo().isPresent()) {
      conflictOverTable(Reason.SAME_FILE, whyOnlyAKeyWillDo().get() + TableRows.SUGGEST_KEY);
      return;
    }
    boolean clash =
        ours.touched.stream()
            .anyMatch(
                file ->
                    theirs.touched.contains(file)
                        && !(ours.files.containsKey(file)
                            && Objects.equals(ours.files.get(file), theirs.files.get(file))));
    filesCombine =
        table.isRebuilt()
            ? !guest().any()
            : !clash && !addedOneFileDifferently() && sharing.takesAll();
    if (!filesCombine
        && !table.isRebuilt()
        && !context.rules().isRebase()
        && context.sides().base().state().only(uuid).equals(ours.state.state().only(uuid))) {
      context.settlement().takeWhole(uuid, false);
    } else if (!filesCombine
        || (!key.isEmpty() && !ours.added.isEmpty() && !theirs.added.isEmpty())
        || hasColumnsAtStake()) {
      planRows(key);
    }
  }

  private static boolean hasOwnColumn(SideChanges side, SideChanges other) {
    return !side.shape.columns().stream().allMatch(other::has);
  }

  private SideChanges host() {
    return table.theirsIsHost() ? theirs : ours;
  }

  private SideChanges guest() {
    return table.theirsIsHost() ? ours : theirs;
  }

  private Shape shape() {
    return context.merged().shape(uuid);
  }

  private void conflictOverTable(Reason reason, String detail) {
    context.settlement().conflictOverTable(table, name, reason, detail);
  }

  /** Where the side that wrote the files wins, only the rule that they break has to go. */
  private boolean fits(SideChanges side, boolean isOurs) throws SQLException {
    Optional<ShapeCheck.Misfit> found = new ShapeCheck(table, side, shape()).firstMisfit();
    if (found.isEmpty()) {
      return true;
    }
    ShapeCheck.Misfit misfit = found.get();
    if (misfit.relaxed().isEmpty()
        || (!misfit.alwaysRelaxes() && context.settlement().oursWins(name) != isOurs)) {
      conflictOverTable(misfit.reason(), misfit.detail());
      return false;
    }
    context.settlement().oursWins(new Conflict(name, misfit.reason(), misfit.detail()));
    context.merged().shapes().put(uuid, misfit.relaxed().get());
    return fits(side, isOurs);
  }

  /** The declared key, if all three states have its columns. */
  private List<Shape.Field> key() {
    List<Shape.Field> was =
        table.base().uuid().isEmpty() ? List.of() : keyIn(context.sides().base().state());
    List<Shape.Field> key =
        ThreeWay.pick(
            was,
            keyIn(ours.state.state()),
            keyIn(theirs.state.state()),
            () -> context.settlement().oursWins(name));
    return key.stream()
            .allMatch(
                field -> ours.has(field) && theirs.has(field) && base.field(field.id()).isPresent())
        ? key
        : List.of();
  }

  private List<Shape.Field> keyIn(LakeState state) {
    List<String> names = Declared.keyOf(state, uuid);
    List<Shape.Field> key =
        names.stream()
            .flatMap(
                column ->
                    state
                        .shape(uuid)
                        .child(Shape.TOP, column)
                        .flatMap(field -> shape().field(field.id()))
                        .stream())
            .toList();
    return key.size() == names.size() ? key : List.of();
  }

  /** Row ids do not pair two rows that the base lacks. */
  private Optional<String> whyOnlyAKeyWillDo() {
    if (mayDoubleRows()) {
      return Optional.of("a revert restored rows that the other side may hold in another file");
    }
    return addedOneFileDifferently()
        ? Optional.of("both sides added one file, and deleted different rows from it")
        : Optional.empty();
  }

  private boolean addedOneFileDifferently() {
    return ours.added.stream()
        .anyMatch(
            file ->
                theirs.files.containsKey(file)
                    && !Objects.equals(ours.files.get(file), theirs.files.get(file)));
  }

  /**
   * The base has no record of a file that a revert brought in. If the other side had it too, and
   * has since moved its rows to another file, both files would look new.
   */
  private boolean mayDoubleRows() {
    return (context.restored().contains(uuid)
            || context.restored().contains(RestoredFiles.ANY_TABLE))
        && !ours.files.keySet().containsAll(theirs.added)
        && !theirs.files.keySet().containsAll(ours.added);
  }

  /**
   * The base's columns that one side dropped, where either's updates may have lost or changed their
   * values.
   */
  private List<Shape.Field> droppedColumnsAtStake() {
    return base.columns().stream()
        .filter(field -> ours.has(field) != theirs.has(field))
        .filter(
            field ->
                (ours.has(field) == shape().field(field.id()).isEmpty() ? ours : theirs)
                    .mayHaveUpdated())
        .toList();
  }

  /** Whether a column goes or comes back while the other side may have updated rows. */
  private boolean hasColumnsAtStake() {
    return !droppedColumnsAtStake().isEmpty()
        || shape().columns().stream()
            .filter(table::wasDroppedInBase)
            .anyMatch(
                field ->
                    Stream.of(ours, theirs)
                        .anyMatch(side -> !side.has(field) && side.mayHaveUpdated()));
  }

  private void planRows(List<Shape.Field> key) {
    List<Shape.Field> dropped = droppedColumnsAtStake();
    List<Shape.Field> columns = new ArrayList<>(shape().columns());
    for (Shape.Field field : dropped) {
      SideChanges keeper = ours.has(field) ? ours : theirs;
      if (field.parent() != Shape.TOP
          && ours.shape.field(field.parent()).isPresent()
          && theirs.shape.field(field.parent()).isPresent()) {
        conflictOverTable(
            Reason.SHAPE,
            "one side dropped the field " + base.path(field) + ", and the other changed rows");
        return;
      } else if (field.parent() == Shape.TOP && shape().field(field.id()).isEmpty()) {
        columns.addAll(keeper.shape.tree(keeper.shape.field(field.id()).orElseThrow()));
      }
    }
    Shape compared = shape().withColumns(columns);
    Optional<Shape.Field> retyped =
        Stream.of(base, ours.shape, theirs.shape)
            .flatMap(own -> own.columns().stream())
            .filter(
                field ->
                    compared
                        .field(field.id())
                        .filter(now -> !Types.holds(field.type(), now.type()))
                        .isPresent())
            .findFirst();
    if (retyped.isPresent()) {
      conflictOverTable(
          Reason.SHAPE,
          "one side retyped column " + retyped.get().name() + ", and the other changed rows");
    } else if (shape().columns().stream()
            .anyMatch(
                field -> table.wasDroppedInBase(field) && ours.has(field) && theirs.has(field))
        && !ours.files.equals(theirs.files)) {
      // The base has no values for it, by which to tell who changed a cell.
      conflictOverTable(Reason.SHAPE, "both sides restored a column, and their rows differ");
    } else if (table.isRebuilt() && key.isEmpty()) {
      conflictOverTable(
          Reason.DROPPED,
          "one side rebuilt it without its key's columns, and the other changed it");
    } else if (Stream.of(context.sides().base().state().filesOf(uuid), ours.files, theirs.files)
        .flatMap(files -> files.keySet().stream())
        .anyMatch(file -> file.copy() > 0)) {
      conflictOverTable(
          Reason.SAME_FILE, "one file was added to it twice, so its rows cannot be told apart");
    } else {
      rows = Optional.of(new TableRows(context, table, name, host(), guest(), compared, key));
    }
  }

  /** Reads the rows that the plan needs, and gives the merged state its files. */
  void mergeRows() throws IOException, SQLException {
    if (rows.isEmpty()) {
      if (table.isRebuilt()) {
        setFiles(host().files);
      }
      return;
    }
    if (context.rules().isRebase() && !setAsideLostFiles()) {
      conflictOverTable(
          Reason.NO_BASE,
          "the files in which this work changed rows are no longer in the repository");
      return;
    }
    TableRows merge = rows.get();
    Optional<String> needsKey =
        table.isRebuilt() ? Optional.of("one side rebuilt it") : whyOnlyAKeyWillDo();
    List<String> badKeys = merge.read(needsKey.isPresent());
    if (!badKeys.isEmpty()) {
      conflictOverTable(
          table.isRebuilt() ? Reason.DROPPED : Reason.SAME_FILE,
          needsKey.orElseThrow()
              + ", and its key is null or repeated: "
              + Text.oneLine(String.join("; ", badKeys)));
      return;
    }
    boolean filesSuffice = filesCombine && !merge.needsPatch();
    if (filesSuffice && !table.isRebuilt()) {
      return;
    }
    Map<FileId, Optional<Key>> files = new LinkedHashMap<>(host().files);
    for (FileId file : merge.planPatch(table.isRebuilt() ? List.of() : sharing.plainFiles())) {
      files.put(file.in(uuid), requireNonNull(theirs.files.get(file.in(uuid))));
    }
    setFiles(files);
  }

  /**
   * Nothing keeps a working catalog's base from a prune or a repair. The rows of a lost file need
   * not be read if the work left them alone. Returns whether it did.
   */
  private boolean setAsideLostFiles() throws IOException {
    LakeState was = context.sides().base().state();
    Set<FileId> lost = MissingFiles.among(context.engine(), was.filesOf(uuid), ours.files);
    if (!lost.isEmpty() && (hasColumnsAtStake() || !Collections.disjoint(lost, theirs.touched))) {
      return false;
    }
    was.files().keySet().removeAll(lost);
    theirs.state.state().files().keySet().removeAll(lost);
    return true;
  }

  private void setFiles(Map<FileId, Optional<Key>> files) {
    context.merged().files().keySet().removeIf(file -> file.table().equals(uuid));
    context.merged().files().putAll(files);
  }

  /**
   * A comment on a column that the result lacks goes with it, if the side that dropped the column
   * wins.
   */
  void dropOrphanedComments() {
    for (Setting setting : context.merged().only(uuid).settings().keySet()) {
      if (setting.column() != 0 && shape().field(setting.column()).isEmpty()) {
        context.merged().settings().remove(setting);
        boolean oursCommented = ours.shape.field(setting.column()).isPresent();
        if (base.field(setting.column()).isPresent()) {
          Conflict conflict =
              new Conflict(
                  name, Reason.DROPPED, "one side dropped a column that the other commented on");
          if (context.settlement().oursWins(conflict) == oursCommented) {
            conflictOverTable(conflict.reason(), conflict.detail());
          }
        }
      }
    }
  }

  TableMatch table() {
    return table;
  }

  Optional<TableRows> rows() {
    return rows;
  }

  /**
   * The result's ids for their rows. Its new rows have any only if some of their files came along.
   */
  IdMap rowIds() {
    return theirs.added.stream()
            .anyMatch(
                file -> !ours.files.containsKey(file) && context.merged().files().containsKey(file))
        ? allRows
        : knownRows;
  }
}
