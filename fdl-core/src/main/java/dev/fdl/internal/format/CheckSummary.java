package dev.fdl.internal.format;

import dev.fdl.CheckResult;
import dev.fdl.CheckResult.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The names of the checks that a version passed, and of those that were skipped. {@code overridden}
 * means that none was run.
 */
public record CheckSummary(
    List<String> passed, List<String> skipped, boolean overridden, Optional<List<Warned>> warned) {
  public static final CheckSummary NONE =
      new CheckSummary(List.of(), List.of(), false, Optional.empty());

  /** The member of a record. It has none if it declares no check. */
  public record Note(Optional<CheckSummary> checks) {}

  /** A warning, and how many rows it found. */
  public record Warned(String name, long rows) {}

  public static CheckSummary of(VersionRecord version) {
    return version.json().asLenient(Note.class).checks().orElse(NONE);
  }

  List<CheckResult> results() {
    List<CheckResult> results = new ArrayList<>();
    passed.forEach(name -> results.add(new CheckResult(name, Outcome.PASSED, "")));
    skipped.forEach(name -> results.add(new CheckResult(name, Outcome.SKIPPED, "skipped")));
    warned
        .orElse(List.of())
        .forEach(
            found ->
                results.add(CheckResult.warning(found.name(), found.rows(), List.of(), List.of())));
    return List.copyOf(results);
  }
}
