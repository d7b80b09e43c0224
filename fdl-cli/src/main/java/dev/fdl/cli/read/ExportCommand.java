package dev.fdl.cli.read;

import dev.fdl.ExportOptions;
import dev.fdl.ExportResult;
import dev.fdl.Repo;
import dev.fdl.cli.base.RepoCommand;
import dev.fdl.cli.base.RevisionOptions;
import dev.fdl.cli.output.Terminal;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.text.Text;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "export",
    description = "Write a table to an Excel workbook, a CSV or a Parquet file.",
    footer = {
      "  fdl export towns towns towns.xlsx",
      "  fdl export towns sales.orders orders.csv --ref v12"
    })
public final class ExportCommand extends RepoCommand {
  @Parameters(index = "1", paramLabel = "TABLE", description = "Such as towns or sales.orders.")
  String table;

  @Parameters(index = "2", paramLabel = "FILE", description = "Ends in .xlsx, .csv or .parquet.")
  Path file;

  @Mixin RevisionOptions revision;

  @Option(names = "--force", description = "Replace the file, with any edits that it holds.")
  boolean force;

  @Override
  public void run() {
    try (Repo repo = open()) {
      ExportResult done =
          repo.exportTable(
              ExportOptions.of(table, file).withRevision(revision.revision()).withForce(force));
      print(
          JsonObject.of("base", done.base().id()).with("rows", done.rows()),
          json
              ? ""
              : "Exported %s of %s to %s"
                  .formatted(
                      Text.count(done.rows(), "row"),
                      repo.names().label(done.base()),
                      Terminal.oneLine(file.toString())));
    }
  }
}
