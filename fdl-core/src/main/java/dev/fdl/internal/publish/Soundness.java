package dev.fdl.internal.publish;

import dev.fdl.FdlException;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.soundness.Invariants;
import dev.fdl.internal.ducklake.soundness.Invariants.Violation;
import dev.fdl.internal.ducklake.soundness.TrialAttach;
import dev.fdl.internal.storage.Storage;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.StringJoiner;

/** Refuses a catalog that readers could not open. DuckLake itself sometimes writes one. */
final class Soundness {
  private Soundness() {}

  /**
   * Definitions that the parent has too are not checked again, so a change of rows stays quick.
   *
   * @return whether they differ from the parent's
   */
  static boolean requireRules(Catalog catalog, Optional<Catalog> parent) throws SQLException {
    boolean isRedefined =
        parent.isEmpty() || !Invariants.haveSameDefinitions(parent.get(), catalog);
    List<Violation> violations = new ArrayList<>();
    if (isRedefined) {
      violations.addAll(Invariants.ofDefinitions(catalog));
    }
    violations.addAll(Invariants.ofFiles(catalog));
    if (!violations.isEmpty()) {
      throw broken(violations);
    }
    return isRedefined;
  }

  /** Has DuckLake attach a sealed catalog. Returns false, and says so, if it is not installed. */
  static boolean requireOpens(Catalog catalog, Storage repo) throws SQLException {
    TrialAttach.Result trial = TrialAttach.of(catalog.file(), repo.engines());
    if (trial instanceof TrialAttach.Failed failed) {
      throw unopenable(catalog, failed.reason(), repo);
    }
    if (trial instanceof TrialAttach.NotTried) {
      repo.progress()
          .note(
              "Skipped one check, the trial ATTACH: the ducklake extension for fdl's own DuckDB is not installed."
                  + " Any fdl sql command installs it, and the next commit then makes up for the check.");
    }
    return trial instanceof TrialAttach.Opened;
  }

  private static FdlException broken(List<Violation> violations) {
    StringJoiner repairs = new StringJoiner("\n");
    violations.forEach(
        violation ->
            repairs.add("  " + violation.repair() + " -- " + Text.oneLine(violation.effect())));
    return new FdlException(
        "DuckLake's catalog is broken, so readers could not use this version:"
            + Text.indentedList(violations.stream().map(Violation::problem).toList()),
        "To keep the rest of the work, repair the working catalog and commit again. If the fault came from"
            + " another version, check that out first. In a new DuckDB, attach the working catalog's file"
            + " with (TYPE sqlite), USE it, and run:\n"
            + repairs);
  }

  private static FdlException unopenable(Catalog catalog, String reason, Storage repo)
      throws SQLException {
    OptionalLong sound = TrialAttach.lastThatOpens(catalog, repo.engines());
    String problem = "DuckDB could not open this version: " + reason;
    if (sound.isEmpty()) {
      return new FdlException(
          problem, "Undo the change to DuckLake's own tables that this names, or check out again.");
    }
    return new FdlException(
        problem
            + "\nIt opened until this change: "
            + Text.oneLine(TrialAttach.changesAfter(catalog, sound.getAsLong())),
        ("To keep the work before that change, add SNAPSHOT_VERSION %d to the working catalog's ATTACH."
                + " Check out a second working catalog, attach it under another name, and copy the tables over.")
            .formatted(sound.getAsLong()));
  }
}
