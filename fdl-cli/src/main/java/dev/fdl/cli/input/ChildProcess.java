package dev.fdl.cli.input;

import dev.fdl.FdlException;
import dev.fdl.cli.output.Terminal;
import dev.fdl.common.text.Text;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs a user's command on fdl's own terminal, and passes fdl's signals on to it. */
public final class ChildProcess {
  private @Nullable Process process;
  private final boolean isOnTerminal;
  private volatile @Nullable String stoppedBy;

  private ChildProcess(boolean isOnTerminal) {
    this.isOnTerminal = isOnTerminal;
  }

  /**
   * Waits for the command, and fails if it does.
   *
   * @param keepsStdout whether its output goes to stderr instead
   */
  public static void run(
      List<String> command,
      Map<String, String> environment,
      Terminal terminal,
      boolean keepsStdout,
      String hint) {
    ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
    builder.environment().putAll(environment);
    if (keepsStdout) {
      builder.redirectOutput(ProcessBuilder.Redirect.PIPE);
    }
    String name = Text.quote(command.get(0));
    terminal.handOver();
    ChildProcess child = new ChildProcess(terminal.isOnScreen());
    int status;
    try (Signals signals = new Signals()) {
      for (String signal :
          File.separatorChar == '/' ? List.of("INT", "TERM", "HUP") : List.of("INT", "TERM")) {
        signals.on(signal, () -> child.pass(signal));
      }
      status = await(child.start(builder), terminal);
    } catch (IOException e) {
      throw new FdlException(
          name
              + " cannot be started: "
              + String.valueOf(e.getMessage()).replaceFirst("(?s).*error[=:] ?\\d+,? ", ""),
          "Give a program and its arguments after --. For a shell's syntax, use: -- sh -c 'COMMAND'",
          e);
    }
    if (child.stoppedBy != null) {
      throw new FdlException(
          "The run was stopped by SIG"
              + child.stoppedBy
              + ", and "
              + name
              + " exited with status "
              + status,
          hint);
    }
    if (status != 0) {
      throw new Failed(name, status, hint);
    }
  }

  /** The command's status was not zero. */
  public static final class Failed extends FdlException {
    private static final long serialVersionUID = 1L;
    public final int status;

    Failed(String name, int status, String hint) {
      super(name + " exited with status " + status, hint);
      this.status = status;
    }
  }

  private synchronized Process start(ProcessBuilder builder) throws IOException {
    process = builder.start();
    if (stoppedBy != null) {
      process.toHandle().destroy();
    }
    return process;
  }

  private static int await(Process process, Terminal terminal) {
    Thread output = new Thread(() -> terminal.relay(process.getInputStream()));
    output.setDaemon(true);
    output.start();
    try {
      int status = process.waitFor();
      // A process that the command left running may hold the pipe open for good.
      output.join(5000);
      return status;
    } catch (InterruptedException e) {
      process.toHandle().destroy();
      Thread.currentThread().interrupt();
      throw new FdlException("The run was interrupted", "Run it again.", e);
    }
  }

  /**
   * A terminal sends Ctrl-C to the command too, which may be a SQL shell that only cancels a query.
   */
  private synchronized void pass(String signal) {
    if (signal.equals("INT") && isOnTerminal) {
      return;
    }
    stoppedBy = signal;
    if (process == null) {
      return;
    }
    try {
      new ProcessBuilder("sh", "-c", "kill -s " + signal + " " + process.pid()).start();
    } catch (IOException noShell) {
      process.toHandle().destroy();
    }
  }
}
