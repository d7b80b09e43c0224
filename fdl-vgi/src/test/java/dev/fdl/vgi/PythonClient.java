package dev.fdl.vgi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.testing.Project;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The client in {@code vgi-python}, as {@code src/test/python/session.py} drives it. */
final class PythonClient {
  private PythonClient() {}

  /** Publishes the two versions that a session reads. */
  static TestLake towns(Path folder) {
    TestLake lake = TestLake.in(folder);
    lake.sql(
            "CREATE TABLE towns (id INTEGER NOT NULL, name VARCHAR)",
            "INSERT INTO towns VALUES (1, 'Ghent'), (2, 'Liège'), (3, 'Namur')",
            "CREATE TABLE long AS SELECT range AS n, -range AS m FROM range(10000)",
            "CREATE VIEW names AS SELECT name FROM towns",
            "CREATE MACRO twice(n) AS 2 * n")
        .commit("One");
    lake.sql("DELETE FROM towns WHERE id = 3", "ALTER TABLE towns ADD COLUMN area DOUBLE")
        .commit("Two");
    return lake;
  }

  /** Runs a session in each version, and gives what they print. */
  static String run(Path folder, String location, String... versions)
      throws IOException, InterruptedException {
    Path python = Project.root().resolve(".cache/python/bin/python");
    assertThat(python).as("Run scripts/python-env").exists();
    List<String> command =
        new ArrayList<>(
            List.of(
                python.toString(),
                Project.root().resolve("fdl-vgi/src/test/python/session.py").toString(),
                location));
    command.addAll(List.of(versions));
    Path output = Files.createTempFile(folder, "session", ".txt");
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile());
    builder
        .environment()
        .putAll(Map.of("PYTHONUTF8", "1", "PYTHONDONTWRITEBYTECODE", "1", "NO_PROXY", "127.0.0.1"));
    Process process = builder.start();
    if (!process.waitFor(3, TimeUnit.MINUTES)) {
      process.destroyForcibly().waitFor();
    }
    assertThat(process.exitValue()).as(Files.readString(output)).isZero();
    return Files.readString(output);
  }

  /** What a session prints before its {@code COPY}. The root is where it finds the repository. */
  static String reads(String version, String root) {
    return """
        %s
        catalog towns, with options ['versions', 'read_only']
        companions ['towns_v2', 'towns_v1'] in %s
        schemas [['fdl'], ['main']]
        tables ['long', 'towns']
        views ['SELECT * FROM "towns_v2"."main"."names"']
        macros %s
        functions [('fdl_scan', True, 3), ('fdl_history', False, 3)]
        towns is towns_v2.main.towns
        a change is refused: True
        towns at 1 where id > 1 [{'name': 'Liège'}, {'name': 'Namur'}]
        towns at 2 [{'id': 1, 'name': 'Ghent', 'area': None}, {'id': 2, 'name': 'Liège', 'area': None}]
        long at 1 has 10000 rows that sum to 49995000
        history at 2 ['Two', 'One']
        protocols [('vgi.v3', '3.4.0'), ('vgi.v2', '2.2.0'), ('vgi_rpc.Reflection.v1', '')]
        versions vgi.v3=3.4-3.4, vgi.v2=2.0-2.2
        """
        .formatted(version, root, version.startsWith("2.") ? "['twice']" : "[]");
  }
}
