package dev.fdl.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs the console blocks of a page of the manual. Where the page shows a command's output, that
 * must match.
 */
final class ManualPage {
  private static final Pattern BLOCK = Pattern.compile("(?s)```console\n(.*?)```");
  private static final Pattern WORD = Pattern.compile("'([^']*)'|\"([^\"]*)\"|(\\S+)");

  private ManualPage() {}

  /**
   * {@code places} maps each address on the page to the one that stands in for it. The words that
   * {@code locate} changes are paths.
   */
  static int run(
      String page,
      Shell fdl,
      Map<String, String> places,
      BiFunction<List<String>, Integer, String> locate)
      throws IOException {
    String text = Files.readString(Project.root().resolve("docs").resolve(page));
    for (Map.Entry<String, String> place : places.entrySet()) {
      text = text.replace(place.getKey(), place.getValue());
    }
    List<String> commands =
        BLOCK
            .matcher(text)
            .results()
            .flatMap(block -> Stream.of(block.group(1).split("(?m)^\\$ fdl ")).skip(1))
            .toList();
    for (String command : commands) {
      String[] parts = command.split("\n", 2);
      List<String> words =
          WORD.matcher(parts[0])
              .results()
              .map(word -> word.group(word.group(1) != null ? 1 : word.group(2) != null ? 2 : 3))
              .toList();
      String output =
          fdl.run(
                  IntStream.range(0, words.size())
                      .mapToObj(i -> locate.apply(words, i))
                      .toArray(String[]::new))
              .ok()
              .stdout();
      if (!parts[1].isEmpty()) {
        assertThat(masked(output))
            .as(parts[0])
            .matches(
                Stream.of(masked(parts[1]).split("…", -1))
                    .map(Pattern::quote)
                    .collect(joining(".*")));
      }
    }
    return commands.size();
  }

  private static String masked(String text) {
    return text.replaceAll("\\b\\p{XDigit}{8}(\\p{XDigit}{8})?\\b", "<hex>")
        .replaceAll("\\d{4}-\\d\\d-\\d\\dT[0-9:]+Z", "<time>");
  }
}
