package dev.fdl.packaging.build;

import java.util.Locale;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** A command's help as a man page. picocli's own generator writes AsciiDoc, which needs Ruby. */
public final class ManPage {
  private final StringBuilder roff = new StringBuilder();

  private ManPage() {}

  public static String of(CommandSpec command, String version) {
    ManPage page = new ManPage();
    String name = command.qualifiedName("-");
    page.macro(
        "TH %s 1 \"\" \"fdl %s\" \"fdl manual\"".formatted(name.toUpperCase(Locale.ROOT), version));
    page.macro("SH NAME");
    page.text(name + " - " + summary(command));
    page.macro("SH SYNOPSIS");
    Help help = new Help(command, Help.defaultColorScheme(Help.Ansi.OFF));
    page.text(help.synopsis(0).replaceAll("\\s+", " ").strip());
    page.macro("SH DESCRIPTION");
    page.text(sentence(command.usageMessage().description()));
    page.arguments(command);
    if (!command.subcommands().isEmpty()) {
      page.macro("SH COMMANDS");
      command.subcommands().forEach((sub, line) -> page.item(sub, summary(line.getCommandSpec())));
    }
    if (command.usageMessage().footer().length > 0) {
      page.macro("SH EXAMPLES\n.nf");
      String.join("\n", command.usageMessage().footer()).formatted().lines().forEach(page::text);
      page.macro("fi");
    }
    page.macro("SH SEE ALSO");
    page.text(command.parent() == null ? "Each command's page, such as fdl-commit(1)." : "fdl(1)");
    return page.roff.toString();
  }

  private void arguments(CommandSpec command) {
    macro("SH OPTIONS");
    for (ArgSpec parameter : command.positionalParameters()) {
      item(parameter.paramLabel(), sentence(parameter.description()));
    }
    for (OptionSpec option : command.options()) {
      if (!option.hidden()) {
        String value = option.arity().max() > 0 ? " " + option.paramLabel() : "";
        item(String.join(", ", option.names()) + value, sentence(option.description()));
      }
    }
  }

  /** The first line of a command's description. */
  static String summary(CommandSpec command) {
    String[] lines = command.usageMessage().description();
    return lines[0].formatted().lines().findFirst().orElse("").strip();
  }

  static String sentence(String[] lines) {
    return String.join(" ", lines).replace("%n", " ").replace("%%", "%").strip();
  }

  private void item(String term, String description) {
    macro("TP");
    roff.append("\\fB").append(escaped(term)).append("\\fR\n");
    text(description);
  }

  private void macro(String line) {
    roff.append('.').append(line).append('\n');
  }

  private void text(String line) {
    roff.append(line.startsWith(".") ? "\\&" : "").append(escaped(line)).append('\n');
  }

  private static String escaped(String text) {
    return text.replace("\\", "\\e")
        .replace("-", "\\-")
        .replace("'", "\\(aq")
        .replace("~", "\\(ti");
  }
}
