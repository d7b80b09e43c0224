package dev.fdl.serve.internal.pages;

import dev.fdl.common.text.Text;
import dev.fdl.lake.Field;
import dev.fdl.serve.internal.rows.ColumnChoice;
import dev.fdl.serve.internal.rows.ColumnKind;
import dev.fdl.serve.internal.rows.FileFormat;
import dev.fdl.serve.internal.rows.Filter;
import dev.fdl.serve.internal.rows.Profile;
import dev.fdl.serve.internal.rows.Relation;
import dev.fdl.serve.internal.rows.TableQuery;
import dev.fdl.serve.internal.rows.TableReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The rows that a visitor asked for, and the forms and links that ask for others. */
record TableTools(TablePage page, Relation table, TableQuery query) {
  private static final int LONG_NAME = 30;

  Model grid(TableReader.Contents read) {
    long total = read.rows().total();
    int shown = read.rows().rows().size();
    String all = Text.count(total, query.filters().isEmpty() ? "row" : "matching row");
    String range =
        shown == 0
            ? "None"
            : Text.grouped(query.offset() + 1) + "–" + Text.grouped(query.offset() + shown);
    long last = (total + TableQuery.PAGE_ROWS - 1) / TableQuery.PAGE_ROWS;
    int previous = (int) Math.max(1, Math.min(last, query.page() - 1L));
    return Model.of(
            "headings",
            shownColumns().stream().map(position -> heading(position, read.profiles())).toList())
        .with("rows", read.rows().rows())
        .with("range", shown == total ? all : range + " of " + all)
        .with("previous", query.page() > 1 ? link(query.onPage(previous)) : "")
        .with("next", query.page() < last ? link(query.onPage(query.page() + 1)) : "");
  }

  private List<Integer> shownColumns() {
    return query.columns().among(table.fields().size());
  }

  private Model heading(int position, List<Profile> profiles) {
    Field field = table.fields().get(position);
    String style =
        (ColumnKind.of(field) == ColumnKind.NUMBER ? "number" : "")
            + (field.name().length() > LONG_NAME ? " long" : "");
    Model heading =
        Model.of("name", field.name())
            .with("type", Text.cut(Relation.typeOf(field), 24))
            .with("style", style.strip())
            .with("link", link(query.sortedBy(field)));
    if (query.sort().equals(Optional.of(field))) {
      heading.with("order", query.descending() ? "descending" : "ascending");
    }
    // A profile is of all rows, and would mislead above some of them.
    return query.filters().isEmpty() && !profiles.isEmpty()
        ? heading.with("profile", profiles.get(position))
        : heading;
  }

  /** Empty on a static host. */
  Optional<Model> controls() {
    return controls(Optional.empty());
  }

  /** Puts the last filter, which is the one just typed, back into the form. */
  Optional<Model> controlsToCorrect() {
    Optional<Filter> typed = query.filters().stream().reduce((earlier, later) -> later);
    return new TableTools(page, table, typed.map(query::without).orElse(query)).controls(typed);
  }

  /** A form's {@code kept} words carry the rest of the query over to the next request. */
  private Optional<Model> controls(Optional<Filter> typed) {
    if (!page.edition().onServer) {
      return Optional.empty();
    }
    return Optional.of(
        Model.of("kept", query.onPage(1).words())
            .with(
                "names",
                table.fields().stream()
                    .map(field -> option(field, typed.map(Filter::column)))
                    .toList())
            .with(
                "operators",
                Stream.of(Filter.Operator.values())
                    .map(operator -> option(operator, typed.map(Filter::operator)))
                    .toList())
            .with("typed", typed.map(Filter::value).orElse(""))
            .with(
                "filters",
                query.filters().stream()
                    .map(
                        filter ->
                            Model.of("filter", filter).with("link", link(query.without(filter))))
                    .toList())
            .with("chooser", chooser())
            .with(
                "downloads",
                Stream.of(FileFormat.values())
                    .map(
                        format ->
                            Model.of("label", format.label)
                                .with("link", page.path(format.ending) + query.whole().address()))
                    .toList()));
  }

  private static <T> Model option(T option, Optional<T> selected) {
    return Model.of("option", option).with("selected", selected.equals(Optional.of(option)));
  }

  /** A box for each column and, for a wide table, a link to each stretch of columns. */
  private Model chooser() {
    int all = table.fields().size();
    Set<Integer> chosen = Set.copyOf(query.columns().chosen());
    List<Model> stretches = new ArrayList<>();
    for (int from = 0; all > ColumnChoice.AT_ONCE && from < all; from += ColumnChoice.AT_ONCE) {
      int to = Math.min(all, from + ColumnChoice.AT_ONCE);
      stretches.add(
          Model.of("label", "Columns " + (from + 1) + "–" + to)
              .with("link", link(query.showing(ColumnChoice.range(from, to)))));
    }
    return Model.of("kept", query.showing(ColumnChoice.FIRST).words())
        .with(
            "shown",
            shownColumns().size() < all
                ? shownColumns().size() + " of " + Text.grouped(all) + " shown"
                : "")
        .with("stretches", stretches)
        .with(
            "boxes",
            IntStream.range(0, all)
                .mapToObj(
                    i ->
                        Model.of("number", i + 1)
                            .with("name", table.fields().get(i).name())
                            .with("checked", chosen.contains(i)))
                .toList());
  }

  /** Empty on a static host, which cannot answer a query. */
  private String link(TableQuery other) {
    return page.edition().onServer ? page.path() + other.address() : "";
  }
}
