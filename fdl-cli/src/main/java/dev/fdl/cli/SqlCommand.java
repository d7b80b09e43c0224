package dev.fdl.cli;

import dev.fdl.Lake;
import dev.fdl.Repo;
import dev.fdl.Revision;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "sql",
    description = {
      "Run SQL in DuckDB, with the lake attached as 'lake' and in use.",
      "A working catalog can be written; a repository's version only read."
    },
    footer = {
      "  fdl sql work.sqlite \"INSERT INTO towns FROM 'new.csv'\"",
      "  fdl sql towns --ref v1 'FROM towns' --csv > towns.csv",
      "  fdl sql towns --with old=v3 'FROM towns EXCEPT FROM old.towns'",
      "  fdl sql work.sqlite -f load.sql"
    })
final class SqlCommand extends LakeCommand {

  @Parameters(index = "1", arity = "0..1", paramLabel = "SQL", description = "The statements.")
  @Nullable String sql;

  @Option(
      names = {"-f", "--file"},
      paramLabel = "FILE",
      description = "Read the statements from a file, or from standard input for '-'.")
  @Nullable Path file;

  @Mixin EncodingOption encoding;

  @Mixin WithOption with;

  @Option(names = "--csv", description = "Print rows as CSV, with a header.")
  boolean csv;

  @Override
  public void run() {
    RowPrinter printer = RowPrinter.choose(this, csv);
    Map<String, Revision> others = with.revisions(this);
    List<String> statements = SqlScript.split(script());
    if (statements.isEmpty()) {
      throw misuse("There is no SQL statement to run.");
    }
    try (Repo repo = open();
        Lake lake =
            work()
                .map(repo::connect)
                .orElseGet(() -> repo.connect(repo.resolve(revision.revision())));
        Waits.Wait unused = terminal().waits().forDuckDb("run the SQL", repo)) {
      others.forEach((name, other) -> lake.attach(repo.resolve(other), name));
      SqlRunner.run(lake.connection(), statements, printer);
    }
  }

  private String script() {
    for (String word : Arrays.asList(target, sql)) {
      if (word != null && word.matches("--?[A-Za-z]\\S*")) {
        throw misuse("Unknown option: '" + word + "'");
      }
    }
    if (sql != null && file == null) {
      return sql;
    }
    if (sql != null || file == null) {
      throw misuse("Give either the SQL or -f FILE.");
    }
    return encoding.read(file);
  }
}
