package dev.fdl.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.testing.Jvm;
import dev.fdl.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles the manual's Java examples into one program, and runs it. */
class ManualExamplesTest {
  private static final Pattern EXAMPLE = Pattern.compile("(?s)```java\n(.*?)```");

  /** Its fields are what the examples take for granted. */
  private static final String PROGRAM =
      """
      import dev.fdl.*;
      import dev.fdl.iceberg.*;
      import dev.fdl.lake.*;
      import dev.fdl.store.*;
      import dev.fdl.stores.*;
      import dev.fdl.testing.TestLake;
      import dev.fdl.vgi.*;
      import java.nio.file.*;
      import java.sql.*;
      import java.util.*;

      public class Examples {
        static String url = "sample", toml = "title = 'Towns'";
        static String rootUrl = "http://127.0.0.1/", method = "GET", path = "/index.html";
        static java.util.function.Function<String, String> headerByName = name -> null;
        static java.io.InputStream bodyStream = java.io.InputStream.nullInputStream();
        static List<String> names = List.of("Leuven", "Lier");
        static Path work = Path.of("curator.sqlite");
        static Store store = Stores.open(url);
        static Repo repo = Repo.init(Stores.open(url), TestLake.options());
        static RepoOptions options = TestLake.options();
        static Lake lake;
        static Statement sql;

        public static void main(String[] arguments) throws Exception {
          repo.checkout(Path.of("other.sqlite"));
          lake = repo.connect(Path.of("other.sqlite"));
          sql = lake.connection().createStatement();
          sql.execute("COPY (SELECT 'Rye' AS name) TO 'more.parquet'; COPY (SELECT 'Oslo' AS name) TO 'towns.csv'");
          sql.execute("CREATE TABLE towns AS SELECT 'Dunwich' AS name");
          repo.commit(Path.of("other.sqlite"), "First");
          sql.execute("CREATE TABLE census AS SELECT 1 AS n");
          repo.commit(Path.of("other.sqlite"), CommitOptions.of("Census").withPush(PushOptions.defaults().withNewBranch("census")));
          repo.checkout(work);
          %s
          System.out.println(repo.log().stream().map(Version::message).toList());
          System.exit(0);
        }
      }
      """;

  @TempDir Path folder;

  @Test
  void everyExampleCompilesAndRuns() throws IOException {
    List<String> examples = new ArrayList<>();
    try (Stream<Path> pages = Files.list(Project.root().resolve("docs"))) {
      for (Path page : pages.filter(file -> file.toString().endsWith(".md")).sorted().toList()) {
        EXAMPLE.matcher(Files.readString(page)).results().forEach(e -> examples.add(e.group(1)));
      }
    }
    // With the default options, DuckDB would download its extensions.
    String body =
        ("{\n" + String.join("}\n{\n", examples) + "}")
            .replace("Stores.open(\"towns\"))", "Stores.open(\"towns\"), TestLake.options())");
    Files.writeString(folder.resolve("Examples.java"), PROGRAM.formatted(body));

    Process program =
        Jvm.with("--add-opens=java.base/java.nio=ALL-UNNAMED", "Examples.java")
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(program.getInputStream().readAllBytes(), UTF_8);

    assertThat(program.onExit().join().exitValue()).as(output).isZero();
    assertThat(output)
        .contains(
            "AS towns (READ_ONLY", "[Merge census into main, Nightly, Add Rye, Census, First]");
  }
}
