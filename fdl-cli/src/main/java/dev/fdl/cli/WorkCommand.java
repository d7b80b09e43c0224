package dev.fdl.cli;

import dev.fdl.Repo;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command on a working catalog. */
abstract class WorkCommand extends Subcommand {
  static final String ATTACH_AGAIN =
      "A DuckDB that has it attached can go on, but needs a fresh ATTACH for time travel and new options.";

  @Parameters(index = "0", paramLabel = "WORK", description = "The working catalog.")
  Path work;

  @Option(
      names = "--repo",
      paramLabel = "REPO",
      description = "Where its repository is now, if that has moved.")
  @Nullable String location;

  final Repo open() {
    return fdl.open(location == null ? Repo.locationOf(work) : location);
  }
}
