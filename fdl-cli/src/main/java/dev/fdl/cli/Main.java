package dev.fdl.cli;

import dev.fdl.cli.base.Exits;
import dev.fdl.cli.base.Fdl;
import dev.fdl.cli.output.Terminal;
import java.util.Map;
import picocli.CommandLine;

/** Starts the command. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    // So that the AWS SDK's own calls, for a role or a login, take the stores' proxy.
    System.getProperties()
        .putIfAbsent(
            "software.amazon.awssdk.http.service.impl", "dev.fdl.stores.SdkNetwork$Service");
    System.exit(run(args, Terminal.system(), System.getenv()));
  }

  static int run(String[] args, Terminal terminal, Map<String, String> environment) {
    CommandLine line = Commands.parser(new Fdl(terminal, environment), args);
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
