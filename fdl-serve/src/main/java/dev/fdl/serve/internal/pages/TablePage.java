package dev.fdl.serve.internal.pages;

import dev.fdl.Ref;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.text.Text;
import dev.fdl.lake.Named;
import dev.fdl.lake.Table;
import dev.fdl.lake.View;
import dev.fdl.serve.internal.history.Timeline;
import dev.fdl.serve.internal.history.VersionDetails;
import dev.fdl.serve.internal.rows.ColumnChoice;
import dev.fdl.serve.internal.rows.Profiler;
import dev.fdl.serve.internal.rows.Refusal;
import dev.fdl.serve.internal.rows.Relation;
import dev.fdl.serve.internal.rows.TableQuery;
import dev.fdl.serve.internal.rows.TableReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.eclipse.jetty.http.HttpStatus;

/**
 * One table or view of one version. Only on a server can a visitor page, sort, filter and download
 * it.
 */
public record TablePage(Edition edition, VersionDetails details, Named subject) implements Page {
  @Override
  public String path() {
    return path(PagePaths.HTML);
  }

  /** The path of the page, or of a download, by its ending. */
  public String path(String ending) {
    return PagePaths.table(details.version().id(), subject) + ending;
  }

  @Override
  public List<VersionId> sources() {
    return List.of(details.version().id());
  }

  /** A view has to be run for this, which may be refused. */
  public Relation relation() {
    return edition.pages.tables.relation(details.version(), subject);
  }

  @Override
  public String outline() {
    return Templates.render("table", model());
  }

  @Override
  public Html make() {
    return make("");
  }

  /** Takes what follows the {@code ?} of the address. */
  public Html make(String words) {
    Model model = model();
    Optional<TableTools> tools = Optional.empty();
    try {
      Relation table = relation();
      List<Model> columns = TableCard.columns(table.fields(), key());
      model.with("figures", figures(table)).with("columns", columns);
      tools = Optional.of(new TableTools(this, table, TableQuery.FIRST_ROWS));
      TableQuery query = TableQuery.parse(words, table);
      if (!edition.onServer && columns.size() > ColumnChoice.AT_ONCE) {
        query = query.showing(ColumnChoice.range(0, columns.size()));
      }
      tools = Optional.of(new TableTools(this, table, query));
      TableReader.Contents read = edition.pages.tables.read(details.version(), table, query);
      for (int i = 0; i < read.profiles().size(); i++) {
        columns.get(i).with("profile", read.profiles().get(i));
      }
      model
          .with("grid", tools.get().grid(read))
          .with("controls", tools.get().controls())
          .with("profileNote", profileNote(table, read));
      return new Html(Templates.render("table", model), read.isFinal());
    } catch (Refusal e) {
      boolean isTheVisitors = e.status() == HttpStatus.BAD_REQUEST_400;
      model
          .with("notice", e.reason())
          .with(
              "controls",
              tools.flatMap(isTheVisitors ? TableTools::controlsToCorrect : TableTools::controls));
      return new Html(Templates.render("table", model), e.isFinal(), e.status());
    }
  }

  /** The page without what has to be read. */
  private Model model() {
    VersionCard version = edition.card(details.version());
    Model model =
        edition
            .model(path(), SqlNames.of(subject) + " · " + version.number())
            .with("version", version)
            .with("name", SqlNames.of(subject))
            .with("key", String.join(", ", key()))
            .with("newer", newer())
            .with("columns", List.of())
            .with("attach", AttachBox.of(edition, details, Optional.of(subject)));
    return subject instanceof View view
        ? model.with("note", view.comment()).with("definition", StoredSql.definition(view))
        : model.with("note", ((Table) subject).comment());
  }

  private List<String> key() {
    return subject instanceof Table table ? TableCard.key(details, table) : List.of();
  }

  private List<Figure> figures(Relation read) {
    List<Figure> figures =
        new ArrayList<>(
            subject instanceof Table table
                ? Figure.of(table.size())
                : List.of(Figure.count(read.rows(), "row")));
    figures.add(1, Figure.count(read.fields().size(), "column"));
    return figures;
  }

  /**
   * Where to go if the version's branch has moved on. A site's link stays the same, so that a
   * commit renews no tag's pages.
   */
  private Optional<Model> newer() {
    Timeline timeline = edition.timeline;
    String branch = timeline.branchOf(details.version()).orElse(timeline.history().defaultBranch());
    boolean isTip =
        timeline.refsAt(details.version().id()).stream()
            .anyMatch(ref -> ref.kind() == Ref.Kind.BRANCH && ref.name().equals(branch));
    return timeline.history().refs().stream()
        .filter(ref -> !isTip && ref.kind() == Ref.Kind.BRANCH && ref.name().equals(branch))
        .findFirst()
        .flatMap(
            ref ->
                timeline
                    .find(ref.version())
                    .map(
                        tip ->
                            Model.of("branch", branch)
                                .with(
                                    "link",
                                    edition.onServer
                                        ? pathIn(tip)
                                        : timeline.hasPage(ref)
                                            ? PagePaths.branch(branch)
                                            : PagePaths.INDEX)));
  }

  /** The page of the same table in another version or, if that has none, of the version. */
  private String pathIn(Version other) {
    return edition.tablesOf(other).stream()
        .filter(page -> SqlNames.of(page.subject).equals(SqlNames.of(subject)))
        .findFirst()
        .map(TablePage::path)
        .orElse(PagePaths.version(other.id()));
  }

  private static String profileNote(Relation table, TableReader.Contents read) {
    if (read.profiles().isEmpty()) {
      return read.isFinal()
          ? "The table is too large to sum up here"
          : "Summing up the table took too long";
    }
    return table.rows() > Profiler.SAMPLE_ROWS
        ? "Charts are from a sample of about " + Text.count(Profiler.SAMPLE_ROWS, "row")
        : "";
  }
}
