package dev.fdl.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.cli.output.Terminal;
import dev.fdl.testing.Cli;
import dev.fdl.testing.Duck;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Runs commands in this process, with {@code ~} standing for a folder in arguments and output. */
final class Shell {
  final Map<String, String> environment = new HashMap<>(Map.of("FDL_AUTHOR", "alice"));
  private final Path folder;

  Shell(Path folder) {
    this.folder = folder;
    Duck.extensionDir().ifPresent(path -> environment.put("FDL_EXTENSION_DIR", path.toString()));
  }

  Cli.Result run(String... words) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int code = run(new Terminal(out, err, false, false), words);
    return new Cli.Result(code, shorten(out), shorten(err));
  }

  int run(Terminal terminal, String... words) {
    String[] args =
        Arrays.stream(words).map(word -> word.replace("~/", folder + "/")).toArray(String[]::new);
    return Main.run(args, terminal, environment);
  }

  /**
   * Stdout, then stderr with each line marked "!", then a failure's code. Ids and times are masked.
   */
  String transcript(String... words) {
    Cli.Result result = run(words);
    return (result.stdout()
            + result.stderr().replaceAll("(?m)^(?=.)", "! ")
            + (result.exitCode() == 0 ? "" : "exit " + result.exitCode() + "\n"))
        .replaceAll("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}", "<id>")
        .replaceAll("\\b\\p{XDigit}{8}\\b", "<end>")
        .replaceAll("@\\p{XDigit}{16}\\b", "<pin>")
        .replaceAll("\\d{4}-\\d\\d-\\d\\dT[0-9:.]+Z", "<time>");
  }

  /** Starts {@code ~/repo} and checks out {@code ~/work}. */
  Shell withCheckout() {
    run("init", "~/repo").ok();
    run("checkout", "~/repo", "~/work").ok();
    return this;
  }

  private String shorten(ByteArrayOutputStream text) {
    return text.toString(UTF_8).replace(folder + "/", "~/");
  }
}
