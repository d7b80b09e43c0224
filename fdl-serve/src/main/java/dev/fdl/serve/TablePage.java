package dev.fdl.serve;

import dev.fdl.Repo;
import dev.fdl.Version;
import dev.fdl.common.text.Text;
import dev.fdl.lake.Field;
import dev.fdl.lake.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One table of one version.
 *
 * @param controls only on a server
 */
record TablePage(
    String number,
    String versionPage,
    TableCard card,
    List<Figure> figures,
    AttachBox attach,
    Optional<Grid> grid,
    Optional<Controls> controls,
    List<Column> columns,
    String profileNote) {
  /** The rows. A heading has a link only on a server. */
  record Grid(List<Heading> headings, List<TableRows.Row> rows, String range, String cut) {}

  /** {@code order} is a value of {@code aria-sort}, or empty. */
  record Heading(
      String name,
      String type,
      String style,
      String link,
      String order,
      Optional<Profile> profile) {}

  record Column(TableCard.Column column, Optional<Profile> profile) {}

  record Link(String label, String link) {}

  /** The form's {@code kept} words carry the present filters and order over to the next request. */
  record Controls(
      List<Map.Entry<String, String>> kept,
      List<Link> operators,
      List<Link> filters,
      List<Link> downloads,
      String previous,
      String next) {}

  /** What the page is about, whatever its rows. */
  record Subject(Version version, VersionDetails.Contents lake, Table table) {
    String path() {
      return PagePaths.table(version.id(), table);
    }

    String link(TableQuery query, String ending) {
      return path() + ending + query.address();
    }
  }

  /** Takes a query only on a server. */
  static TablePage of(
      Repo repo,
      Timeline timeline,
      Address address,
      Subject subject,
      Optional<TableQuery> query,
      Optional<TableReader.Contents> contents) {
    Table table = subject.table();
    TableCard card =
        TableCard.of(
            subject.version(), subject.lake(), subject.lake().tables().indexOf(table), true);
    List<Profile> profiles = contents.map(TableReader.Contents::profiles).orElse(List.of());
    List<Column> columns =
        IntStream.range(0, card.columns().size())
            .mapToObj(
                i ->
                    new Column(
                        card.columns().get(i),
                        profiles.isEmpty() ? Optional.empty() : Optional.of(profiles.get(i))))
            .toList();
    List<Figure> figures = new ArrayList<>(Figure.of(table.size()));
    figures.add(1, Figure.count(columns.size(), "column"));
    return new TablePage(
        timeline.names().name(subject.version()),
        PagePaths.version(subject.version().id()),
        card,
        figures,
        AttachBox.of(
            repo, timeline, subject.version(), subject.lake(), Optional.of(table), address),
        contents.map(read -> grid(subject, columns, query, read.rows())),
        query.map(
            asked ->
                controls(subject, asked, contents.map(read -> read.rows().total()).orElse(0L))),
        columns,
        contents.map(read -> profileNote(table, read)).orElse(""));
  }

  private static String profileNote(Table table, TableReader.Contents read) {
    if (read.profiles().isEmpty()) {
      return "The table is too large to sum up here";
    }
    return table.size().rows() > Profiler.SAMPLE_ROWS
        ? "Charts are from a sample of about " + Text.count(Profiler.SAMPLE_ROWS, "row")
        : "";
  }

  private static Grid grid(
      Subject subject, List<Column> columns, Optional<TableQuery> asked, TableRows rows) {
    TableQuery query = asked.orElse(TableQuery.FIRST_ROWS);
    List<Heading> headings = new ArrayList<>();
    for (Field field : TableRows.shownColumns(subject.table())) {
      String order = query.descending() ? "descending" : "ascending";
      headings.add(
          new Heading(
              field.name(),
              Text.cut(field.type().sql(), 24),
              ColumnKind.of(field) == ColumnKind.NUMBER ? "number" : "",
              asked.isEmpty() ? "" : subject.link(query.sortedBy(field), PagePaths.HTML),
              query.sort().equals(Optional.of(field)) ? order : "",
              // A profile is of all rows, and would mislead above some of them.
              columns.get(headings.size()).profile().filter(unused -> query.filters().isEmpty())));
    }
    String all = Text.count(rows.total(), query.filters().isEmpty() ? "row" : "matching row");
    String range =
        rows.rows().isEmpty()
            ? "None of "
            : Text.grouped(query.offset() + 1)
                + "–"
                + Text.grouped(query.offset() + rows.rows().size())
                + " of ";
    return new Grid(
        headings,
        rows.rows(),
        rows.rows().size() == rows.total() ? all : range + all,
        headings.size() < columns.size()
            ? "Only the first " + headings.size() + " columns are shown."
            : "");
  }

  private static Controls controls(Subject subject, TableQuery query, long total) {
    TableQuery whole = query.onPage(1);
    int last =
        (int)
            Math.min(Integer.MAX_VALUE, (total + TableQuery.PAGE_ROWS - 1) / TableQuery.PAGE_ROWS);
    return new Controls(
        whole.words(),
        Stream.of(TableQuery.Operator.values())
            .map(operator -> new Link(operator.label(), operator.word()))
            .toList(),
        query.filters().stream()
            .map(
                filter ->
                    new Link(
                        filter.column().name()
                            + " "
                            + filter.operator().label()
                            + (filter.operator().takesValue() ? " " + filter.value() : ""),
                        subject.link(query.without(filter), PagePaths.HTML)))
            .toList(),
        Stream.of(Export.Format.values())
            .map(format -> new Link(format.label(), subject.link(whole, format.ending())))
            .toList(),
        query.page() > 1
            ? subject.link(
                query.onPage(Math.max(1, Math.min(last, query.page() - 1))), PagePaths.HTML)
            : "",
        query.page() < last ? subject.link(query.onPage(query.page() + 1), PagePaths.HTML) : "");
  }
}
