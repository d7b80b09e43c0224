package dev.fdl.testing;

import java.nio.file.Path;
import java.util.List;

/** Starts Java in a process of its own, tuned for a short life, with the tests' temp folder. */
public final class Jvm {
  private Jvm() {}

  /** Runs on the tests' class path. The arguments are options, a main class, and its arguments. */
  public static ProcessBuilder with(String... arguments) {
    return onClassPath(System.getProperty("java.class.path"), arguments);
  }

  public static ProcessBuilder onClassPath(String classPath, String... arguments) {
    ProcessBuilder builder =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir"),
            "-Dfdl.root=" + Project.root(),
            "-cp",
            classPath);
    builder.command().addAll(List.of(arguments));
    return builder;
  }
}
