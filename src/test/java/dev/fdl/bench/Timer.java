package dev.fdl.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.common.errors.Errors;
import dev.fdl.testing.Cli;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs pieces of work in alternation, and keeps each one's times. */
final class Timer {
  static final int ROUNDS = Integer.getInteger("fdl.rounds", 5);

  interface Work {
    void run() throws Exception;
  }

  private final Map<String, List<Double>> seconds = new LinkedHashMap<>();
  private final Map<String, List<Double>> cpuSeconds = new LinkedHashMap<>();

  void time(String name, Work work) throws Exception {
    double cpu = cpuSoFar();
    long start = System.nanoTime();
    work.run();
    seconds.computeIfAbsent(name, n -> new ArrayList<>()).add((System.nanoTime() - start) / 1e9);
    cpuSeconds.computeIfAbsent(name, n -> new ArrayList<>()).add(cpuSoFar() - cpu);
  }

  /** The processor time of this process and of its children that have ended. Only Linux tells. */
  private static double cpuSoFar() throws IOException {
    Path stat = Path.of("/proc/self/stat");
    if (!Files.exists(stat)) {
      return Double.NaN;
    }
    return Arrays.stream(Files.readString(stat).split(" "))
            .skip(13)
            .limit(4)
            .mapToLong(Long::parseLong)
            .sum()
        / 100.0;
  }

  /** Times a whole fdl process, under its command's name. */
  void time(Cli fdl, String... arguments) throws Exception {
    time(arguments[0], () -> fdl.run(arguments).ok());
  }

  /**
   * The same, and returns the megabytes of the high-water mark that Linux keeps for the process.
   */
  long timeAndPeak(Cli fdl, String... arguments) throws Exception {
    Pattern peak = Pattern.compile("VmHWM:\\s+(\\d+) kB");
    AtomicLong kilobytes = new AtomicLong();
    time(
        arguments[0],
        () -> {
          Process process = fdl.start(arguments);

          Thread drain =
              new Thread(
                  () ->
                      Errors.run(
                          () ->
                              process
                                  .getInputStream()
                                  .transferTo(OutputStream.nullOutputStream())));
          drain.start();
          while (!process.waitFor(5, TimeUnit.MILLISECONDS)) {
            try {
              Matcher status =
                  peak.matcher(Files.readString(Path.of("/proc/" + process.pid() + "/status")));
              if (status.find()) {
                kilobytes.set(Long.parseLong(status.group(1)));
              }
            } catch (IOException endedOrNotLinux) {
              // The last reading stands.
            }
          }
          assertThat(process.exitValue()).isZero();
        });
    return kilobytes.get() / 1000;
  }

  Set<String> names() {
    return seconds.keySet();
  }

  double median(String name) {
    return median(seconds.get(name));
  }

  /** Compares the sums of some medians, by the clock and by processor time. */
  void compare(String what, List<String> measured, List<String> baseline) {
    ratio(what + ", s", sum(seconds, measured), sum(seconds, baseline));
    ratio(what + ", CPU s", sum(cpuSeconds, measured), sum(cpuSeconds, baseline));
  }

  private static double sum(Map<String, List<Double>> times, List<String> names) {
    return names.stream().mapToDouble(name -> median(times.get(name))).sum();
  }

  private static double median(List<Double> times) {
    List<Double> sorted = times.stream().sorted().toList();
    return (sorted.get(sorted.size() / 2) + sorted.get((sorted.size() - 1) / 2)) / 2;
  }

  static void ratio(String what, double measured, double baseline) {
    System.out.printf(
        "%-58s %8.3f / %8.3f = %6.2fx%n", what, measured, baseline, measured / baseline);
  }

  /** Compares every command that both have timed. */
  static void scaling(String what, Timer large, Timer small) {
    for (String name : large.names()) {
      ratio(name + ", " + what + ", s", large.median(name), small.median(name));
    }
  }

  /** Runs another program to its end. */
  static void exec(Path folder, String... command) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    if (process.waitFor() != 0) {
      throw new IllegalStateException(List.of(command) + " failed");
    }
  }
}
