package dev.fdl.cli.read;

import dev.fdl.BlameOptions;
import dev.fdl.CellOrigin;
import dev.fdl.Repo;
import dev.fdl.Version;
import dev.fdl.VersionNames;
import dev.fdl.cli.base.RepoCommand;
import dev.fdl.cli.base.RevisionOptions;
import dev.fdl.cli.output.CellText;
import dev.fdl.cli.output.LogLines;
import dev.fdl.cli.output.Waits;
import dev.fdl.cli.rows.JsonPrinter;
import dev.fdl.cli.rows.TablePrinter;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.text.Text;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "blame",
    description = "Show which version gave each cell its value.",
    footer = {
      "  fdl blame towns towns --where 'id = 2'",
      "  fdl blame towns towns --where \"name = 'Rye'\" --column people --json"
    })
public final class BlameCommand extends RepoCommand {
  private static final int MAX_VALUE = 60;

  @Parameters(index = "1", paramLabel = "TABLE", description = "The table.")
  String table;

  @Option(
      names = "--where",
      required = true,
      paramLabel = "CONDITION",
      description = "Which rows, in SQL.")
  String condition = "";

  @Option(names = "--column", paramLabel = "NAME", description = "Only this column's cells.")
  Optional<String> column = Optional.empty();

  @Mixin RevisionOptions revision;

  @Override
  public void run() {
    BlameOptions options = BlameOptions.of(table, condition).withColumn(column);
    try (Repo repo = open();
        Waits.Wait unused = terminal().waits().forDuckDb("trace the cells", repo);
        Stream<CellOrigin> cells = repo.blame(revision.resolve(repo), options)) {
      VersionNames names = repo.names();
      if (json) {
        JsonPrinter.array(terminal(), cells.map(cell -> json(cell, names)));
      } else {
        printTable(cells.iterator(), names);
      }
    }
  }

  private static JsonObject json(CellOrigin cell, VersionNames names) {
    Version version = cell.version();
    return JsonObject.of("key", cell.key())
        .with("column", cell.column())
        .with("value", cell.value())
        .with("change", cell.kind())
        .with("before", cell.before())
        .with("version", version.id())
        .with("name", names.name(version))
        .with("author", version.author())
        .with("created_at", version.createdAt())
        .with("message", version.message());
  }

  private void printTable(Iterator<CellOrigin> cells, VersionNames names) {
    if (!cells.hasNext()) {
      note("No row meets the condition");
      return;
    }
    TablePrinter printer = new TablePrinter(terminal());
    printer.begin(
        List.of("row", "column", "value", "before", "version", "time", "author", "message"));
    long cutOff = 0;
    while (cells.hasNext()) {
      CellOrigin cell = cells.next();
      cutOff += cell.kind() == CellOrigin.Kind.EXPIRED ? 1 : 0;
      printer.row(line(cell, names));
    }
    printer.end();
    if (cutOff > 0) {
      note(
          "Expiry ends the trail of "
              + Text.count(cutOff, "cell")
              + ": the value came in the version shown, or in an earlier one.");
    }
  }

  private static List<String> line(CellOrigin cell, VersionNames names) {
    String before =
        switch (cell.kind()) {
          case UPDATE -> CellText.value(cell.before(), cell.value(), MAX_VALUE);
          case INSERT -> "(new row)";
          case ADD_COLUMN -> "(new column)";
          case EXPIRED -> "(expired)";
        };
    Version version = cell.version();
    return List.of(
        CellText.key(cell.key()),
        cell.column(),
        CellText.value(cell.value(), cell.before(), MAX_VALUE),
        before,
        names.name(version),
        LogLines.time(version.createdAt()),
        version.author().name(),
        LogLines.subject(version));
  }
}
