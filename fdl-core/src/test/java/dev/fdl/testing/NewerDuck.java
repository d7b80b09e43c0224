package dev.fdl.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.common.sql.Db;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/**
 * Runs code with the real DuckDB 2.0 as its driver, in a process of its own. It has no DuckLake
 * extension.
 */
public final class NewerDuck {
  private NewerDuck() {}

  /** Runs each script in turn, in one DuckDB in memory. */
  public static void sql(String... scripts) throws IOException {
    run(NewerDuck.class, scripts);
  }

  /** Runs a class's {@code main}, and gives what it printed. */
  public static String run(Class<?> program, String... arguments) throws IOException {
    Path driver = Project.root().resolve("fdl-core/target/drivers/duckdb-2.0.jar");
    assertThat(driver).as("The driver that Maven copies for fdl-core's tests").exists();
    Stream<String> others =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .filter(entry -> !entry.contains("duckdb_jdbc"));
    String classPath =
        Stream.concat(Stream.of(driver.toString()), others).collect(joining(File.pathSeparator));
    ProcessBuilder java = Jvm.onClassPath(classPath, program.getName());
    java.command().addAll(List.of(arguments));
    Process process = java.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.onExit().join().exitValue()).as(output).isZero();
    return output;
  }

  public static void main(String[] scripts) throws SQLException {
    try (Db duck = Db.emptyDuckDb()) {
      assertThat(duck.text("SELECT version()").orElseThrow()).startsWith("v2.0.");
      for (String script : scripts) {
        duck.execute(script);
      }
    }
  }
}
