package dev.fdl.serve.internal.rows;

import dev.fdl.CheckResult;
import dev.fdl.FdlException;
import dev.fdl.common.text.CheckText;
import dev.fdl.common.text.Text;

/**
 * How a check fared, for a page. It has no row and no message of DuckDB's, which may hold values or
 * the publisher's paths.
 */
public record CheckLine(
    String name, CheckResult.Outcome outcome, String verdict, String style, String detail) {
  private static final String CANNOT_RUN = "it cannot run";

  public static CheckLine of(CheckResult check) {
    String name = check.name();
    CheckResult.Outcome outcome = check.outcome();
    return switch (outcome) {
      case PASSED -> new CheckLine(name, outcome, "passed", "up", "");
      case SKIPPED -> new CheckLine(name, outcome, "skipped", "meta", "");
      case WARNED ->
          new CheckLine(
              name, outcome, "warns of " + Text.count(check.count(), "row"), "badge warning", "");
      case FAILED ->
          new CheckLine(
              name,
              outcome,
              "failed",
              "down",
              check.detail().startsWith(CANNOT_RUN) ? CANNOT_RUN : check.detail());
    };
  }

  /**
   * Fails if a page's limits or the store stopped the check, so that it tells nothing of the rows.
   */
  static CheckLine ofPreview(CheckResult check) {
    if (check.detail().matches("(?s)" + CANNOT_RUN + ": (Out of Memory|IO|HTTP) Error.*")) {
      throw new FdlException("The check " + CheckText.of(check), "Merge with --dry-run to run it.");
    }
    return of(check);
  }
}
