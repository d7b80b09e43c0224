package dev.fdl.cli;

import dev.fdl.Repo;
import dev.fdl.internal.format.Json;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.ops.Errors;
import dev.fdl.store.Store;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "init",
    description = "Start a repository. Harmless when repeated.",
    footer = {"  fdl init towns", "  fdl init s3://my-bucket/towns/"})
final class InitCommand extends Subcommand {
  @Parameters(paramLabel = "REPO", description = "A new or empty folder, or s3://bucket/prefix/.")
  String location;

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description = "The folder for data files, inside the repository. Default: data/.")
  @Nullable String dataDir;

  @Override
  public void run() {
    Store store = fdl.store(location);
    boolean existed = Errors.call(() -> store.stat(Layout.CONFIG).isPresent());
    try (Repo repo =
        dataDir == null
            ? Repo.init(store, fdl.options())
            : Repo.init(store, fdl.options(), dataDir)) {
      print(
          Json.object("location", repo.location(), "created", !existed),
          (existed ? "There is already a repository at " : "Started a repository at ")
              + repo.location());
    }
  }
}
