package dev.fdl.cli;

import dev.fdl.cli.base.Fdl;
import dev.fdl.cli.output.Terminal;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.packaging.build.Completions;
import dev.fdl.packaging.build.ManPage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/**
 * Writes man pages and shell completions from the commands. The build runs it; it is not shipped.
 */
final class Manuals {
  private Manuals() {}

  /** Takes the {@code share} folder and fdl's version. */
  public static void main(String[] arguments) throws IOException {
    Path share = Path.of(arguments[0]);
    CommandLine line = Commands.parser(new Fdl(Terminal.system(), Map.of(), Optional.empty()));
    CommandSpec fdl = line.getCommandSpec();
    write(share.resolve("bash-completion/completions/fdl"), AutoComplete.bash("fdl", line));
    write(share.resolve("zsh/site-functions/_fdl"), Completions.zsh(fdl));
    write(share.resolve("fish/vendor_completions.d/fdl.fish"), Completions.fish(fdl));
    writePages(share.resolve("man/man1"), fdl, arguments[1]);
  }

  private static void writePages(Path folder, CommandSpec command, String version)
      throws IOException {
    write(folder.resolve(command.qualifiedName("-") + ".1"), ManPage.of(command, version));
    for (CommandLine subcommand : command.subcommands().values()) {
      writePages(folder, subcommand.getCommandSpec(), version);
    }
  }

  private static void write(Path file, String text) throws IOException {
    Files.createDirectories(LocalFiles.parent(file));
    Files.writeString(file, text);
  }
}
