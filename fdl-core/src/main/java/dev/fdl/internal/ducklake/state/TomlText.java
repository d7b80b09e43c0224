package dev.fdl.internal.ducklake.state;

import static dev.fdl.common.sql.Sql.identifier;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.fdl.lake.Declarations;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.BinaryOperator;

/** Prints declarations as TOML. */
final class TomlText {
  private TomlText() {}

  static String print(Declared declared) {
    StringBuilder toml = new StringBuilder();
    for (String name : DeclaredToml.TEXTS) {
      Optional.ofNullable(declared.options().get(Declared.PREFIX + name))
          .ifPresent(text -> toml.append(name + " = " + string(text) + "\n"));
    }
    toml.append(declared.allowsBreaking() ? "" : "allow_breaking = false\n");
    toml.append(list("ignore", declared.ignore()));
    for (Declarations.TableRules table : declared.tables()) {
      toml.append(
          "\n[tables."
              + name(
                  (table.schema().equals("main") ? "" : part(table.schema()) + ".")
                      + part(table.name()))
              + "]\n");
      toml.append(list("key", table.key()));
      toml.append(
          table
              .merge()
              .map(rule -> "merge = " + string(rule.name().toLowerCase(Locale.ROOT)) + "\n")
              .orElse(""));
      toml.append(table.storesFiles() ? "store = \"files\"\n" : "");
    }
    declared
        .iceberg()
        .ifPresent(
            rules ->
                toml.append(
                        rules.branches().stream()
                            .map(TomlText::string)
                            .collect(joining(", ", "\n[iceberg]\nbranches = [", "]\n")))
                    .append(rules.base().map(base -> "base = " + string(base) + "\n").orElse("")));
    toml.append(
        section(
            "retention",
            declared.retention(),
            (name, value) -> name.equals("since") ? string(value) : value));
    toml.append(section("checks", declared.checks(), (name, query) -> string(query)));
    toml.append(section("warnings", declared.warnings(), (name, query) -> string(query)));
    return toml.toString().stripLeading();
  }

  private static String list(String name, List<String> texts) {
    return texts.isEmpty()
        ? ""
        : texts.stream().map(TomlText::string).collect(joining(", ", name + " = [", "]\n"));
  }

  private static String section(
      String heading, Map<String, String> settings, BinaryOperator<String> value) {
    StringJoiner lines = new StringJoiner("\n", "\n[" + heading + "]\n", "\n").setEmptyValue("");
    settings.forEach((name, text) -> lines.add(name(name) + " = " + value.apply(name, text)));
    return lines.toString();
  }

  private static String part(String name) {
    return name.contains(".") || name.contains("\"") ? identifier(name) : name;
  }

  private static String name(String name) {
    return name.matches("[A-Za-z0-9_-]+") ? name : string(name);
  }

  /** JSON's escapes are TOML's too, and unlike the library's they leave accents readable. */
  static String string(String text) {
    return '"'
        + new String(JsonStringEncoder.getInstance().quoteAsString(text))
            .replace("\u007f", "\\u007F")
        + '"';
  }
}
