package dev.fdl.internal.verify;

import dev.fdl.FdlException;
import dev.fdl.VersionId;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.Text;
import dev.fdl.internal.format.Assurance;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.publish.StatisticsAudit;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.Key;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Set;

/** Looks for false statistics in the refs' versions, and in those that were never corrected. */
final class StatisticsCheck {
  private StatisticsCheck() {}

  /**
   * A branch's tip can be replaced, so its faults are added to the findings. No other version can
   * be changed, and the faults of those are returned as warnings.
   */
  static void run(Versions versions, HistoryCheck history, Findings findings) throws IOException {

    // Skip damaged versions: with a file lost, even true statistics cannot be proved.
    Set<VersionId> damaged = findings.affected();
    try (StatisticsAudit audit = new StatisticsAudit(versions)) {
      for (VersionRecord version : history.records()) {
        if (history.isExpired(version.id())
            || damaged.contains(version.id())
            || (Assurance.of(version).hasTrueStatistics()
                && !history.tips().contains(version.id()))) {
          continue;
        }
        Key catalog = version.catalog().key();
        try {
          Set<String> columns = audit.falseColumns(version);
          String problem =
              "of %s has false statistics, or ones that cannot be proved, by which DuckDB can miss rows of %s. "
                  .formatted(version.label(), Text.cut(String.join(", ", columns), 300));
          if (!columns.isEmpty() && history.isBranchTip(version.id())) {
            findings.addContent(
                catalog,
                problem + "To correct them, check out its branch and commit, even with no change",
                version.id());
          } else if (!columns.isEmpty()) {
            findings.warn(
                catalog.path(),
                problem + "For a corrected copy, check it out and commit it to a new branch");
          }
        } catch (SQLException | FdlException e) {
          // A prune may have expired it meanwhile, and the finding then goes.
          findings.addContent(
              catalog,
              "has statistics that cannot be checked: "
                  + (e instanceof SQLException failure ? Sql.reason(failure) : e.getMessage()),
              version.id());
        }
      }
    }
    findings.dropExpired(versions);
  }
}
