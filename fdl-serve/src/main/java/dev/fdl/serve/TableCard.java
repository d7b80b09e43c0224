package dev.fdl.serve;

import dev.fdl.Size;
import dev.fdl.Version;
import dev.fdl.common.text.Text;
import dev.fdl.lake.Table;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A table, with its numbers in words.
 *
 * @param link to its own page or, if it has none, to its place on the version's
 */
record TableCard(
    String anchor,
    String link,
    boolean hasPage,
    String name,
    String note,
    String rows,
    String facts,
    String key,
    List<Column> columns,
    boolean open) {
  private static final int OPEN_AT_FIRST = 6;

  record Column(
      String name, String type, boolean required, boolean inKey, Optional<String> comment) {}

  static List<TableCard> of(Version version, VersionDetails.Contents contents, boolean hasPages) {
    return IntStream.range(0, contents.tables().size())
        .mapToObj(i -> of(version, contents, i, hasPages))
        .toList();
  }

  static TableCard of(
      Version version, VersionDetails.Contents contents, int position, boolean hasPage) {
    Table table = contents.tables().get(position);
    List<String> key = contents.keyOf(table);
    Size size = table.size();
    String anchor = "table-" + (position + 1);
    return new TableCard(
        anchor,
        hasPage
            ? PagePaths.table(version.id(), table) + PagePaths.HTML
            : PagePaths.version(version.id()) + "#" + anchor,
        hasPage,
        SqlNames.of(table),
        table.comment().orElse(""),
        Text.count(size.rows(), "row"),
        String.join(
            " · ",
            Text.count(table.fields().size(), "column"),
            Text.count(size.files(), "file"),
            Text.size(size.bytes())),
        String.join(", ", key),
        table.fields().stream()
            .map(
                field ->
                    new Column(
                        field.name(),
                        field.type().sql(),
                        !field.nullable(),
                        key.stream().anyMatch(field.name()::equalsIgnoreCase),
                        field.comment()))
            .toList(),
        !hasPage && position < OPEN_AT_FIRST);
  }
}
