package dev.fdl.cli.write;

import static java.util.stream.Collectors.joining;

import dev.fdl.Resolution;
import dev.fdl.cli.base.Hints;
import dev.fdl.cli.base.Subcommand;
import dev.fdl.common.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Stack;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** {@code --ours} and {@code --theirs}, for every command that can meet a conflict. */
final class SideOptions {
  /** Stands for all tables. It cannot clash with a name, since no argument can hold a NUL. */
  private static final String ALL = "\0";

  @Option(
      names = "--ours",
      arity = "0..1",
      paramLabel = "TABLE",
      preprocessor = AttachedOnly.class,
      description =
          "Where they conflict, keep the working catalog's or the clone's side: in this table, or in all.")
  List<String> ours = new ArrayList<>();

  @Option(
      names = "--theirs",
      arity = "0..1",
      paramLabel = "TABLE",
      preprocessor = AttachedOnly.class,
      description = "Where they conflict, take the other side: in this table, or in all.")
  List<String> theirs = new ArrayList<>();

  /** Takes a table only after "=", so that {@code --ours WORK} does not swallow the catalog. */
  static final class AttachedOnly implements IParameterPreprocessor {
    @Override
    @SuppressWarnings("JdkObsolete") // The type is picocli's.
    public boolean preprocess(
        Stack<String> args, CommandSpec command, ArgSpec option, Map<String, Object> info) {
      List<String> tables = new ArrayList<>(option.<List<String>>getValue());
      tables.add("=".equals(info.get("separator")) ? args.pop() : ALL);
      option.setValue(tables);
      return true;
    }
  }

  boolean isGiven() {
    return !ours.isEmpty() || !theirs.isEmpty();
  }

  Resolution resolution(Subcommand command) {
    if (ours.contains("") || theirs.contains("")) {
      throw command.misuse(
          "Name a table after \"=\", or leave the \"=\" out to settle all tables.");
    }
    for (String table : ours) {
      if (theirs.stream().map(SideOptions::plain).anyMatch(plain(table)::equals)) {
        throw command.misuse(
            table.equals(ALL)
                ? "Give either --ours or --theirs for all tables, and the other as in --ours=TABLE."
                : "Give either --ours or --theirs for " + Text.quote(table) + ".");
      }
    }
    Resolution resolution =
        ours.contains(ALL)
            ? Resolution.of(Resolution.Side.OURS)
            : theirs.contains(ALL) ? Resolution.of(Resolution.Side.THEIRS) : Resolution.none();
    for (Resolution.Side side : Resolution.Side.values()) {
      for (String table : side == Resolution.Side.OURS ? ours : theirs) {
        resolution = table.equals(ALL) ? resolution : resolution.with(table, side);
      }
    }
    return resolution;
  }

  private static String plain(String table) {
    return table.replace("\"", "").toLowerCase(Locale.ROOT).replaceFirst("^main\\.", "");
  }

  /** These options as they were given, to add to a command in a hint. */
  String typed() {
    return typed("--ours", ours) + typed("--theirs", theirs);
  }

  private static String typed(String option, List<String> tables) {
    return tables.stream()
        .map(table -> " " + option + (table.equals(ALL) ? "" : "=" + Hints.word(table)))
        .collect(joining());
  }

  /** The ways to run a command again so that it settles the remaining conflicts too. */
  List<String> settling(String again) {
    // A conflict that is left after one side won in all tables is not one that a side can settle.
    return ours.contains(ALL) || theirs.contains(ALL)
        ? List.of()
        : List.of(again + typed() + " --ours", again + typed() + " --theirs");
  }
}
