package dev.fdl.packaging.build;

import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Completion scripts for the shells that picocli has no generator for. */
public final class Completions {
  private Completions() {}

  public static String zsh(CommandSpec fdl) {
    StringBuilder commands = new StringBuilder();
    StringBuilder cases = new StringBuilder();
    for (CommandLine line : fdl.subcommands().values()) {
      CommandSpec command = line.getCommandSpec();
      commands.append("  " + quoted(command.name() + ":" + ManPage.summary(command)) + "\n");
      cases.append("  " + command.name() + ") _arguments" + zshOptions(command));
      cases.append(" '*:file:_files' ;;\n");
    }
    return """
        #compdef fdl
        local -a commands=(
        %s)
        local context state state_descr line
        local -A opt_args
        _arguments%s '1: :{_describe command commands}' '*:: :->rest' && return
        [[ $state == rest ]] || return
        case $words[1] in
        %sesac
        """
        .formatted(commands, zshOptions(fdl), cases);
  }

  private static String zshOptions(CommandSpec command) {
    StringBuilder specs = new StringBuilder();
    for (OptionSpec option : command.options()) {
      String help = ManPage.sentence(option.description()).replaceAll("[\\[\\]\\\\]", "\\\\$0");
      String value = option.arity().max() > 0 ? ":value:_files" : "";
      for (String name : option.hidden() ? new String[0] : option.names()) {
        specs.append(" \\\n    " + quoted(name + "[" + help + "]" + value));
      }
    }
    return specs.toString();
  }

  public static String fish(CommandSpec fdl) {
    StringBuilder script = new StringBuilder(fishOptions(fdl, "__fish_use_subcommand"));
    for (CommandLine line : fdl.subcommands().values()) {
      CommandSpec command = line.getCommandSpec();
      script.append("complete -c fdl -f -n __fish_use_subcommand -a " + command.name());
      script.append(" -d " + quoted(ManPage.summary(command)) + "\n");
      script.append(fishOptions(command, "'__fish_seen_subcommand_from " + command.name() + "'"));
    }
    return script.toString();
  }

  private static String fishOptions(CommandSpec command, String condition) {
    StringBuilder lines = new StringBuilder();
    for (OptionSpec option : command.options()) {
      if (!option.hidden()) {
        lines.append("complete -c fdl -n " + condition);
        for (String name : option.names()) {
          lines.append(
              name.startsWith("--") ? " -l " + name.substring(2) : " -s " + name.substring(1));
        }
        lines.append(option.arity().max() > 0 ? " -r" : "");
        lines.append(" -d " + quoted(ManPage.sentence(option.description())) + "\n");
      }
    }
    return lines.toString();
  }

  private static String quoted(String text) {
    return "'" + text.replace("'", "'\\''") + "'";
  }
}
