package dev.fdl.internal.verify;

import dev.fdl.FdlException;
import dev.fdl.VersionId;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.soundness.Invariants;
import dev.fdl.internal.ducklake.soundness.TrialAttach;
import dev.fdl.internal.engine.Engines;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Versions;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.TreeSet;
import java.util.function.Consumer;

/** Checks that DuckLake can open the version of each ref. */
final class OpenCheck {
  private static final String WAY_OUT =
      ". Revert its branch to an earlier version, or move its tag";

  private OpenCheck() {}

  static void run(Versions versions, Collection<VersionId> tips, Findings findings)
      throws IOException {
    Engines engines = versions.repo().engines();
    boolean triedAll = true;
    for (VersionId id : new TreeSet<>(tips)) {
      try {
        VersionRecord record = versions.get(id);
        Consumer<String> report =
            problem -> findings.addContent(record.catalog().key(), problem + WAY_OUT, id);
        triedAll &= versions.fromCatalog(record, catalog -> check(catalog, engines, report));
      } catch (FdlException unreadable) {
        // The checks of records and catalogs report that.
      }
    }
    if (!triedAll) {
      findings.warn(
          Layout.VERSIONS,
          "was checked without attaching any version, since DuckDB's ducklake extension is not installed");
    }
  }

  /** Returns false if the extension was needed and is absent. */
  private static boolean check(Catalog catalog, Engines engines, Consumer<String> report)
      throws SQLException {
    List<Invariants.Violation> violations = new ArrayList<>(Invariants.ofDefinitions(catalog));
    violations.addAll(Invariants.ofFiles(catalog));
    violations.forEach(violation -> report.accept("is a broken lake: " + violation.problem()));
    if (!violations.isEmpty()) {
      return true;
    }
    TrialAttach.Result trial = TrialAttach.of(catalog.file(), engines);
    if (trial instanceof TrialAttach.Failed failed) {
      report.accept("does not open in DuckDB: " + failed.reason());
    }
    return !(trial instanceof TrialAttach.NotTried);
  }
}
