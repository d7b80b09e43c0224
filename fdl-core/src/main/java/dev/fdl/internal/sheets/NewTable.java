package dev.fdl.internal.sheets;

import dev.fdl.CheckFailedException;
import dev.fdl.CheckResult;
import dev.fdl.CommitOptions;
import dev.fdl.FdlException;
import dev.fdl.ImportOptions;
import dev.fdl.ImportOptions.DateOrder;
import dev.fdl.ImportOptions.DecimalMark;
import dev.fdl.ImportResult;
import dev.fdl.LakeDiff;
import dev.fdl.PushOptions;
import dev.fdl.RowCounts;
import dev.fdl.common.files.Scratch;
import dev.fdl.common.json.Json;
import dev.fdl.common.sql.Db;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.state.Declared;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.ops.FileRows;
import dev.fdl.internal.ops.OpenTransaction;
import dev.fdl.internal.reading.VersionView;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.internal.storage.Storage;
import dev.fdl.lake.Declarations;
import dev.fdl.lake.LakeView;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;

/**
 * Makes a table of a file. A column is text unless another type holds all its cells as they are
 * written.
 */
final class NewTable {
  /**
   * Each type with the look of its cells. A leading zero or plus marks a code, and so do more
   * digits than the type keeps.
   */
  private static final List<Map.Entry<String, String>> TYPES =
      List.of(
          Map.entry("BOOLEAN", "(?i)true|false"),
          Map.entry("BIGINT", "0|-?[1-9]\\d{0,17}"),
          Map.entry(
              "DOUBLE",
              "-?(0|[1-9]\\d{0,14})(([.,]\\d{3}){0,4}[.,]\\d{1,20}([eE][+-]?\\d+)?|[eE][+-]\\d+)?"),
          Map.entry("DATE", ".*"),
          Map.entry("TIMESTAMP", ".*"),
          Map.entry("TIMESTAMP WITH TIME ZONE", ".*"),
          Map.entry("TIME", "\\d+:\\d\\d:.*"));

  private NewTable() {}

  static ImportResult create(Storage repo, RefName branch, ImportOptions options)
      throws IOException, SQLException {
    // A new branch starts from the default one.
    RefName start = repo.refs().read(branch).isPresent() ? branch : repo.refs().head();
    try (Scratch scratch = Scratch.create();
        Catalogs catalogs = repo.catalogs();
        RowEngine engine = new RowEngine(repo, catalogs);
        OpenTransaction change = OpenTransaction.begin(repo, start.name())) {
      Path rows = options.file();
      if (Format.of(rows) == Format.PARQUET) {
        FileRows given = Sheet.openParquet(engine.db(), rows);
        if (!options.key().isEmpty()) {
          given.requireDistinct(options.key());
        }
      } else {
        rows = convert(engine, options, scratch.resolve("rows.parquet"));
      }
      change.createTable(options.table(), List.of(rows));
      RowCounts counts;
      try (LakeDiff diff = change.changes()) {
        counts =
            diff.counts().stream()
                .findFirst()
                .orElseThrow(
                    () ->
                        new FdlException(
                            "The declarations ignore the table "
                                + Text.quote(options.table())
                                + ", so it is never published",
                            "Choose another name."));
      }
      if (!options.key().isEmpty()) {
        declareKey(repo, change, options, counts.table());
      }
      if (options.dryRun()) {
        requirePassed(repo.runsChecks() ? change.check() : List.of());
        return new ImportResult(Optional.empty(), counts, true);
      }
      PushOptions push =
          PushOptions.defaults()
              .withNewBranch(Optional.of(branch.name()).filter(name -> !branch.equals(start)));
      CommitOptions commit =
          CommitOptions.of(options.message()).withAuthor(options.author()).withPush(push);
      return new ImportResult(change.commit(commit), counts, true);
    }
  }

  private static void declareKey(
      Storage repo, OpenTransaction change, ImportOptions options, String table)
      throws IOException, SQLException {
    Declarations declared = new Declared(new TreeMap<>());
    if (change.base().isPresent()) {
      try (LakeView lake = VersionView.open(repo.versions(), change.base().get())) {
        declared = lake.declarations();
      }
    }
    // A key may be declared before its table exists.
    if (declared.tables().stream()
        .noneMatch(rules -> table.equalsIgnoreCase(rules.schema() + "." + rules.name()))) {
      // JSON's strings and lists are TOML's too.
      change.declare(
          "%s\n[tables.%s]\nkey = %s\n"
              .formatted(
                  declared.toToml(), Json.text(options.table()).strip(), Json.text(options.key())));
    }
  }

  private static void requirePassed(List<CheckResult> results) {
    List<CheckResult> failed =
        results.stream().filter(result -> result.outcome() == CheckResult.Outcome.FAILED).toList();
    if (!failed.isEmpty()) {
      throw new CheckFailedException(
          Text.count(failed.size(), "check")
              + " failed"
              + Text.indentedList(
                  failed.stream().map(check -> check.name() + ": " + check.detail()).toList()),
          failed);
    }
  }

  private static Path convert(RowEngine engine, ImportOptions given, Path file)
      throws IOException, SQLException {
    // A workbook's text stays text, and its numbers have no mark to choose.
    ImportOptions options =
        Format.of(given.file()) == Format.XLSX ? given.withDecimal(Optional.empty()) : given;
    Db db = Session.of(engine);
    Sheet untyped = Sheet.read(engine, List.of(), options);
    options.key().forEach(name -> Header.match(untyped.columns(), name, "The key"));
    List<Column> columns = new ArrayList<>();
    for (Column column : untyped.columns()) {
      columns.add(column.type().isEmpty() ? typed(engine, untyped, column, options) : column);
    }
    Sheet sheet = new Sheet(untyped.rows(), columns, untyped.style(), untyped.cell());
    CellReader reader = new CellReader(engine, sheet, options);
    reader.refuseTotal(sheet.rows());
    if (!options.key().isEmpty()) {
      String keyed = Keys.of(sheet, reader);
      Keys.requireGiven(sheet, reader, keyed);
      Keys.requireDistinct(
          db,
          sheet,
          reader,
          keyed,
          "row(" + Column.each(Keys.columns(sheet), ", ", column -> "k" + column.index()) + ")");
    }
    StringJoiner values = new StringJoiner(", ");
    for (Column column : columns) {
      values.add(
          "CASE WHEN %s <> '' THEN %s END AS %s"
              .formatted(
                  column.inFile(), reader.read(column, sheet.rows(), "true"), column.inTable()));
    }
    return Session.inOrder(
        db,
        () ->
            Export.writeParquet(
                db,
                columns,
                "(SELECT %s FROM %s ORDER BY line)".formatted(values, sheet.rows()),
                file));
  }

  private static Column typed(RowEngine engine, Sheet sheet, Column column, ImportOptions options)
      throws IOException, SQLException {
    Db db = engine.db();
    CellReader reader = new CellReader(engine, sheet, options);
    String filled = "FROM %s WHERE trim(%s) <> ''".formatted(sheet.rows(), column.inFile());
    if (db.exists(filled)) {
      for (Map.Entry<String, String> type : TYPES) {
        Column typed = column.withType(type.getKey());
        String text = reader.text(typed);
        String isLong =
            typed.kind() == Kind.FLOAT
                ? "length(regexp_replace(%s, '^[-0.,]+|[eE].*|\\D', '', 'g')) > 17".formatted(text)
                : "false";
        if (!db.exists(
            "%s AND CASE WHEN NOT regexp_full_match(%s, '%s') OR %s THEN true WHEN %s::VARCHAR = %2$s THEN false ELSE coalesce(%s, %s) IS NULL END"
                .formatted(
                    filled,
                    text,
                    type.getValue(),
                    isLong,
                    typed.tryCast(text),
                    reader.parse(typed, DecimalMark.POINT, DateOrder.DMY),
                    reader.parse(typed, DecimalMark.COMMA, DateOrder.MDY)))) {
          return typed;
        }
      }
    }
    return column.withType("VARCHAR");
  }
}
