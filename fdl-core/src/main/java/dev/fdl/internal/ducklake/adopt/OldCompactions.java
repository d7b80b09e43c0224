package dev.fdl.internal.ducklake.adopt;

import dev.fdl.FdlException;
import dev.fdl.common.sql.Db;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Guards against what DuckLake's own migration from formats before 0.4 loses. */
final class OldCompactions {
  private OldCompactions() {}

  /**
   * Those formats noted which rows of a compacted file each snapshot had. Migration drops the note,
   * so earlier snapshots would show later rows.
   */
  static void refuseIfHistoryWouldChange(Db catalog) throws SQLException {
    if (!catalog.exists(
        "SELECT 1 FROM pragma_table_info('ducklake_data_file') WHERE name = 'partial_file_info'")) {
      return;
    }
    long whole = 0;
    for (String note :
        catalog.list(
            "SELECT partial_file_info FROM ducklake_data_file WHERE partial_file_info NOT LIKE 'partial_max%'",
            row -> row.getString(1))) {
      for (Matcher snapshot = Pattern.compile("(\\d{1,18}):").matcher(note); snapshot.find(); ) {
        whole = Math.max(whole, Long.parseLong(snapshot.group(1)));
      }
    }
    if (catalog.exists("SELECT 1 FROM ducklake_snapshot WHERE snapshot_id < ?", whole)) {
      throw new FdlException(
          "This lake was compacted in an older DuckLake format. After a migration, its snapshots before "
              + whole
              + " could show rows that were added later",
          ("Attach a copy of the catalog in the DuckDB that wrote it, run CALL"
                  + " ducklake_expire_snapshots('lake', versions => range(%d)::UBIGINT[]), and adopt that copy.")
              .formatted(whole));
    }
  }
}
