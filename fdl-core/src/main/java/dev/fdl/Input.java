package dev.fdl;

import java.io.IOException;
import java.util.List;

/**
 * A version of another repository that a job has read.
 *
 * @param name the database as which the job saw it
 * @param repository that one's location
 * @param seq the version's number there
 */
public record Input(String name, String repository, VersionId version, long seq, String pin) {
  /** An input, and what a job needs to read it. {@link Repo#input} makes these. */
  public record Attached(Input input, String attach, SignIn signIn) {}

  /** Gives the statements that let a DuckDB reach an input's store. They may hold keys. */
  @FunctionalInterface
  public interface SignIn {
    List<String> statements() throws IOException;
  }
}
