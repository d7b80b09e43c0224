package dev.fdl.cli.base;

import static java.util.Objects.requireNonNull;

import dev.fdl.CheckFailedException;
import dev.fdl.ConflictException;
import dev.fdl.DamageException;
import dev.fdl.FdlException;
import dev.fdl.OutcomeUnknownException;
import dev.fdl.RefusedException;
import dev.fdl.cli.output.ConflictLines;
import dev.fdl.cli.output.Terminal;
import dev.fdl.cli.output.Views;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.errors.Failures;
import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.sql.Sql;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.InvalidPathException;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

/** Reports a failure, and picks the exit code. */
public final class Exits {
  public static final int ERROR = 1;
  public static final int USAGE = 2;
  public static final int REFUSED = 3;
  static final int UNKNOWN = 4;
  static final int DAMAGE = 5;
  public static final int CHECK = 6;

  private Exits() {}

  public static int usage(ParameterException problem, Terminal terminal) {
    // Unquoted SQL arrives as many words, and one of them may be a secret.
    boolean looseSql =
        problem.getCommandLine().getCommandName().equals("sql")
            && problem instanceof CommandLine.UnmatchedArgumentException extra
            && !extra.isUnknownOption();
    String message =
        looseSql
            ? "Give the SQL as one argument, in quotes."
            : String.valueOf(problem.getMessage());
    terminal.note("error: " + (message.length() > 500 ? message.substring(0, 500) : message));
    if (problem instanceof CommandLine.UnmatchedArgumentException unmatched
        && !looseSql
        && !unmatched.getSuggestions().isEmpty()) {
      terminal.note("hint: Did you mean " + unmatched.getSuggestions().get(0) + "?");
    }
    terminal.note(
        "hint: See " + problem.getCommandLine().getCommandSpec().qualifiedName() + " --help");
    return USAGE;
  }

  public static int failure(Throwable thrown, CommandLine command, Terminal terminal) {
    if (thrown instanceof Terminal.OutputFailed
        && String.valueOf(thrown.getMessage()).contains("Broken pipe")) {
      return ERROR;
    }
    FdlException failure = explain(thrown);
    boolean json = command.getCommand() instanceof Subcommand asked && asked.json;
    String message = Sql.withoutTrace(String.valueOf(failure.getMessage()));
    if (failure instanceof ConflictException conflict) {
      if (json) {
        terminal.result(Json.text(Views.conflicts(conflict.conflicts())));
      }
      // The message's later lines name the same conflicts, without their rows.
      message =
          message.lines().findFirst().orElse("")
              + "\n"
              + String.join("\n", ConflictLines.of(conflict.conflicts()));
    }
    if (failure instanceof CheckFailedException checks && json) {
      terminal.result(Json.text(JsonObject.of("checks", checks.failed())));
    }
    terminal.note("error: " + message);
    terminal.note("hint: " + failure.hint());
    if (command.getCommand() instanceof Subcommand asked) {
      asked.waysPast(failure).forEach(line -> terminal.note("  " + line));
    }
    if (Boolean.getBoolean("fdl.debug")) {
      StringWriter trace = new StringWriter();
      thrown.printStackTrace(new PrintWriter(trace));
      terminal.note(trace.toString());
    }
    return codeOf(failure);
  }

  private static FdlException explain(Throwable thrown) {
    if (thrown instanceof FdlException failure) {
      return failure;
    }
    if (thrown instanceof Terminal.OutputFailed) {
      return new FdlException(
          "The output cannot be written: " + thrown.getMessage(),
          Failures.hintFor(String.valueOf(thrown.getMessage())));
    }
    if (thrown instanceof IOException failure) {
      return Errors.explain(failure);
    }
    if (thrown instanceof UncheckedIOException failure) {
      return Errors.explain(requireNonNull(failure.getCause()));
    }
    if (thrown instanceof InvalidPathException) {
      return new FdlException(String.valueOf(thrown.getMessage()), "Check the path.");
    }
    if (thrown instanceof OutOfMemoryError) {
      return new FdlException(
          "Java ran out of memory", "Give it more, as in FDL_JAVA_OPTS=-Xmx4g, and run it again.");
    }
    return new FdlException(
        "Unexpected failure: " + thrown,
        "Run it again with FDL_JAVA_OPTS=-Dfdl.debug=true, and report what it prints.");
  }

  private static int codeOf(FdlException failure) {
    if (failure instanceof RefusedException) {
      return REFUSED;
    }
    if (failure instanceof CheckFailedException) {
      return CHECK;
    }
    if (failure instanceof OutcomeUnknownException) {
      return UNKNOWN;
    }
    return failure instanceof DamageException ? DAMAGE : ERROR;
  }
}
