package dev.fdl.cli.base;

import static java.util.stream.Collectors.toCollection;

import dev.fdl.CheckFailedException;
import dev.fdl.FdlException;
import dev.fdl.OutcomeUnknownException;
import dev.fdl.cli.output.Terminal;
import dev.fdl.cli.rows.CsvPrinter;
import dev.fdl.cli.rows.JsonPrinter;
import dev.fdl.cli.rows.RowPrinter;
import dev.fdl.cli.rows.TablePrinter;
import dev.fdl.common.json.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParentCommand;

/** What every command has: the shared context, and a result as text or as JSON. */
@Command(sortOptions = false, sortSynopsis = false, footerHeading = "%nExamples:%n")
public abstract class Subcommand implements Callable<Integer> {
  @ParentCommand public Fdl fdl;
  @CommandLine.Spec public CommandLine.Model.CommandSpec spec;

  @Option(names = "--json", description = "Print the result as JSON.")
  public boolean json;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  /** A command sets this for a result that is no error, but that scripts must tell apart. */
  protected int exitCode;

  protected abstract void run() throws IOException;

  @Override
  public final Integer call() throws IOException {
    run();
    return exitCode;
  }

  /** The library's hints name an action. These are the commands to type for it. */
  public List<String> waysPast(FdlException failure) {
    if (failure instanceof OutcomeUnknownException unknown && unknown.work().isPresent()) {
      return List.of("fdl push " + Hints.word(unknown.work().get()) + " --rebase");
    }
    return failure instanceof CheckFailedException ? List.of(again("--no-check")) : List.of();
  }

  /** This command with one more option, which goes first because a "--" would end the options. */
  protected final String again(String option) {
    List<String> words =
        typedWords().stream().map(Hints::word).collect(toCollection(ArrayList::new));
    words.add(1, option);
    return "fdl " + String.join(" ", words);
  }

  /** The command's name and arguments, as far as a hint may repeat them. */
  protected List<String> typedWords() {
    return spec.root().commandLine().getParseResult().originalArgs();
  }

  public final Terminal terminal() {
    return fdl.terminal();
  }

  public final void note(String text) {
    terminal().note(text);
  }

  /** Prints the result in the form that was asked for. */
  public final void print(Object asJson, String asText) {
    terminal().result(json ? Json.text(asJson) : asText);
  }

  protected final RowPrinter rowPrinter(boolean csv) {
    if (csv && json) {
      throw misuse("Give either --csv or --json.");
    }
    return csv
        ? new CsvPrinter(terminal())
        : json ? new JsonPrinter(terminal()) : new TablePrinter(terminal());
  }

  public final ParameterException misuse(String problem) {
    return new ParameterException(spec.commandLine(), problem);
  }
}
