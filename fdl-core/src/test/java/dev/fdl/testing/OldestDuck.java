package dev.fdl.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;

/** DuckDB 1.5.2 with its signed extension, which {@code scripts/python-env} installs. */
public final class OldestDuck {
  private OldestDuck() {}

  /** Attaches a version as {@code lake}, and gives the one value of each query, as text. */
  public static List<String> ask(String attach, List<String> queries) throws IOException {
    Path python = Project.root().resolve(".cache/python");
    ProcessBuilder builder =
        new ProcessBuilder(
                python.resolve("bin/python").toString(),
                Project.root().resolve("fdl-core/src/test/python/oldest_reader.py").toString())
            .redirectErrorStream(true);
    builder.environment().put("PYTHONPATH", python.resolve("oldest-duckdb").toString());
    Process process = builder.start();
    try (OutputStream input = process.getOutputStream()) {
      input.write((attach + " USE lake\n" + String.join("\n", queries)).getBytes(UTF_8));
    }
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.onExit().join().exitValue()).as(output).isZero();
    return output.lines().toList();
  }
}
