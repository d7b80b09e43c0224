package dev.fdl.internal.merge;

import static java.util.Objects.requireNonNull;

import dev.fdl.Conflict.Reason;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.LakeState.FileId;
import dev.fdl.internal.ducklake.state.LakeState.Setting;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.internal.ducklake.state.TableState;
import dev.fdl.internal.ducklake.state.Types;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.internal.rows.RowMerge;
import dev.fdl.internal.rows.RowPatch;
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
 * and has {@link TableRows} do the rest.
 */
final class TableMerge {
  /**
   * What the tables of one merge share.
   *
   * @param restored from {@link RestoredFiles#onBothSides}
   * @param patches collects what must be done to the rows of the combined catalog
   * @param conflictQueries collects a query for each table whose rows conflict
   */
  record Context(
      RowEngine engine,
      MergeRules rules,
      Settlement settlement,
      Set<String> restored,
      List<RowPatch> patches,
      List<String> conflictQueries) {}

  final TableSides table;
  private final Context context;
  private final TableSides.Side ours;
  private final TableSides.Side theirs;
  private final FileSharing sharing;

  /** Whether the result can have the files that {@link ThreeWay} gave it. */
  private boolean filesCombine;

  private Optional<TableRows> rows = Optional.empty();

  TableMerge(Context context, TableSides table, FileSharing sharing) {
    this.context = context;
    this.table = table;
    this.ours = table.ours;
    this.theirs = table.theirs;
    this.sharing = sharing;
  }

  /** Merges the shape, and finds out from the catalogs whether rows have to be read. */
  void plan() throws IOException, SQLException {
    if (!mergeShape()) {
      return;
    }
    List<Shape.Field> key = key();
    if (key.isEmpty() && whyOnlyAKeyWillDo().isPresent()) {
      table.conflictOverTable(Reason.SAME_FILE, whyOnlyAKeyWillDo().get() + TableRows.SUGGEST_KEY);
      return;
    }
    boolean isRebuilt = table.match.isRebuilt();
    filesCombine =
        isRebuilt
            ? !table.other(table.kept()).changedFiles()
            : !touchedOneFile() && !addedOneFileDifferently() && sharing.takesAll();
    if (!filesCombine && !isRebuilt && !context.rules().isRebase() && weLeftItAlone()) {
      // Taking their table whole reads no rows, and copies none.
      context.settlement().takeWhole(table.uuid, false);
    } else if (!filesCombine
        || (!key.isEmpty() && !ours.added.isEmpty() && !theirs.added.isEmpty())
        || hasColumnsAtStake()) {
      planRows(key);
    }
  }

  /** Returns false if the winner must give the whole table. */
  private boolean mergeShape() throws SQLException {
    if (!table.isInBase() && hasOwnColumn(ours) && hasOwnColumn(theirs)) {
      // With no base, a renamed column looks like two new ones.
      table.conflictOverTable(
          Reason.SHAPE, "both sides restored it, and each has a column that the other lacks");
      return false;
    }
    Optional<Shape> shape =
        new ShapeMerge(
                table.baseShape,
                ours.shape,
                theirs.shape,
                detail -> table.conflict(Reason.SHAPE, detail))
            .run();
    if (shape.isEmpty()) {
      table.conflictOverTable(
          Reason.SHAPE,
          "the sides' changes to its columns, partitioning and sort order do not fit together");
      return false;
    }
    table.setShape(shape.get());
    return new ShapeCheck(table, ours).passes() && new ShapeCheck(table, theirs).passes();
  }

  private boolean hasOwnColumn(TableSides.Side side) {
    return !side.shape.columns().stream().allMatch(table.other(side)::has);
  }

  private boolean weLeftItAlone() {
    return table
        .base
        .lake()
        .state()
        .only(table.uuid)
        .equals(ours.table.lake().state().only(table.uuid));
  }

  /** The merged key, if all three states have its columns. */
  private List<Shape.Field> key() {
    List<Shape.Field> was = table.isInBase() ? keyOf(table.base) : List.of();
    List<Shape.Field> key =
        ThreeWay.pick(was, keyOf(ours.table), keyOf(theirs.table), () -> table.winner() == ours);
    return key.stream()
            .allMatch(
                field -> ours.has(field) && theirs.has(field) && table.baseShape.has(field.id()))
        ? key
        : List.of();
  }

  /** One state's key as columns of the result; none if the result lacks any of them. */
  private List<Shape.Field> keyOf(TableState state) {
    List<Shape.Field> key =
        state.shape().named(state.key()).stream()
            .flatMap(field -> table.shape().field(field.id()).stream())
            .toList();
    return key.size() == state.key().size() ? key : List.of();
  }

  /** Both sides may have the same row though the base lacks it, and row ids cannot show that. */
  private Optional<String> whyOnlyAKeyWillDo() {
    if (mayDoubleRows()) {
      return Optional.of("a revert restored rows that the other side may hold in another file");
    }
    return addedOneFileDifferently()
        ? Optional.of("both sides added one file, and deleted different rows from it")
        : Optional.empty();
  }

  /**
   * Whether both sides touched one of the base's files, other than by giving it the same delete
   * file.
   */
  private boolean touchedOneFile() {
    return ours.touched.stream()
        .anyMatch(file -> theirs.touched.contains(file) && !haveAlike(file));
  }

  private boolean addedOneFileDifferently() {
    return ours.added.stream().anyMatch(file -> theirs.files.containsKey(file) && !haveAlike(file));
  }

  private boolean haveAlike(FileId file) {
    return ours.files.containsKey(file)
        && Objects.equals(ours.files.get(file), theirs.files.get(file));
  }

  /**
   * The base has no record of a file that a revert brought in. If the other side had it too, and
   * has since moved its rows to another file, both files would look new.
   */
  private boolean mayDoubleRows() {
    return (context.restored().contains(table.uuid)
            || context.restored().contains(RestoredFiles.ANY_TABLE))
        && !ours.files.keySet().containsAll(theirs.added)
        && !theirs.files.keySet().containsAll(ours.added);
  }

  /**
   * The base's columns that just one side dropped, where the side that the result does not follow
   * may have updated rows.
   */
  private List<Shape.Field> droppedColumnsAtStake() {
    return table.baseShape.columns().stream()
        .filter(field -> ours.has(field) != theirs.has(field))
        .filter(
            field ->
                (ours.has(field) == table.shape().has(field.id()) ? theirs : ours).mayHaveUpdated())
        .toList();
  }

  /** Whether a column goes or comes back while the other side may have updated rows. */
  private boolean hasColumnsAtStake() {
    return !droppedColumnsAtStake().isEmpty()
        || Stream.of(ours, theirs)
            .filter(TableSides.Side::mayHaveUpdated)
            .anyMatch(side -> !restoredColumns().allMatch(side::has));
  }

  private Stream<Shape.Field> restoredColumns() {
    return table.shape().columns().stream().filter(table.match::wasDroppedInBase);
  }

  /** Chooses the columns under which rows are compared, unless they cannot be. */
  private void planRows(List<Shape.Field> key) {
    List<Shape.Field> columns = new ArrayList<>(table.shape().columns());
    for (Shape.Field field : droppedColumnsAtStake()) {
      if (ours.shape.has(field.parent()) && theirs.shape.has(field.parent())) {
        table.conflictOverTable(
            Reason.SHAPE,
            "one side dropped the field "
                + table.baseShape.path(field)
                + ", and the other changed rows");
        return;
      } else if (field.parent() == Shape.TOP && !table.shape().has(field.id())) {
        Shape keeper = (ours.has(field) ? ours : theirs).shape;
        columns.addAll(keeper.tree(keeper.field(field.id()).orElseThrow()));
      }
    }
    Shape compared = table.shape().withColumns(columns);
    Optional<Shape.Field> retyped =
        Stream.of(table.baseShape, ours.shape, theirs.shape)
            .flatMap(own -> own.columns().stream())
            .filter(
                field ->
                    !Types.holds(field.type(), compared.field(field.id()).orElse(field).type()))
            .findFirst();
    if (retyped.isPresent()) {
      table.conflictOverTable(
          Reason.SHAPE,
          "one side retyped column " + retyped.get().name() + ", and the other changed rows");
    } else if (restoredColumns().anyMatch(field -> ours.has(field) && theirs.has(field))
        && !ours.files.equals(theirs.files)) {
      // The base has no values for that column, so nothing tells who changed a cell.
      table.conflictOverTable(Reason.SHAPE, "both sides restored a column, and their rows differ");
    } else if (table.match.isRebuilt() && key.isEmpty()) {
      table.conflictOverTable(
          Reason.DROPPED,
          "one side rebuilt it without its key's columns, and the other changed it");
    } else if (Stream.of(table.base.files(), ours.files, theirs.files)
        .flatMap(files -> files.keySet().stream())
        .anyMatch(file -> file.copy() > 0)) {
      table.conflictOverTable(
          Reason.SAME_FILE, "one file was added to it twice, so its rows cannot be told apart");
    } else {
      rows = Optional.of(new TableRows(context, table, compared, key));
    }
  }

  /** Reads the rows that the plan needs, and gives the merged state its files. */
  void mergeRows() throws IOException, SQLException {
    boolean isRebuilt = table.match.isRebuilt();
    if (isRebuilt) {
      table.merged.setFiles(table.uuid, table.kept().files);
    }
    if (rows.isEmpty()) {
      return;
    }
    if (context.rules().isRebase() && !setAsideLostFiles()) {
      table.conflictOverTable(
          Reason.NO_BASE,
          "the files in which this work changed rows are no longer in the repository");
      return;
    }
    Optional<RowMerge> merge =
        rows.get().merge(isRebuilt ? Optional.of("one side rebuilt it") : whyOnlyAKeyWillDo());
    if (merge.isEmpty()
        || (filesCombine && !isRebuilt && !merge.get().overlaps() && !keepsAColumnOfOneSide())) {
      return;
    }
    Map<FileId, Optional<Key>> files = new LinkedHashMap<>(table.kept().files);
    for (FileId file : merge.get().takeWholeFiles(isRebuilt ? List.of() : sharing.plainFiles())) {
      files.put(file.in(table.uuid), requireNonNull(theirs.files.get(file.in(table.uuid))));
    }
    table.merged.setFiles(table.uuid, files);
    LakeState.Name name = requireNonNull(table.merged.tables().get(table.uuid));
    context.patches().add(merge.get().patch(table.merged.schemaOf(name), name.name()));
  }

  /**
   * Whether the result has an old column that one side lacks. That side's updates were written
   * without its values, so the files cannot just be combined.
   */
  private boolean keepsAColumnOfOneSide() {
    return table.shape().columns().stream()
        .filter(field -> ours.has(field) != theirs.has(field))
        .anyMatch(
            field ->
                !table.isInBase()
                    || table.baseShape.has(field.id())
                    || table.match.wasDroppedInBase(field));
  }

  /**
   * A prune or a repair may have removed files of a working catalog's base. Their rows need not be
   * read if the rebased work left them alone. Returns whether it did.
   */
  private boolean setAsideLostFiles() throws IOException {
    Set<FileId> lost = MissingFiles.among(context.engine(), table.base.files(), ours.files);
    if (!lost.isEmpty() && (hasColumnsAtStake() || !Collections.disjoint(lost, theirs.touched))) {
      return false;
    }
    table.base.lake().state().files().keySet().removeAll(lost);
    theirs.table.lake().state().files().keySet().removeAll(lost);
    return true;
  }

  /**
   * A comment on a column that the result lacks goes with it, if the side that dropped the column
   * wins.
   */
  void dropOrphanedComments() {
    String detail = "one side dropped a column that the other commented on";
    for (Setting setting : table.merged.only(table.uuid).settings().keySet()) {
      long column = setting.column();
      if (column != 0 && !table.shape().has(column)) {
        table.merged.settings().remove(setting);
        if (table.baseShape.has(column)
            && table.conflict(Reason.DROPPED, detail) == ours.shape.has(column)) {
          table.conflictOverTable(Reason.DROPPED, detail);
        }
      }
    }
  }

  /** The result's ids for their rows, once the rows are merged. */
  IdMap rowIds() {
    return sharing.rowIds(table.merged);
  }
}
