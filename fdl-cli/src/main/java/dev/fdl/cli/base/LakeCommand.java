package dev.fdl.cli.base;

import dev.fdl.FdlException;
import dev.fdl.Repo;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A command that reads either a working catalog or one version of a repository. */
public abstract class LakeCommand extends Subcommand {
  @Parameters(
      index = "0",
      paramLabel = "WORK|REPO",
      description = "A working catalog or a repository.")
  protected String target;

  @Mixin protected RevisionOptions revision;

  /** The working catalog, unless a repository was given. */
  protected final Optional<Path> work() {
    boolean working = !target.contains("://") && Files.isRegularFile(Path.of(target));
    if (working && revision.isGiven()) {
      throw misuse("A working catalog has no versions to pick from. Give its repository instead.");
    }
    return working ? Optional.of(Path.of(target)) : Optional.empty();
  }

  protected final Repo open() {
    return fdl.open(work().map(Repo::locationOf).orElse(target));
  }

  @Override
  public final List<String> waysPast(FdlException failure) {
    return Hints.isRepairable(failure) && work().isEmpty()
        ? Hints.repair(target)
        : super.waysPast(failure);
  }
}
