package dev.fdl.stores;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.testing.Jvm;
import java.io.IOException;
import java.util.Map;

/** Runs a class of the tests in a process of its own. */
final class ChildJvm {
  private ChildJvm() {}

  /** The child gets these variables in place of any AWS settings of ours. */
  static Process start(Map<String, String> environment, String... arguments) throws IOException {
    ProcessBuilder builder = Jvm.with(arguments).redirectErrorStream(true);
    builder.environment().keySet().removeIf(name -> name.matches("AWS_.*|JAVA_TOOL_OPTIONS"));
    builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    builder.environment().putAll(environment);
    return builder.start();
  }

  /** Waits for a clean exit, and returns what was printed. */
  static String finish(Process process) throws IOException, InterruptedException {
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }
}
