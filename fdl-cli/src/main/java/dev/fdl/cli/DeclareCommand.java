package dev.fdl.cli;

import dev.fdl.FdlException;
import dev.fdl.Repo;
import dev.fdl.common.text.Malformed;
import dev.fdl.common.text.Text;
import dev.fdl.lake.Declarations;
import dev.fdl.lake.LakeView;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "declare",
    description =
        "Set a working catalog's keys, checks and description from a TOML file, or print them.",
    footer = {"  fdl declare work.sqlite lake.toml", "  fdl declare towns > lake.toml"})
final class DeclareCommand extends LakeCommand {
  private static final int MOST_BYTES = 1 << 20;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "FILE",
      description = "Replaces all declarations. To remove them, it holds only 'none = true'.")
  @Nullable Path file;

  /** TOML is always UTF-8. */
  static String read(Path file) {
    byte[] bytes = TextFile.bytes(file, MOST_BYTES, "Shorten it. A long check can read a view.");
    try {
      return Text.utf8(bytes, file.toString());
    } catch (Malformed e) {
      throw new FdlException(file + " is not UTF-8, as TOML must be", "Save it as UTF-8.", e);
    }
  }

  @Override
  public void run() {
    if (file != null && work().isEmpty()) {
      throw misuse(target + " is not a working catalog. Check one out, declare there, and commit.");
    }
    try (Repo repo = open()) {
      if (file != null) {
        print(
            Views.declared(repo.declare(work().orElseThrow(), read(file))),
            "Declared. The next commit checks and publishes it.");
        return;
      }
      Declarations declared =
          work()
              .map(repo::declarations)
              .orElseGet(
                  () -> {
                    try (LakeView lake = repo.read(repo.resolve(revision.revision()))) {
                      return lake.declarations();
                    }
                  });
      if (json) {
        print(Views.declared(declared), "");
      } else if (declared.toToml().isEmpty()) {
        terminal().note("Nothing is declared");
      } else {
        terminal().data(declared.toToml());
      }
    }
  }
}
