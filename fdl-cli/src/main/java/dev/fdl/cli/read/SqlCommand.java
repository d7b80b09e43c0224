package dev.fdl.cli.read;

import dev.fdl.Lake;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.cli.base.LakeCommand;
import dev.fdl.cli.input.EncodingOption;
import dev.fdl.cli.input.SqlScript;
import dev.fdl.cli.output.Waits;
import dev.fdl.cli.rows.RowPrinter;
import dev.fdl.cli.rows.SqlRunner;
import dev.fdl.common.text.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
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
public final class SqlCommand extends LakeCommand {
  private static final Set<String> TAKEN = Set.of("lake", "main", "memory", "system", "temp");

  @Parameters(index = "1", arity = "0..1", paramLabel = "SQL", description = "The statements.")
  @Nullable String sql;

  @Option(
      names = {"-f", "--file"},
      paramLabel = "FILE",
      description = "Read the statements from a file, or from standard input for '-'.")
  @Nullable Path file;

  @Mixin EncodingOption encoding;

  @Option(
      names = "--with",
      paramLabel = "NAME=REV",
      description = "Also attach this version, read-only, as the database NAME. Repeatable.")
  List<String> with = new ArrayList<>();

  @Option(names = "--csv", description = "Print rows as CSV, with a header.")
  boolean csv;

  @Override
  public void run() {
    RowPrinter printer = rowPrinter(csv);
    Map<String, Revision> others = otherVersions();
    List<String> statements = SqlScript.split(script());
    if (statements.isEmpty()) {
      throw misuse("There is no SQL statement to run.");
    }
    try (Repo repo = open();
        Lake lake =
            work().map(repo::connect).orElseGet(() -> repo.connect(revision.resolve(repo)));
        Waits.Wait unused = terminal().waits().forDuckDb("run the SQL", repo)) {
      others.forEach((name, other) -> lake.attach(repo.resolve(other), name));
      SqlRunner.run(lake.connection(), statements, printer, /* isJob= */ false);
    }
  }

  /** The versions of {@code --with}, by database name. */
  private Map<String, Revision> otherVersions() {
    Map<String, Revision> revisions = new LinkedHashMap<>();
    Set<String> taken = new HashSet<>(TAKEN);
    for (String pair : with) {
      String[] parts = pair.split("=", 2);
      if (parts.length < 2 || parts[0].isBlank() || parts[1].isBlank()) {
        throw misuse("--with takes a name and a version, as in --with old=v3.");
      }
      String name = parts[0].strip();
      if (!taken.add(name.toLowerCase(Locale.ROOT))) {
        throw misuse(
            "--with: the database name "
                + Text.quote(name)
                + " is taken. Choose another, as in --with old=v3.");
      }
      revisions.put(name, Revision.of(parts[1]));
    }
    return revisions;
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
