package dev.fdl.cli.base;

import dev.fdl.FdlException;
import dev.fdl.Repo;
import java.util.List;
import picocli.CommandLine.Parameters;

/** A command whose first argument is a repository. */
public abstract class RepoCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "REPO", description = "The repository.")
  public String location;

  protected final Repo open() {
    return fdl.open(location);
  }

  @Override
  public List<String> waysPast(FdlException failure) {
    return Hints.isRepairable(failure) ? Hints.repair(location) : super.waysPast(failure);
  }
}
