package dev.fdl;

import java.sql.Connection;
import java.util.List;
import java.util.function.Consumer;

/**
 * What a version has changed since its merge base with another, and what a merge into that one
 * would do. Nothing is written to the repository, which may be read-only.
 */
public interface MergePreview extends LakeDiff {
  /** What a merge would stop at. */
  List<Conflict> conflicts();

  /**
   * What the merge would change, which leaves out what the other version has already. Where they
   * conflict, the other keeps its own. It is closed along with this object.
   */
  LakeDiff result();

  /**
   * Runs the declared checks on the result as the merge would, with those that it removes.
   *
   * @param limiter is given each DuckDB before declared queries run in it, to set its limits or to
   *     close it later
   */
  List<CheckResult> checks(Consumer<Connection> limiter);
}
