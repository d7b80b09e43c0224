package dev.fdl.internal.sheets;

import static dev.fdl.common.sql.Sql.identifier;
import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.ExportOptions;
import dev.fdl.ExportResult;
import dev.fdl.FdlException;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.common.sql.Db;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.TableNames;
import dev.fdl.internal.ducklake.state.TableState;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.Resolver;
import dev.fdl.internal.reading.OpenVersions;
import dev.fdl.internal.rows.Cells;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.internal.rows.TableSide;
import dev.fdl.internal.storage.Storage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;

/** Writes one table of a version to a file, in the order of its key. */
public final class Export {
  private Export() {}

  public static ExportResult run(Storage repo, ExportOptions options)
      throws IOException, SQLException {
    Path file = options.file();
    Format format = Format.of(file);
    if (!Files.isDirectory(LocalFiles.parent(file)) || Files.isDirectory(file)) {
      throw new FdlException(
          file + " is a folder, or its folder does not exist", "Check the path.");
    } else if (Files.exists(file) && !options.force()) {
      throw new FdlException(
          file + " already exists, and may hold edits",
          "Choose another name, or replace it with --force.");
    }
    VersionRecord version = new Resolver(repo.versions()).liveVersion(options.revision());
    Path draft = file.resolveSibling("." + UUID.randomUUID() + ".tmp");
    try (OpenVersions open = OpenVersions.start(repo.versions());
        RowEngine engine = new RowEngine(repo, open.catalogs())) {
      CatalogState lake = open.states(version).get(0);
      TableState table =
          lake.table(
              TableNames.find(lake.state(), options.table())
                  .orElseThrow(
                      () ->
                          new FdlException(
                              "There is no table " + Text.quote(options.table()),
                              TableNames.hint(options.table(), lake.state()))));
      if (format == Format.XLSX) {
        WorkbookWriter.requireFits(table);
      }
      Db db = Session.of(engine);
      Cells cells = new Cells(table.shape());
      List<Integer> key = cells.named(table.key());
      String rows = new TableSide(table.withAllFiles(), cells).attach(engine);
      List<Column> columns = Column.of(db, rows, cells, key);
      String sorted =
          rows
              + " AS t"
              + (key.isEmpty() ? "" : " ORDER BY " + Cells.each(key, ", ", i -> "t.c" + i));
      Session.inOrder(
          db,
          () ->
              switch (format) {
                case XLSX ->
                    new WorkbookWriter(columns)
                        .write(
                            db,
                            sorted,
                            table.name(),
                            new Origin(version.id().text(), table.uuid(), ""),
                            open.scratch("rows.xlsx"),
                            draft);
                case CSV -> writeCsv(db, columns, sorted, open.scratch("rows.csv"), draft);
                case PARQUET -> writeParquet(db, columns, sorted, draft);
              });
      LocalFiles.sync(draft);
      LocalFiles.move(draft, file);
      if (key.isEmpty()) {
        repo.progress().note("The table has no declared key, so an import will need --key COLUMN.");
      }
      return new ExportResult(version, table.size().rows());
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  static Path writeParquet(Db db, List<Column> columns, String rows, Path file)
      throws SQLException {
    db.execute(
        "COPY (SELECT %s FROM %s) TO %s (FORMAT parquet)"
            .formatted(
                Column.each(
                    columns, ", ", column -> column.inTable() + " AS " + identifier(column.name())),
                rows,
                literal(file.toAbsolutePath().toString())));
    return file;
  }

  private static Path writeCsv(Db db, List<Column> columns, String rows, Path body, Path file)
      throws IOException, SQLException {
    String texts =
        Column.each(
            columns,
            ", ",
            column -> {
              String text = column.inTable() + "::VARCHAR";
              return column.kind().hasWords() ? Formulas.guard(text) : text;
            });
    String names = Column.each(columns, ", ", column -> Formulas.guard(literal(column.name())));
    // Excel takes a file for UTF-8 only if it starts with a byte order mark.
    Files.writeString(file, "\ufeff");
    for (String query : List.of(names, texts + " FROM " + rows)) {
      db.execute(
          "COPY (SELECT %s) TO %s (FORMAT csv, HEADER false)"
              .formatted(query, literal(body.toString())));
      try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.APPEND)) {
        Files.copy(body, out);
      }
    }
    return file;
  }
}
