package dev.fdl.cli;

import dev.fdl.cli.base.Caller;
import dev.fdl.cli.base.Exits;
import dev.fdl.cli.base.Fdl;
import dev.fdl.cli.output.Terminal;
import dev.fdl.cli.worker.Worker;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine;

/** Starts the command. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    // So that the AWS SDK's own calls, for a role or a login, take the stores' proxy.
    System.getProperties()
        .putIfAbsent(
            "software.amazon.awssdk.http.service.impl", "dev.fdl.stores.SdkNetwork$Service");
    if (args.length == 2 && args[0].equals("worker")) {
      Worker.serve(
          Long.parseLong(args[1]),
          (words, terminal, caller) -> run(words, terminal, System.getenv(), Optional.of(caller)));
    }
    System.exit(run(args, Terminal.system(), System.getenv()));
  }

  static int run(String[] args, Terminal terminal, Map<String, String> environment) {
    return run(args, terminal, environment, Optional.empty());
  }

  private static int run(
      String[] args, Terminal terminal, Map<String, String> environment, Optional<Caller> caller) {
    CommandLine line = Commands.parser(new Fdl(terminal, environment, caller), args);
    line.setOut(terminal.helpWriter());
    line.setParameterExceptionHandler((e, unused) -> Exits.usage(e, terminal));
    line.setExecutionExceptionHandler((e, command, unused) -> Exits.failure(e, command, terminal));
    try {
      int code = line.execute(args);
      terminal.finish();
      return code;
    } catch (OutOfMemoryError | LinkageError | Terminal.OutputFailed e) {
      return Exits.failure(e, line, terminal);
    }
  }
}
