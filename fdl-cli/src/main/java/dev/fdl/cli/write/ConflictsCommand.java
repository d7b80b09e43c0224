package dev.fdl.cli.write;

import dev.fdl.FdlException;
import dev.fdl.Repo;
import dev.fdl.RowDiff;
import dev.fdl.cli.rows.RowPrinter;
import dev.fdl.cli.rows.SqlRunner;
import dev.fdl.common.sql.Sql;
import java.sql.SQLException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "conflicts",
    description = "List all conflicts of the merge that is open in a working catalog.",
    footer = {"  fdl conflicts work.sqlite", "  fdl conflicts work.sqlite --csv"})
public final class ConflictsCommand extends WorkCommand {
  @Option(names = "--csv", description = "Print them as CSV.")
  boolean csv;

  @Override
  public void run() {
    RowPrinter printer = rowPrinter(csv);
    try (Repo repo = open();
        RowDiff conflicts = repo.conflicts(work)) {
      SqlRunner.runQuery(conflicts.connection(), conflicts.query(), printer);
    } catch (SQLException e) {
      throw new FdlException(
          "The list of conflicts cannot be read: " + Sql.reason(e),
          "The merge's result is not affected. To get the list again, force a checkout and repeat the merge.",
          e);
    }
  }
}
