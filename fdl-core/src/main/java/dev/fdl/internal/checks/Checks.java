package dev.fdl.internal.checks;

import static java.util.stream.Collectors.joining;

import dev.fdl.Change;
import dev.fdl.CheckFailedException;
import dev.fdl.CheckResult;
import dev.fdl.CheckResult.Outcome;
import dev.fdl.common.text.CheckText;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.state.Comparison;
import dev.fdl.internal.ducklake.state.Declared;
import dev.fdl.internal.ducklake.state.TableState;
import dev.fdl.internal.format.CheckSummary;
import dev.fdl.internal.format.CheckSummary.Note;
import dev.fdl.internal.format.CheckSummary.Warned;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.rows.RowEngine;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs all that a catalog declares of itself: its keys, its queries, and its ban on breaking
 * changes.
 */
public final class Checks {
  /** Starts the name of a key's check. */
  public static final String KEY = "key of ";

  private final RowEngine engine;
  private final Comparison compared;
  private final Declared declared;
  private final Consumer<Connection> limiter;

  /** The states must come from sealed catalogs of the engine's. */
  public Checks(RowEngine engine, Comparison compared) {
    this(engine, compared, connection -> {});
  }

  /** The limiter is given each DuckDB before declared queries run in it. */
  public Checks(RowEngine engine, Comparison compared, Consumer<Connection> limiter) {
    this.limiter = limiter;
    this.engine = engine;
    this.compared = compared;
    this.declared = Declared.of(compared.after().state());
  }

  /** The names of the checks that a version is known to pass. */
  public static List<String> passedBy(VersionRecord version) {
    return CheckSummary.of(version).passed();
  }

  /** Says that the checks were not run, if there are any. */
  public Note override() {
    return new Note(
        Optional.of(new CheckSummary(List.of(), List.of(), true, Optional.empty()))
            .filter(summary -> declared.hasChecks()));
  }

  /** Refuses a version that fails any check. A merge must also pass the checks that it removes. */
  public Note require(List<String> passedByParent, boolean isMerge)
      throws IOException, SQLException {
    List<CheckResult> results = isMerge ? ofMerge(passedByParent) : run(passedByParent);
    List<CheckResult> failed = new ArrayList<>(results);
    failed.removeIf(result -> result.outcome() != Outcome.FAILED);
    if (!failed.isEmpty()) {
      throw new CheckFailedException(
          Text.count(failed.size(), "check")
              + " failed"
              + failed.stream()
                  .map(check -> "\n  " + CheckText.of(check).replace("\n", "\n  "))
                  .collect(joining()),
          failed);
    }
    List<Warned> warned = new ArrayList<>();
    for (CheckResult result : results) {
      if (result.outcome() == Outcome.WARNED) {
        warned.add(new Warned(result.name(), result.count()));
        engine.repo().progress().note("warning: " + CheckText.of(result));
      }
    }
    return new Note(
        Optional.of(
                new CheckSummary(
                    names(results, Outcome.PASSED),
                    names(results, Outcome.SKIPPED),
                    false,
                    warned.isEmpty() ? Optional.empty() : Optional.of(warned)))
            .filter(summary -> !results.isEmpty()));
  }

  /** The results of its own checks, and the failures of those that the merge removes. */
  public List<CheckResult> ofMerge(List<String> passedByParent) throws IOException, SQLException {
    List<CheckResult> results = run(passedByParent);
    Declared removed =
        Declared.removed(compared.before().orElseThrow().state(), compared.after().state());
    run(removed, passedByParent).stream()
        .filter(result -> result.outcome() == Outcome.FAILED)
        .map(Checks::asRemoved)
        .forEach(results::add);
    return results;
  }

  private static CheckResult asRemoved(CheckResult result) {
    return new CheckResult(
        result.name(),
        result.outcome(),
        result.detail()
            + ". The merge removes or changes this check, but must pass it. To do without, remove it from this branch first",
        result.columns(),
        result.rows());
  }

  private static List<String> names(List<CheckResult> results, Outcome outcome) {
    return results.stream()
        .filter(result -> result.outcome() == outcome)
        .map(CheckResult::name)
        .toList();
  }

  /** A key that the parent passed is checked only on the rows that are new since. */
  public List<CheckResult> run(List<String> passedByParent) throws IOException, SQLException {
    return run(declared, passedByParent);
  }

  private List<CheckResult> run(Declared rules, List<String> passedByParent)
      throws IOException, SQLException {
    List<CheckResult> results = new ArrayList<>();
    if (!rules.allowsBreaking()) {
      results.add(breakingChanges());
    }
    for (TableState table : compared.after().tables()) {
      List<String> key = rules.keyOf(table);
      if (!key.isEmpty()) {
        Optional<TableState> sound =
            compared
                .before()
                .filter(before -> before.state().tables().containsKey(table.uuid()))
                .map(before -> before.table(table.uuid()))
                .filter(old -> passedByParent.contains(KeyCheck.nameFor(old.qualifiedName())));
        results.add(new KeyCheck(engine, table, key).run(sound));
      }
    }
    if (!rules.checks().isEmpty() || !rules.warnings().isEmpty()) {
      results.addAll(QueryChecks.run(engine, compared, rules, limiter));
    }
    return results;
  }

  private CheckResult breakingChanges() {
    List<List<@Nullable String>> rows = new ArrayList<>();
    for (Change change : compared.changes()) {
      if (change.breaking()) {
        rows.add(
            List.of(
                change.name(),
                (change.kind().replace('_', ' ') + " " + change.column().orElse("")).strip()));
      }
    }
    return rows.isEmpty()
        ? new CheckResult("allow_breaking", Outcome.PASSED, "")
        : new CheckResult(
            "allow_breaking",
            Outcome.FAILED,
            Text.count(rows.size(), "change") + " could break readers' queries",
            List.of("name", "change"),
            rows.stream().limit(FirstRows.SHOWN).toList());
  }
}
