package dev.fdl.internal.sheets;

import dev.fdl.CommitOptions;
import dev.fdl.Conflict;
import dev.fdl.FdlException;
import dev.fdl.ImportOptions;
import dev.fdl.ImportResult;
import dev.fdl.Revision;
import dev.fdl.RowCounts;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.sql.Db;
import dev.fdl.common.text.Text;
import dev.fdl.internal.checks.Checks;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.TableNames;
import dev.fdl.internal.ducklake.state.TablePair;
import dev.fdl.internal.ducklake.state.TableState;
import dev.fdl.internal.format.CommitNote;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.Resolver;
import dev.fdl.internal.publish.CommitLoop;
import dev.fdl.internal.publish.NewVersion;
import dev.fdl.internal.publish.Stage;
import dev.fdl.internal.rows.Cells;
import dev.fdl.internal.rows.EditMerge;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.internal.rows.RowPatch;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Refs;
import dev.fdl.internal.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Publishes what a file changed since its base, as a three-way merge by key. */
public final class Import {
  private final Storage repo;
  private final ImportOptions options;
  private final RefName branch;

  /** Empty if the base is stated, since that overrules it. */
  private final Optional<Origin> origin;

  private final Optional<VersionRecord> base;

  private Import(Storage repo, ImportOptions options) throws IOException, SQLException {
    this.repo = repo;
    this.options = options;
    this.branch =
        options.branch().isPresent() ? RefName.branch(options.branch().get()) : repo.refs().head();
    this.origin =
        (Format.of(options.file()) == Format.XLSX
                ? WorkbookFile.inspect(options.file())
                : Optional.<Origin>empty())
            .filter(unused -> options.base().isEmpty());
    if (options.base().isPresent()) {
      Revision line =
          repo.refs().read(branch).isPresent() ? Revision.of(branch.key().path()) : Revision.head();
      this.base =
          Optional.of(new Resolver(repo.versions()).version(options.base().get().along(line)));
    } else {
      this.base =
          origin.isEmpty()
              ? Optional.empty()
              : repo.versions().find(new VersionId(origin.get().version()));
    }
  }

  public static ImportResult run(Storage repo, ImportOptions options)
      throws IOException, SQLException {
    CommitOptions.of(options.message()).withAuthor(options.author()).requireValid();
    if (!Files.isRegularFile(options.file())) {
      throw new FdlException("There is no file " + options.file(), "Check the path.");
    }
    Import work = new Import(repo, options);
    Optional<ImportResult> merged =
        CommitLoop.run(
            repo,
            stage -> {
              Optional<ImportResult> result = work.stage(stage);
              return () -> result;
            });
    return merged.isPresent() ? merged.get() : NewTable.create(repo, work.branch, options);
  }

  /** Empty if the table is new. */
  private Optional<ImportResult> stage(Stage stage) throws IOException, SQLException {
    Optional<VersionId> head = repo.refs().read(branch).map(Refs.Tip::id);
    Optional<VersionRecord> start =
        head.isPresent()
            ? Optional.of(stage.versions().get(head.get()))
            : base.isPresent()
                ? base
                : new Resolver(stage.versions()).resolve(Revision.head()).version();
    if (start.isEmpty()) {
      return Optional.empty();
    }
    VersionRecord tip = start.get();
    VersionRecord from = base.orElse(tip);
    repo.requireWritable(List.of(tip));
    List<CatalogState> states =
        from.id().equals(tip.id()) ? stage.open().states(tip) : stage.open().states(from, tip);
    CatalogState now = states.get(states.size() - 1);
    Optional<TablePair> found = pair(states.get(0), now);
    if (found.isEmpty()) {
      return Optional.empty();
    } else if (options.branch().isEmpty()
        && !new Ancestry(stage.versions()).reaches(tip.id(), from.id())) {
      throw new FdlException(
          "The file's base, %s, is not in the history of %s"
              .formatted(stage.versions().label(from), branch),
          "Say with --branch where its changes go.");
    }
    TableState table = found.get().after();
    EarlierImports earlier = new EarlierImports(stage, from, tip, options.file());
    Optional<RowPatch> patch = merge(stage.rows(), found.get(), Checks.passedBy(from), earlier);
    RowCounts counts =
        patch.isEmpty()
            ? new RowCounts(table.qualifiedName(), 0, 0, 0)
            : stage
                .rows()
                .db()
                .list(
                    "SELECT count(*) - count(place), count(*) FILTER (NOT wanted), count(place) FILTER (wanted) FROM "
                        + patch.get().rows(),
                    row ->
                        new RowCounts(
                            table.qualifiedName(), row.getLong(1), row.getLong(2), row.getLong(3)))
                .get(0);
    Optional<Version> made = Optional.empty();
    if (counts.total() > 0) {
      NewVersion version =
          new NewVersion(stage.versions(), options.author(), options.message())
              .after(tip, now.catalog())
              .noting(CommitNote.of(CommitOptions.of(options.message()).withMeta(earlier.facts())));
      VersionRecord built =
          stage.add(
              version,
              RowPatch.apply(
                  stage.rows(), stage.copy(now.catalog()), List.of(patch.orElseThrow())));
      if (!options.dryRun()) {
        stage.publishOn(branch, head);
        made = Optional.of(built);
      }
    }
    return Optional.of(new ImportResult(made, counts, false));
  }

  /** The table in the base and on the branch, by its name in either. Empty if neither has it. */
  private Optional<TablePair> pair(CatalogState then, CatalogState now) {
    Map<String, TablePair> pairs = TablePair.ofRows(then, now);
    Optional<String> later = TableNames.find(now.state(), options.table());
    Optional<String> earlier = TableNames.find(then.state(), options.table());
    if (later.isEmpty() && earlier.isEmpty()) {
      return Optional.empty();
    }
    TablePair pair =
        later.isPresent()
            ? pairs.get(later.get())
            : pairs.values().stream()
                .filter(one -> one.before().uuid().equals(earlier.get()))
                .findFirst()
                .orElseThrow(
                    () ->
                        EditMerge.conflict(
                            new Conflict(
                                then.table(earlier.get()).qualifiedName(),
                                Conflict.Reason.DROPPED,
                                "the branch dropped it"),
                            "Import the file under another name, or into a new branch."));
    if (pair == null
        || (base.isPresent()
            && origin
                .filter(remembered -> !remembered.table().equals(pair.before().uuid()))
                .isPresent())) {
      throw new FdlException(
          "The file's base does not have the table %s, or the file was exported from another"
              .formatted(Text.quote(options.table())),
          "Check the table's name, or give the version that has its rows with --base.");
    }
    return Optional.of(pair);
  }

  /** Empty if the file changed nothing. */
  private Optional<RowPatch> merge(
      RowEngine engine, TablePair pair, List<String> passedByBase, EarlierImports earlier)
      throws IOException, SQLException {
    Db db = Session.of(engine);
    EditMerge merge = new EditMerge(engine, pair);
    Cells cells = merge.baseCells();
    List<Integer> key =
        options.key().isEmpty() ? merge.inBase(pair.after().key()) : cells.named(options.key());
    if (key.isEmpty()) {
      throw new FdlException(
          options.key().isEmpty()
              ? "The table %s has no declared key".formatted(Text.quote(options.table()))
              : "The table lacks a column of the key "
                  + Text.quote(String.join(", ", options.key())),
          "Say with --key by which of these columns to find its rows: "
              + Text.oneLine(String.join(", ", pair.before().shape().names())));
    }
    List<Column> columns = Column.of(db, merge.baseRows(), cells, key);
    Sheet sheet = Sheet.read(engine, columns, options);
    for (Column absent :
        columns.stream().filter(column -> !sheet.columns().contains(column)).toList()) {
      if (absent.isKey()) {
        throw new FdlException(
            "The file lacks the key column " + Text.quote(absent.name()),
            "Put that column back, under that name.");
      }
      repo.progress()
          .note(
              "The file lacks the column "
                  + Text.quote(absent.name())
                  + ", which keeps its values.");
    }
    if (!key.equals(cells.named(pair.before().key()))
        || !passedByBase.contains(Checks.KEY + pair.before().qualifiedName())) {
      requireKey(db, merge, key);
    }
    long rows = pair.before().size().rows();
    String edits = new Edits(engine, sheet, options).find(merge.baseRows(), rows, cells, key);
    List<Integer> given = sheet.columns().stream().map(Column::index).toList();
    earlier.requireKept(pair.before(), key, given, edits);
    if (!db.exists("FROM " + edits)) {
      return Optional.empty();
    } else if (base.isEmpty()) {
      throw new FdlException(
          "The file does not say which version it was exported from, so its edits cannot be told from what others changed since",
          "Give that version, as in --base v12. To compare the file with the table as it is now, use --base "
              + (repo.refs().read(branch).isPresent() ? branch.name() : "HEAD")
              + ".");
    }
    requireFewDeletes(db.number("SELECT count(*) - count(line) FROM " + edits), rows);
    return Optional.of(merge.merge(edits, given, key, options.winner()));
  }

  /** A key may be undeclared, or have been declared after the base. */
  private static void requireKey(Db db, EditMerge merge, List<Integer> key) throws SQLException {
    Optional<String> bad =
        db.text(
            "SELECT concat_ws(', ', %s) FROM %s GROUP BY %s, %s HAVING count(*) > 1 OR %s LIMIT 1"
                .formatted(
                    Cells.each(key, ", ", i -> "coalesce(c" + i + "::VARCHAR, 'NULL')"),
                    merge.baseRows(),
                    Cells.each(key, ", ", i -> "c" + i),
                    merge.baseCells().combined(key, "c"),
                    Cells.any(key, i -> "c" + i + " IS NULL")));
    if (bad.isPresent()) {
      throw new FdlException(
          "The key is null or repeated in the file's base: " + Text.quote(bad.get()),
          "Give columns that tell all rows apart, with --key for each.");
    }
  }

  private void requireFewDeletes(long missing, long rows) {
    if (options.missing().isEmpty()
        && missing > Math.min(1000, Math.max(Math.min(1, rows - 1), rows / 10))
        && missing > 0) {
      throw new FdlException(
          "The file lacks %s of the %s that it was exported with, as a filtered sheet would"
              .formatted(Text.grouped(missing), Text.count(rows, "row")),
          "Delete them with --missing delete, or keep them with --missing keep.");
    }
  }
}
