package dev.fdl.serve.internal.pages;

import dev.fdl.VersionId;
import dev.fdl.common.text.Text;
import dev.fdl.lake.Field;
import dev.fdl.lake.Table;
import dev.fdl.serve.internal.history.VersionDetails;
import dev.fdl.serve.internal.rows.ColumnKind;
import dev.fdl.serve.internal.rows.FileFormat;
import dev.fdl.serve.internal.rows.Profile;
import dev.fdl.serve.internal.rows.Profiler;
import dev.fdl.serve.internal.rows.Refusal;
import dev.fdl.serve.internal.rows.TableQuery;
import dev.fdl.serve.internal.rows.TableReader;
import dev.fdl.serve.internal.rows.TableRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One table of one version. Only on a server can a visitor page, sort, filter and download it. */
public record TablePage(Edition edition, VersionDetails details, Table table) implements Page {
  @Override
  public String path() {
    return path(PagePaths.HTML);
  }

  /** The path of the page, or of a download, by its ending. */
  public String path(String ending) {
    return PagePaths.table(details.version().id(), table) + ending;
  }

  @Override
  public List<VersionId> sources() {
    return List.of(details.version().id());
  }

  @Override
  public String outline() {
    return Templates.render("table", model(TableQuery.FIRST_ROWS, List.of()));
  }

  @Override
  public Html make() {
    return make("");
  }

  /** Takes what follows the {@code ?} of the address. */
  public Html make(String words) {
    TableQuery query = TableQuery.FIRST_ROWS;
    try {
      query = TableQuery.parse(words, table);
      TableReader.Contents read = edition.pages.tables.read(details.version(), table, query);
      Model model =
          model(query, read.profiles())
              .with("grid", grid(query, read))
              .with("profileNote", profileNote(read));
      return new Html(Templates.render("table", model), true);
    } catch (Refusal e) {
      Model model = model(query, List.of()).with("notice", e.reason());
      return new Html(Templates.render("table", model), false, e.status());
    }
  }

  private Model model(TableQuery query, List<Profile> profiles) {
    VersionCard version = edition.card(details.version());
    List<Model> columns = TableCard.columns(details, table);
    for (int i = 0; i < profiles.size(); i++) {
      columns.get(i).with("profile", profiles.get(i));
    }
    List<Figure> figures = new ArrayList<>(Figure.of(table.size()));
    figures.add(1, Figure.count(columns.size(), "column"));
    return edition
        .model(path(), SqlNames.of(table) + " · " + version.number())
        .with("version", version)
        .with("name", SqlNames.of(table))
        .with("note", table.comment())
        .with("key", String.join(", ", TableCard.key(details, table)))
        .with("figures", figures)
        .with("controls", edition.onServer ? Optional.of(controls(query)) : Optional.empty())
        .with("columns", columns)
        .with("attach", AttachBox.of(edition, details, Optional.of(table)));
  }

  private String profileNote(TableReader.Contents read) {
    if (read.profiles().isEmpty()) {
      return "The table is too large to sum up here";
    }
    return table.size().rows() > Profiler.SAMPLE_ROWS
        ? "Charts are from a sample of about " + Text.count(Profiler.SAMPLE_ROWS, "row")
        : "";
  }

  private Model grid(TableQuery query, TableReader.Contents read) {
    List<Model> headings = new ArrayList<>();
    for (Field field : TableRows.shownColumns(table)) {
      Model heading =
          Model.of("name", field.name())
              .with("type", Text.cut(field.type().sql(), 24))
              .with("style", ColumnKind.of(field) == ColumnKind.NUMBER ? "number" : "")
              .with("link", link(query.sortedBy(field)));
      if (query.sort().equals(Optional.of(field))) {
        heading.with("order", query.descending() ? "descending" : "ascending");
      }
      // A profile is of all rows, and would mislead above some of them.
      if (query.filters().isEmpty() && !read.profiles().isEmpty()) {
        heading.with("profile", read.profiles().get(headings.size()));
      }
      headings.add(heading);
    }
    long total = read.rows().total();
    int shown = read.rows().rows().size();
    String all = Text.count(total, query.filters().isEmpty() ? "row" : "matching row");
    String range =
        shown == 0
            ? "None"
            : Text.grouped(query.offset() + 1) + "–" + Text.grouped(query.offset() + shown);
    long last = (total + TableQuery.PAGE_ROWS - 1) / TableQuery.PAGE_ROWS;
    int previous = (int) Math.max(1, Math.min(last, query.page() - 1L));
    return Model.of("headings", headings)
        .with("rows", read.rows().rows())
        .with("range", shown == total ? all : range + " of " + all)
        .with("cut", headings.size() < table.fields().size() ? String.valueOf(headings.size()) : "")
        .with("previous", query.page() > 1 ? link(query.onPage(previous)) : "")
        .with("next", query.page() < last ? link(query.onPage(query.page() + 1)) : "");
  }

  /** The form's {@code kept} words carry the present filters and order over to the next request. */
  private Model controls(TableQuery query) {
    TableQuery whole = query.onPage(1);
    List<Model> filters =
        query.filters().stream()
            .map(filter -> Model.of("filter", filter).with("link", link(query.without(filter))))
            .toList();
    List<Model> downloads = new ArrayList<>();
    for (FileFormat format : FileFormat.values()) {
      downloads.add(
          Model.of("label", format.label).with("link", path(format.ending) + whole.address()));
    }
    return Model.of("kept", whole.words())
        .with("operators", List.of(TableQuery.Operator.values()))
        .with("filters", filters)
        .with("downloads", downloads);
  }

  /** Empty on a static host, which cannot answer a query. */
  private String link(TableQuery query) {
    return edition.onServer ? path() + query.address() : "";
  }
}
