package dev.fdl.internal.sheets;

import dev.fdl.common.sql.Db;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;

/** The keys of a sheet's rows. */
final class Keys {
  private Keys() {}

  /**
   * A query for the sheet's rows, each with its key in its columns' types, as {@code k0} and so on.
   */
  static String of(Sheet sheet, CellReader reader) throws IOException, SQLException {
    StringBuilder keys = new StringBuilder("(SELECT *");
    for (Column column : columns(sheet)) {
      keys.append(", " + reader.read(column, sheet.rows(), "true") + " AS k" + column.index());
    }
    return keys + " FROM " + sheet.rows() + ")";
  }

  static List<Column> columns(Sheet sheet) {
    return sheet.columns().stream().filter(Column::isKey).toList();
  }

  /** Refuses new rows that have no key. */
  static void requireGiven(Sheet sheet, CellReader reader, String rows) throws SQLException {
    for (Column column : columns(sheet)) {
      String isBlank =
          sheet.style() == Sheet.Style.TYPED ? "k%d IS NULL" : "coalesce(k%d::VARCHAR, '') = ''";
      reader.refuse(
          column,
          rows,
          isBlank.formatted(column.index()),
          "but each row needs a key",
          "Fill it in, or delete the row if it is no data.");
    }
  }

  /** {@code key} is SQL for one value that stands for a row's key. */
  static void requireDistinct(Db db, Sheet sheet, CellReader reader, String rows, String key)
      throws SQLException {
    if (db.exists("SELECT 1 FROM %s GROUP BY %s HAVING count(*) > 1".formatted(rows, key))) {
      Column first = columns(sheet).get(0);
      reader.refuseWith(
          first,
          "(SELECT *, min(line) OVER (PARTITION BY %s) AS earlier FROM %s)".formatted(key, rows),
          "line > earlier",
          "earlier",
          earlier ->
              "so its row has the same key as that of "
                  + sheet
                      .cell()
                      .apply(Long.valueOf(earlier), first)
                      .transform(cell -> Character.toLowerCase(cell.charAt(0)) + cell.substring(1)),
          "Give each row a key of its own. A spreadsheet may have made two keys alike, such as 07 and 007.");
    }
  }
}
