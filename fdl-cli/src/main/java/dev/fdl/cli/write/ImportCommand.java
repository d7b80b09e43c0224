package dev.fdl.cli.write;

import dev.fdl.ConflictException;
import dev.fdl.FdlException;
import dev.fdl.ImportOptions;
import dev.fdl.ImportResult;
import dev.fdl.Repo;
import dev.fdl.Resolution;
import dev.fdl.Revision;
import dev.fdl.RowCounts;
import dev.fdl.cli.base.AuthorOption;
import dev.fdl.cli.base.CheckOption;
import dev.fdl.cli.base.RepoCommand;
import dev.fdl.cli.output.LogLines;
import dev.fdl.cli.output.Terminal;
import dev.fdl.cli.output.Views;
import dev.fdl.common.text.Text;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "import",
    description =
        "Publish what an edited workbook, CSV or Parquet file changed in a table, which is made if need be.",
    footer = {
      "  fdl import towns towns towns.xlsx -m 'Recount'",
      "  fdl import towns towns towns.csv --base v12 --dry-run",
      "  fdl import towns rivers rivers.xlsx --key name"
    })
public final class ImportCommand extends RepoCommand {
  @Parameters(index = "1", paramLabel = "TABLE", description = "Such as towns or sales.orders.")
  String table;

  @Parameters(index = "2", paramLabel = "FILE", description = "Ends in .xlsx, .csv or .parquet.")
  Path file;

  @Option(
      names = {"-m", "--message"},
      paramLabel = "MESSAGE",
      description = "The new version's message, instead of the default.")
  Optional<String> message = Optional.empty();

  @Option(
      names = "--base",
      paramLabel = "REV",
      description = "The version that the file was exported from. A workbook remembers it.")
  Optional<String> base = Optional.empty();

  @Option(
      names = "--branch",
      paramLabel = "BRANCH",
      description = "The branch to publish on. A new one starts at the base.")
  Optional<String> branch = Optional.empty();

  @Option(
      names = "--key",
      paramLabel = "COLUMN",
      description = "A column that tells rows apart. May be repeated. Default: the declared key.")
  List<String> key = new ArrayList<>();

  @Option(
      names = "--dry-run",
      description = "Count the changes and run the checks, but publish nothing.")
  boolean dryRun;

  @Option(names = "--ours", description = "Where they conflict, keep the branch's side.")
  boolean ours;

  @Option(names = "--theirs", description = "Where they conflict, take the file's side.")
  boolean theirs;

  @Option(
      names = "--missing",
      paramLabel = "delete|keep",
      description = "What becomes of rows that the file lacks. Default: delete a few, refuse many.")
  Optional<ImportOptions.Missing> missing = Optional.empty();

  @Option(names = "--dates", paramLabel = "dmy|mdy", description = "How to read 03/04/2026.")
  Optional<ImportOptions.DateOrder> dates = Optional.empty();

  @Option(
      names = "--decimal",
      paramLabel = "point|comma",
      description = "The decimal mark, for reading 1.234 and 1,234.")
  Optional<ImportOptions.DecimalMark> decimal = Optional.empty();

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "A CSV file's encoding, such as windows-1252. The default is UTF-8.")
  Optional<Charset> encoding = Optional.empty();

  @Option(names = "--sheet", paramLabel = "NAME", description = "The workbook's sheet to read.")
  Optional<String> sheet = Optional.empty();

  @Option(
      names = "--as-typed",
      description =
          "Take values that look as if a spreadsheet had mangled them, such as 7 for 007.")
  boolean asTyped;

  @Mixin AuthorOption author;
  @Mixin CheckOption checks;

  @Override
  public void run() {
    if (ours && theirs) {
      throw misuse("Give either --ours or --theirs.");
    }
    ImportOptions options =
        ImportOptions.of(table, file, message.orElse("Import " + file.getFileName()))
            .withAuthor(author.resolve(fdl))
            .withBase(base.map(Revision::of))
            .withBranch(branch)
            .withKey(key)
            .withWinner(
                Optional.of(ours ? Resolution.Side.OURS : Resolution.Side.THEIRS)
                    .filter(side -> ours || theirs))
            .withMissing(missing)
            .withDates(dates)
            .withDecimal(decimal)
            .withEncoding(encoding)
            .withSheet(sheet)
            .withAsTyped(asTyped)
            .withDryRun(dryRun);
    try (Repo repo = checks.applyTo(open())) {
      ImportResult done = repo.importTable(options);
      RowCounts rows = done.rows();
      print(
          Views.made(done.version()).with(rows).with("created", done.created()),
          json ? "" : describe(done, repo));
    }
  }

  private static String describe(ImportResult done, Repo repo) {
    RowCounts rows = done.rows();
    if (rows.total() == 0 && !done.created()) {
      return "Nothing changed";
    }
    return done.version()
            .map(version -> LogLines.pushed(version, repo.names()))
            .orElse("A dry run, so nothing was published")
        + "\n  %s: %s%s added, %s updated, %s deleted"
            .formatted(
                Terminal.oneLine(rows.table()),
                done.created() ? "created, " : "",
                Text.count(rows.added(), "row"),
                Text.grouped(rows.updated()),
                Text.grouped(rows.removed()));
  }

  @Override
  public List<String> waysPast(FdlException failure) {
    if (failure instanceof ConflictException conflict
        && !conflict.conflicts().get(0).rows().isEmpty()) {
      return List.of(again("--ours"), again("--theirs"));
    }
    return super.waysPast(failure);
  }
}
