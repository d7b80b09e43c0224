package dev.fdl.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Runs the built {@code fdl} as a real process, cut off from the developer's own AWS and fdl
 * settings. Immutable: each {@code with} method returns a changed copy.
 */
public final class Cli {
  public static final String AUTHOR = "tester";

  /** Variables that are not inherited. With any of the last three, the JVM writes to stderr. */
  private static final String SCRUBBED =
      "AWS_.*|FDL_.*|JAVA_TOOL_OPTIONS|JDK_JAVA_OPTIONS|_JAVA_OPTIONS";

  private static final Path CACHE = Project.root().resolve("packaging/target/cache");
  private static final AtomicBoolean IS_CACHE_WARM = new AtomicBoolean();

  public record Result(int exitCode, String stdout, String stderr) {
    /** Returns this result, or fails the test with all of it unless the exit code is 0. */
    public Result ok() {
      if (exitCode != 0) {
        throw new AssertionError("Expected exit code 0: " + this);
      }
      return this;
    }
  }

  private final Path program;
  private final Path folder;
  private final Map<String, String> environment;
  private final Duration timeout;

  private Cli(Path program, Path folder, Map<String, String> environment, Duration timeout) {
    this.program = program;
    this.folder = folder;
    this.environment = environment;
    this.timeout = timeout;
  }

  /** An {@code fdl} whose working folder is {@code folder}. */
  public static Cli in(Path folder) {
    Map<String, String> environment = new HashMap<>(System.getenv());
    environment.keySet().removeIf(name -> name.matches(SCRUBBED));
    environment.put("AWS_CONFIG_FILE", "/dev/null");
    environment.put("AWS_SHARED_CREDENTIALS_FILE", "/dev/null");
    environment.put("AWS_EC2_METADATA_DISABLED", "true");
    environment.put("QUERY_FARM_TELEMETRY_OPT_OUT", "1");
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("FDL_AUTHOR", AUTHOR);
    environment.put("FDL_CACHE_DIR", CACHE.toString());
    Duck.extensionDir().ifPresent(path -> environment.put("FDL_EXTENSION_DIR", path.toString()));
    return new Cli(
        Project.distribution().resolve("bin/fdl"), folder, environment, Duration.ofMinutes(2));
  }

  /**
   * Returns the built fdl's cache folder, once its class archive is made. Left to itself, fdl makes
   * that at a low priority, so that on a busy machine every command starts without it.
   */
  public static Path warmCache() {
    if (!IS_CACHE_WARM.getAndSet(true)) {
      in(Project.root())
          .withEnv("FDL_CLASS_ARCHIVE", "now")
          .withTimeout(Duration.ofMinutes(15))
          .run("--version")
          .ok();
    }
    return CACHE;
  }

  public Cli withEnv(String name, String value) {
    return withEnv(Map.of(name, value));
  }

  public Cli withEnv(Map<String, String> variables) {
    Map<String, String> changed = new HashMap<>(environment);
    changed.putAll(variables);
    return new Cli(program, folder, changed, timeout);
  }

  public Cli withoutEnv(String... names) {
    Map<String, String> changed = new HashMap<>(environment);
    List.of(names).forEach(changed::remove);
    return new Cli(program, folder, changed, timeout);
  }

  public Cli withTimeout(Duration timeout) {
    return new Cli(program, folder, environment, timeout);
  }

  /** Runs another program, such as an example or a link to the launcher, in the same way. */
  public Cli withProgram(Path program) {
    return new Cli(program, folder, environment, timeout);
  }

  /** Runs to the end with empty input. At the timeout the process is killed and the test fails. */
  public Result run(String... arguments) {
    try {
      Path stdout = Files.createTempFile("fdl", ".out");
      Path stderr = Files.createTempFile("fdl", ".err");
      try {
        Process process =
            builder(arguments)
                .redirectOutput(stdout.toFile())
                .redirectError(stderr.toFile())
                .start();
        process.getOutputStream().close();
        if (!finishesInTime(process)) {
          throw new AssertionError(
              "%s took over %s. Its stderr: %s"
                  .formatted(List.of(arguments), timeout, text(stderr)));
        }
        return new Result(process.exitValue(), text(stdout), text(stderr));
      } finally {
        Files.delete(stdout);
        Files.delete(stderr);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Starts the process with piped streams and no timeout. The caller must end it. */
  public Process start(String... arguments) {
    try {
      return builder(arguments).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private ProcessBuilder builder(String... arguments) {
    if (program.startsWith(Project.distribution())) {
      warmCache();
    }
    List<String> command = new ArrayList<>(List.of(program.toString()));
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().clear();
    builder.environment().putAll(environment);
    return builder;
  }

  private boolean finishesInTime(Process process) {
    try {
      return process.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    } finally {
      if (process.isAlive()) {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
      }
    }
  }

  private static String text(Path file) throws IOException {
    return new String(Files.readAllBytes(file), UTF_8);
  }
}
