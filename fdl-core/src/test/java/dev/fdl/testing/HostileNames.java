package dev.fdl.testing;

import java.util.ArrayList;
import java.util.List;

/** Column names that could be mistaken for DuckLake's or fdl's own. */
public final class HostileNames {
  private static final List<String> OF_A_ROWS_PLACE =
      List.of("filename", "file_row_number", "rowid", "file_index", "snapshot_id", "place");

  private HostileNames() {}

  /** A new list of the names that say where a row lies, and then those that one test adds. */
  public static List<String> and(String... more) {
    List<String> names = new ArrayList<>(OF_A_ROWS_PLACE);
    names.addAll(List.of(more));
    return names;
  }
}
