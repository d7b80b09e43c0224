package dev.fdl.internal.sheets;

import dev.fdl.common.text.Text;
import java.util.List;
import java.util.stream.IntStream;
import org.dhatim.fastexcel.reader.CellAddress;

/** One row of a workbook or a CSV file. */
interface Line {
  /** From 1, as a spreadsheet counts. */
  long number();

  int width();

  /** What a cell holds, for finding the header. It is empty past the last cell. */
  String text(int position);

  /** A cell as text that its column can read. */
  String value(int position, Column column);

  default List<String> texts() {
    return IntStream.range(0, width()).mapToObj(this::text).toList();
  }

  /** How many of its cells are not blank. */
  default long filled() {
    return texts().stream().filter(text -> !text.isBlank()).count();
  }

  /** Such as {@code Cell B7}. */
  static String cell(long row, int position) {
    return "Cell " + CellAddress.convertNumToColString(position) + row;
  }

  static String cell(long row, int position, String column) {
    return cell(row, position) + " (" + Text.oneLine(column) + ")";
  }
}
