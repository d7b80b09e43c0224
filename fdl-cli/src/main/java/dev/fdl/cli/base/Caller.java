package dev.fdl.cli.base;

import dev.fdl.Job;
import dev.fdl.Progress;
import dev.fdl.Repo;
import java.util.function.Supplier;

/** A program that has commands run in its worker, rather than in a process each. */
public interface Caller {
  /** Opens a repository, whose engines stay warm after it is closed. */
  Repo open(String location, Supplier<Repo> anew);

  Progress progress();

  /** The job of a {@code run}, which the caller does itself. */
  Job job();
}
