package dev.fdl.cli.read;

import static java.util.Objects.requireNonNullElse;

import dev.fdl.Change;
import dev.fdl.ChangedRow;
import dev.fdl.LakeDiff;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.RowCounts;
import dev.fdl.Version;
import dev.fdl.cli.base.Exits;
import dev.fdl.cli.base.Subcommand;
import dev.fdl.cli.output.ChangeLines;
import dev.fdl.cli.output.Columns;
import dev.fdl.cli.output.Terminal;
import dev.fdl.cli.output.Views;
import dev.fdl.cli.output.Waits;
import dev.fdl.cli.rows.RowPrinter;
import dev.fdl.cli.rows.SqlRunner;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "diff",
    description =
        "Show what differs between two versions, or what a working catalog has not committed.",
    customSynopsis = {
      "fdl diff REPO FROM [TO] [OPTIONS]",
      "       fdl diff REPO FROM...TO [OPTIONS]",
      "       fdl diff WORK [OPTIONS]"
    },
    footer = {
      "  fdl diff work.sqlite --cells towns",
      "  fdl diff towns main...draft --stat",
      "  fdl diff towns main draft --json",
      "  fdl diff towns main~1 main --rows towns --csv"
    })
public final class DiffCommand extends Subcommand {
  private static final String SINCE_BASE = "...";

  @Parameters(
      index = "0",
      paramLabel = "REPO",
      description = "The repository, or a working catalog.")
  String location;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "FROM",
      description = "The version to start from. FROM...TO starts from the merge base of the two.")
  @Nullable String from;

  @Parameters(
      index = "2",
      arity = "0..1",
      paramLabel = "TO",
      description = "The version to compare it with. Default: the default branch.")
  @Nullable String to;

  @Option(
      names = "--stat",
      description =
          "Count the rows that each table gained, lost and had updated, and name the changes of definition.")
  boolean stat;

  @Option(
      names = "--cells",
      paramLabel = "TABLE",
      description =
          "Print this table's changed rows, with the old and new value of each changed cell.")
  @Nullable String cells;

  @Option(
      names = "--rows",
      paramLabel = "TABLE",
      description = "Print the rows that this table lost (-) and gained (+).")
  @Nullable String rows;

  @Option(
      names = "--feed",
      paramLabel = "TABLE",
      description = "Print this table's changed rows whole, with a _change_type.")
  @Nullable String feed;

  @Option(
      names = "--into",
      paramLabel = "FILE",
      description = "Write that feed to the table feed of a new DuckDB file.")
  @Nullable Path into;

  @Option(names = "--csv", description = "Print those cells or rows as CSV.")
  boolean csv;

  @Option(names = "--exit-code", description = "Exit 1 if definitions or rows differ.")
  boolean tellByExit;

  @Option(
      names = "--repo",
      paramLabel = "REPO",
      description = "Where a working catalog's repository is now, if that has moved.")
  @Nullable String movedTo;

  @Override
  public void run() {
    if (Stream.of(stat, cells != null, rows != null, feed != null).filter(given -> given).count()
        > 1) {
      throw misuse("Give only one of --stat, --cells, --rows and --feed.");
    }
    if (into != null && (feed == null || Files.exists(into))) {
      throw misuse("--into needs --feed TABLE, and a file that does not exist.");
    }
    String table = cells != null ? cells : rows != null ? rows : feed;
    if (csv && table == null) {
      throw misuse("--csv needs --rows TABLE or --cells TABLE.");
    }
    RowPrinter printer = rowPrinter(csv);
    try (Repo repo = fdl.open(repository());
        LakeDiff diff = compare(repo);
        Waits.Wait unused = terminal().waits().forDuckDb("compare the rows", repo)) {
      if (table == null) {
        printSummary(diff);
      } else if (into != null) {
        save(diff, diff.feedQuery(table), into);
      } else if (cells == null) {
        printRows(diff, feed == null ? diff.rowsQuery(table) : diff.feedQuery(table), printer);
      } else {
        printCells(diff.changedRows(table));
      }
      if (tellByExit && (table == null ? diff.differs() : diff.differs(table))) {
        exitCode = Exits.ERROR;
      }
    }
  }

  private String repository() {
    if (from == null && (location.contains("://") || Files.isDirectory(Path.of(location)))) {
      throw misuse("Give the version to start from, as in HEAD~1, or a working catalog.");
    }
    if (from != null && movedTo != null) {
      throw misuse("--repo goes with a working catalog, and no version.");
    }
    return from != null ? location : movedTo != null ? movedTo : Repo.locationOf(Path.of(location));
  }

  private LakeDiff compare(Repo repo) {
    if (from == null) {
      return repo.compare(Path.of(location));
    }
    int dots = from.indexOf(SINCE_BASE);
    if (dots < 0) {
      return repo.compare(resolve(repo, from), resolve(repo, to));
    }
    if (to != null) {
      throw misuse("FROM...TO already names both versions.");
    }
    String other = from.substring(0, dots);
    String own = from.substring(dots + SINCE_BASE.length());
    return repo.compareSinceMergeBase(
        resolve(repo, other.isEmpty() ? null : other), resolve(repo, own.isEmpty() ? null : own));
  }

  private static Version resolve(Repo repo, @Nullable String revision) {
    return repo.resolve(revision == null ? Revision.head() : Revision.of(revision));
  }

  private void printSummary(LakeDiff diff) {
    List<Change> changes = diff.changes();
    if (changes.isEmpty() && !json) {
      note("No differences");
    } else if (stat) {
      printStat(diff);
    } else {
      print(Views.changes(changes), String.join("\n", ChangeLines.of(changes)));
    }
  }

  /** Equal rows can hide a dropped column, so each change of definition is named too. */
  private void printStat(LakeDiff diff) {
    Map<String, List<Change>> definitions = new LinkedHashMap<>();
    for (Change change : diff.changes()) {
      if (change.isOfDefinition()) {
        definitions
            .computeIfAbsent(ChangeLines.subject(change), key -> new ArrayList<>())
            .add(change);
      }
    }
    List<List<String>> lines = new ArrayList<>();
    List<JsonObject> tables = new ArrayList<>();
    for (RowCounts counts : diff.counts()) {
      List<Change> own =
          requireNonNullElse(definitions.remove("table " + counts.table()), List.of());
      lines.add(
          List.of(
              Terminal.oneLine(counts.table()),
              describe(counts) + (own.isEmpty() ? "" : "; " + ChangeLines.inBrief(own))));
      JsonObject table = JsonObject.of(counts);
      tables.add(own.isEmpty() ? table : table.with("definition", Views.changes(own)));
    }
    definitions.forEach(
        (subject, changes) ->
            lines.add(List.of(Terminal.oneLine(subject), ChangeLines.inBrief(changes))));
    print(tables, String.join("\n", Columns.align(lines)));
  }

  private static String describe(RowCounts counts) {
    return counts.total() == 0
        ? "no row changed"
        : "%s added, %s removed, %s updated"
            .formatted(
                Text.grouped(counts.added()),
                Text.grouped(counts.removed()),
                Text.grouped(counts.updated()));
  }

  private void save(LakeDiff diff, String query, Path file) {
    Db db = new Db(diff.connection());
    String attach =
        "ATTACH %s AS saved (TYPE duckdb, STORAGE_VERSION 'v1.5.0')"
            .formatted(Sql.literal(file.toAbsolutePath().toString()));
    long count =
        Errors.onRows(
            () -> {
              db.execute(
                  attach
                      + "; SET preserve_insertion_order = true; CREATE TABLE saved.feed AS "
                      + query
                      + "; CHECKPOINT saved");
              return db.number("SELECT count(*) FROM saved.feed");
            });
    print(JsonObject.of("rows", count), "Wrote " + Text.count(count, "row") + " to " + file);
  }

  private static void printRows(LakeDiff diff, String query, RowPrinter printer) {
    Errors.onRows(
        () -> {
          SqlRunner.runQuery(diff.connection(), query, printer);
          return true;
        });
  }

  private void printCells(Stream<ChangedRow> changed) {
    boolean inColour =
        fdl.variable("NO_COLOR").isEmpty() && !fdl.variable("TERM").equals(Optional.of("dumb"));
    CellPrinter printer = new CellPrinter(terminal(), inColour);
    if (csv) {
      printer.csv(changed);
    } else if (json) {
      printer.json(changed);
    } else {
      Iterator<ChangedRow> rest = changed.iterator();
      if (!rest.hasNext()) {
        note("No row changed");
      }
      rest.forEachRemaining(printer::text);
    }
  }
}
