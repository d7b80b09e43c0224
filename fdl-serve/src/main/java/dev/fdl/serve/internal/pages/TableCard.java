package dev.fdl.serve.internal.pages;

import dev.fdl.VersionId;
import dev.fdl.common.text.Text;
import dev.fdl.lake.Field;
import dev.fdl.lake.Table;
import dev.fdl.serve.internal.history.VersionDetails;
import dev.fdl.serve.internal.rows.Relation;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table as pages list it, with its numbers in words. */
final class TableCard {
  private static final int OPEN_AT_FIRST = 6;

  private TableCard() {}

  /** Each links to the table's own page or, if it has none, to its place on the version's. */
  static Stream<Model> all(Edition edition, VersionDetails details) {
    boolean hasPages = edition.hasTablePages(details);
    return IntStream.range(0, details.tables().size()).mapToObj(i -> listed(details, i, hasPages));
  }

  private static Model listed(VersionDetails details, int position, boolean hasPage) {
    Table table = details.tables().get(position);
    VersionId version = details.version().id();
    String anchor = "table-" + (position + 1);
    String link =
        hasPage
            ? PagePaths.table(version, table) + PagePaths.HTML
            : PagePaths.version(version) + "#" + anchor;
    String files =
        Text.count(table.size().files(), "file") + " · " + Text.size(table.size().bytes());
    return Model.of("name", SqlNames.of(table))
        .with("anchor", anchor)
        .with("link", link)
        .with("hasPage", hasPage)
        .with("open", position < OPEN_AT_FIRST)
        .with("note", table.comment().orElse(""))
        .with("rows", Text.count(table.size().rows(), "row"))
        .with("facts", Text.count(table.fields().size(), "column") + " · " + files)
        .with("columns", columns(table.fields(), key(details, table)));
  }

  static List<String> key(VersionDetails details, Table table) {
    return details.declarations().map(declared -> declared.keyOf(table)).orElse(List.of());
  }

  static List<Model> columns(List<Field> fields, List<String> key) {
    return fields.stream()
        .map(
            field ->
                Model.of("field", field)
                    .with("typeName", Relation.typeOf(field))
                    .with("inKey", key.stream().anyMatch(field.name()::equalsIgnoreCase)))
        .toList();
  }
}
