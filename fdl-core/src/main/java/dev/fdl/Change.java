package dev.fdl;

import java.util.Optional;

/**
 * One difference between two lakes.
 *
 * @param kind such as {@code add_column} or {@code change_data}; docs/history.md lists them. Later
 *     releases may add more.
 * @param scope {@code table}, {@code view}, {@code macro}, {@code schema} or {@code lake}
 * @param name of that object, after any rename, such as {@code main.towns}
 * @param column for a change to a column: its name, or a field's dotted path
 * @param from the earlier name, type or value, where one applies
 * @param to the later one
 * @param data for {@code change_data}, and for a table that is created, replaced or dropped
 * @param breaking whether a query that worked before may now fail
 */
public record Change(
    String kind,
    String scope,
    String name,
    Optional<String> column,
    Optional<String> from,
    Optional<String> to,
    Optional<Data> data,
    boolean breaking) {
  /** False if it tells only that a table's rows are stored in other files. */
  public boolean isOfDefinition() {
    return !kind.equals("change_data") && !kind.equals("replace_table");
  }

  /** How a table's live files differ. A file with new deletes counts as changed. */
  public record Data(
      Size before, Size after, long filesAdded, long filesRemoved, long filesChanged) {}
}
