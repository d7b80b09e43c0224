package dev.fdl.cli.base;

import dev.fdl.Repo;
import picocli.CommandLine.Option;

/** The option of every command that makes a version. */
public final class CheckOption {
  @Option(
      names = "--no-check",
      description = "Skip the declared checks. The version's record says so.")
  public boolean skip;

  public Repo applyTo(Repo repo) {
    return skip ? repo.withoutChecks() : repo;
  }
}
