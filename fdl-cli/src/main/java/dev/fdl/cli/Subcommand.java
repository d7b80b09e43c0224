package dev.fdl.cli;

import dev.fdl.common.json.Json;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParentCommand;

/** What every command has: the shared context, and a result as text or as JSON. */
@Command(sortOptions = false, sortSynopsis = false, footerHeading = "%nExamples:%n")
abstract class Subcommand implements Runnable, CommandLine.IExitCodeGenerator {
  @ParentCommand Fdl fdl;
  @CommandLine.Spec CommandLine.Model.CommandSpec spec;

  @Option(names = "--json", description = "Print the result as JSON.")
  boolean json;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  /** For a result that is printed like any other, but that scripts must tell apart. */
  int exitCode;

  @Override
  public final int getExitCode() {
    return exitCode;
  }

  final Terminal terminal() {
    return fdl.terminal();
  }

  /** Prints the result in the form that was asked for. */
  final void print(Record asJson, String asText) {
    terminal().result(json ? Json.text(asJson) : asText);
  }

  final ParameterException misuse(String problem) {
    return new ParameterException(spec.commandLine(), problem);
  }
}
