package dev.fdl.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * An interface as lines of the form {@code SUBJECT: FACT}. A fact that starts with {@code requires}
 * is something that users must do. Every other fact is something that they can rely on.
 */
public record Listing(List<String> lines) {
  public static Listing read(Class<?> neighbour, String resource) throws IOException {
    try (InputStream in = requireNonNull(neighbour.getResourceAsStream(resource), resource)) {
      return new Listing(new String(in.readAllBytes(), UTF_8).lines().toList());
    }
  }

  public Set<String> subjects() {
    return lines.stream().map(Listing::subject).collect(toSet());
  }

  /** What a later listing has taken from this one's users, or newly asks of them. */
  public List<String> brokenBy(Listing later) {
    Set<String> subjects = subjects();
    Stream<String> lost =
        lines.stream().filter(line -> !isDemand(line) && !later.lines.contains(line));
    Stream<String> demanded =
        later.lines.stream()
            .filter(line -> isDemand(line) && subjects.contains(subject(line)))
            .filter(line -> !lines.contains(line));
    return Stream.concat(lost.map(line -> "lost " + line), demanded.map(line -> "new " + line))
        .toList();
  }

  public void print() {
    lines.stream().sorted().distinct().forEach(System.out::println);
  }

  private static String subject(String line) {
    return line.substring(0, line.indexOf(": "));
  }

  private static boolean isDemand(String line) {
    return line.contains(": requires ");
  }
}
