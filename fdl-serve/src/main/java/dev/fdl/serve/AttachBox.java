package dev.fdl.serve;

import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.Repo;
import dev.fdl.Version;
import dev.fdl.common.sql.DatabaseName;
import dev.fdl.lake.Named;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * What a reader pastes to query a version, in each language.
 *
 * @param failsOnStaticHost whether DuckDB will not find some of its files there
 */
record AttachBox(
    String heading,
    List<Snippet> snippets,
    boolean needsToken,
    boolean needsAddress,
    boolean failsOnStaticHost,
    Line mirror) {
  /** The script puts the page's address here. */
  private static final String ROOT = "{root}";

  record Snippet(String id, String language, boolean first, List<Line> lines) {}

  /**
   * A line, and a template in which the page's script puts its own address. The template is empty
   * if the address is known.
   */
  record Line(String id, String text, String template) {
    Line(String text) {
      this("", text, "");
    }

    /** As an argument in Python or R, whose strings are written alike. */
    Line call(String before, String after) {
      return new Line(
          "",
          before + quoted(text) + after,
          template.isEmpty() ? "" : before + quoted(template) + after);
    }

    private static String quoted(String sql) {
      return '"'
          + sql.replaceFirst(";$", "")
              .replace("\\", "\\\\")
              .replace("\"", "\\\"")
              .replace("\n", "\\n")
          + '"';
    }
  }

  /** The first query reads {@code first}, if there is one. */
  static AttachBox of(
      Repo repo,
      Timeline timeline,
      Version version,
      VersionDetails.Contents contents,
      Optional<? extends Named> first,
      Address address) {
    // The name that `fdl url --attach` gives.
    String name =
        contents.needsLakeName()
            ? "lake"
            : DatabaseName.of(address.guessed() ? repo.location() : address.base());
    List<Line> setup = new ArrayList<>();
    if (address.token()) {
      setup.add(
          line(
              "secret",
              address,
              base ->
                  "CREATE OR REPLACE SECRET %s_token (TYPE http, BEARER_TOKEN 'your token', SCOPE %s);"
                      .formatted(name, literal(base))));
    }
    setup.add(line("attach", address, base -> repo.hosting().attach(version, name, base)));
    setup.add(new Line("USE " + name + ";"));
    Line query =
        new Line(
            first
                .map(table -> "FROM " + SqlNames.of(table, name) + " LIMIT 10;")
                .orElse("SHOW ALL TABLES;"));

    // Another version may be attached under this name, and in use. ATTACH OR REPLACE can crash
    // DuckDB 1.5.5.
    List<Line> sql =
        new ArrayList<>(
            List.of(new Line("RESET search_path; DETACH DATABASE IF EXISTS " + name + ";")));
    sql.addAll(setup);
    sql.add(query);

    List<Line> python =
        new ArrayList<>(List.of(new Line("import duckdb"), new Line("db = duckdb.connect()")));
    setup.forEach(line -> python.add(line.call("db.execute(", ")")));
    python.add(query.call("db.sql(", ").show()"));

    // DuckDB for R does not install extensions by itself.
    List<Line> r =
        new ArrayList<>(
            List.of(
                new Line("library(DBI)"),
                new Line("db <- dbConnect(duckdb::duckdb())"),
                new Line("dbExecute(db, \"INSTALL ducklake; INSTALL httpfs\")")));
    setup.forEach(line -> r.add(line.call("dbExecute(db, ", ")")));
    r.add(query.call("dbGetQuery(db, ", ")"));

    return new AttachBox(
        "Query " + timeline.names().name(version) + " with DuckDB",
        List.of(
            new Snippet("sql", "SQL", true, sql),
            new Snippet("python", "Python", false, python),
            new Snippet("r", "R", false, r)),
        address.token(),
        address.equals(Address.UNKNOWN),
        contents.failsOnStaticHost(),
        line("", address, base -> "fdl mirror " + base + " " + name));
  }

  private static Line line(String id, Address address, UnaryOperator<String> at) {
    return new Line(id, at.apply(address.base()), address.guessed() ? at.apply(ROOT) : "");
  }
}
