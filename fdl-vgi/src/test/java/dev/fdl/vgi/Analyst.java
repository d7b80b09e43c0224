package dev.fdl.vgi;

import static dev.fdl.common.sql.Sql.literal;
import static java.util.stream.Collectors.joining;

import dev.fdl.testing.Cli;
import dev.fdl.testing.Duck;
import dev.fdl.testing.Project;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A DuckDB with the real vgi extension. */
public final class Analyst {
  private Analyst() {}

  public static Duck start() {
    Path folder =
        Duck.extensionDir().orElseThrow(() -> new AssertionError("Run scripts/extensions"));
    Duck duck = new Duck();
    duck.run("LOAD " + literal(folder.resolve("vgi.duckdb_extension").toString()));
    return duck;
  }

  /** A {@code LOCATION} that runs the built fdl, with these JVM options. */
  public static String command(String javaOptions, Path repo, String flags) {
    return "env 'JAVA_HOME=%s' 'FDL_EXTENSION_DIR=%s' 'FDL_CACHE_DIR=%s' 'FDL_JAVA_OPTS=%s' FDL_AUTHOR=%s '%s' vgi '%s' %s"
        .formatted(
            System.getProperty("java.home"),
            Duck.extensionDir().orElseThrow(),
            Cli.warmCache(),
            javaOptions,
            Cli.AUTHOR,
            Project.distribution().resolve("bin/fdl"),
            repo,
            flags);
  }

  /** Attaches as {@code towns}. Each option is SQL, such as {@code versions 2}. */
  public static Duck attach(String location, String... options) {
    Duck duck = start();
    try {
      duck.run(attachment(location, options));
      return duck;
    } catch (RuntimeException e) {
      duck.close();
      throw e;
    }
  }

  static String attachment(String location, String... options) {
    String more = Stream.of(options).map(option -> ", " + option).collect(joining());
    return "ATTACH 'towns' AS towns (TYPE vgi, LOCATION " + literal(location) + more + ")";
  }

  static List<String> column(Duck duck, String query) {
    return duck.rows(query).stream().map(row -> row.get(0)).toList();
  }
}
