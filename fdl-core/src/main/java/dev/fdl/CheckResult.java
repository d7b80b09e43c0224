package dev.fdl;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a version fared in one of its declared checks.
 *
 * @param name as declared, or {@code key of main.towns}, or {@code allow_breaking}
 * @param detail why it failed or was skipped; empty if it passed
 * @param rows the first ten that fail it, as text, under {@code columns}. SQL's NULL is null.
 * @param count how many rows a warning found. Zero for any other outcome
 */
public record CheckResult(
    String name,
    Outcome outcome,
    String detail,
    List<String> columns,
    List<List<@Nullable String>> rows,
    long count)
    implements Serializable {
  /** A check is skipped if it reads a table that the version before lacks. */
  public enum Outcome {
    PASSED,
    FAILED,
    SKIPPED,
    /** A declared warning found rows, which stops nothing. */
    WARNED
  }

  public CheckResult(String name, Outcome outcome, String detail) {
    this(name, outcome, detail, List.of(), List.of());
  }

  public CheckResult(
      String name,
      Outcome outcome,
      String detail,
      List<String> columns,
      List<List<@Nullable String>> rows) {
    this(name, outcome, detail, columns, rows, 0);
  }

  public static CheckResult warning(
      String name, long count, List<String> columns, List<List<@Nullable String>> rows) {
    return new CheckResult(
        name,
        Outcome.WARNED,
        "it warns of " + count + (count == 1 ? " row" : " rows"),
        columns,
        rows,
        count);
  }
}
