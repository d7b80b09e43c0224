package dev.fdl.cli.write;

import dev.fdl.Repo;
import dev.fdl.cli.base.LakeCommand;
import dev.fdl.cli.input.TextFile;
import dev.fdl.cli.output.Views;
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
public final class DeclareCommand extends LakeCommand {

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "FILE",
      description = "Replaces all declarations. To remove them, it holds only 'none = true'.")
  @Nullable Path file;

  @Override
  public void run() {
    if (file != null && work().isEmpty()) {
      throw misuse(target + " is not a working catalog. Check one out, declare there, and commit.");
    }
    try (Repo repo = open()) {
      if (file != null) {
        print(
            Views.declared(repo.declare(work().orElseThrow(), TextFile.toml(file))),
            "Declared. The next commit checks and publishes it.");
        return;
      }
      Declarations declared = work().map(repo::declarations).orElseGet(() -> ofVersion(repo));
      if (json) {
        print(Views.declared(declared), "");
      } else if (declared.toToml().isEmpty()) {
        note("Nothing is declared");
      } else {
        terminal().data(declared.toToml());
      }
    }
  }

  private Declarations ofVersion(Repo repo) {
    try (LakeView lake = repo.read(revision.resolve(repo))) {
      return lake.declarations();
    }
  }
}
