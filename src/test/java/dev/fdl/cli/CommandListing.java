package dev.fdl.cli;

import dev.fdl.cli.base.Fdl;
import dev.fdl.cli.output.Terminal;
import dev.fdl.release.Listing;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/** Lists every command with its flags and arguments, the hidden ones included. */
public final class CommandListing {
  private CommandListing() {}

  public static void main(String[] arguments) {
    current().print();
  }

  public static Listing current() {
    List<String> lines = new ArrayList<>();
    add(
        "fdl",
        Commands.parser(new Fdl(Terminal.system(), Map.of(), Optional.empty())).getCommandSpec(),
        lines);
    return new Listing(lines);
  }

  private static void add(String name, CommandSpec command, List<String> lines) {
    lines.add(name + ": is a command");
    for (OptionSpec option : command.options()) {
      for (String flag : option.names()) {
        lines.add(name + ": " + flag + (option.arity().max() > 0 ? " VALUE" : ""));
      }
      if (option.required()) {
        lines.add(name + ": requires " + option.longestName());
      }
    }
    for (PositionalParamSpec argument : command.positionalParameters()) {
      lines.add(name + ": argument " + argument.index() + " " + argument.paramLabel());
      if (argument.required()) {
        lines.add(name + ": requires argument " + argument.index());
      }
    }
    command
        .subcommands()
        .forEach((word, sub) -> add(name + " " + word, sub.getCommandSpec(), lines));
  }
}
