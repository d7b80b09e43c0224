package dev.fdl.serve.internal.pages;

import dev.fdl.History;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.text.Text;
import dev.fdl.serve.internal.history.Timeline;
import dev.fdl.serve.internal.history.VersionDetails;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One page of the history, with the refs beside it. The first also shows the default branch as it
 * stands.
 *
 * @param number from 1
 */
public record HistoryPage(Edition edition, int number) {
  static final int SIZE = 50;
  private static final int SHOWN_CHANGES = 3;
  private static final int SHOWN_CONTENTS = 12;

  public static int count(Timeline timeline) {
    return Math.max(1, (timeline.ids().size() + SIZE - 1) / SIZE);
  }

  Html make() {
    Timeline timeline = edition.timeline;
    int pages = count(timeline);
    int total = timeline.ids().size();
    int from = (number - 1) * SIZE;
    int to = Math.min(total, from + SIZE);
    String range = Text.grouped(from + 1L) + "–" + Text.grouped(to) + " of " + Text.grouped(total);
    Model model =
        edition
            .model(PagePaths.history(number), number == 1 ? "" : "History, page " + number)
            .with("rows", rows(from, to))
            .with("range", pages > 1 ? range : "")
            .with("newer", number > 1 ? PagePaths.history(number - 1) : "")
            .with("older", number < pages ? PagePaths.history(number + 1) : "")
            .with("oldest", number + 1 < pages ? PagePaths.history(pages) : "")
            .with("refs", RefList.of(timeline));
    if (number == 1) {
      timeline
          .tip()
          .ifPresentOrElse(tip -> addTip(model, edition.details(tip)), () -> addWhyNoTip(model));
    }
    return new Html(Templates.render("history", model), true);
  }

  /** A version whose record is damaged has no card. */
  private List<Model> rows(int from, int to) {
    Timeline timeline = edition.timeline;
    List<VersionId> ids = timeline.ids().subList(from, to);
    Set<VersionId> expired =
        timeline.expiredAmong(ids.stream().flatMap(id -> timeline.find(id).stream()).toList());
    if (edition.onServer) {
      prepareCounts(ids.stream().filter(id -> !expired.contains(id)).toList());
    }
    List<GraphCell> cells = GraphCell.of(timeline.lanes().subList(from, to));
    List<Model> rows = new ArrayList<>();
    for (VersionId id : ids) {
      Optional<Version> version = timeline.find(id);
      List<ChangeGroup> changes =
          ChangeGroup.brief(
              version.map(Version::changes).orElse(List.of()), edition.pages.counts.of(id));
      rows.add(
          Model.of("cell", cells.get(rows.size()))
              .with("card", version.map(edition::card))
              .with("id", id.text())
              .with("expired", expired.contains(id))
              .with("changes", changes.stream().limit(SHOWN_CHANGES).toList())
              .with("moreChanges", Figure.past(SHOWN_CHANGES, changes))
              .with("anyBreaking", changes.stream().anyMatch(ChangeGroup::breaking)));
    }
    return rows;
  }

  /** A site has them by now, from the versions' own pages. */
  private void prepareCounts(List<VersionId> ids) {
    edition.pages.counts.prepare(
        ids.stream()
            .filter(id -> edition.pages.counts.of(id).isEmpty())
            .flatMap(id -> edition.timeline.find(id).stream())
            .filter(version -> version.changes().stream().anyMatch(ChangeGroup::rewrites))
            .flatMap(version -> new VersionPage(edition, version).cells().stream())
            .map(CellsPage::review)
            .toList());
  }

  private void addWhyNoTip(Model model) {
    History history = edition.timeline.history();
    String branch = history.defaultBranch();
    boolean damaged =
        history.tip().isPresent() || history.damagedRefs().contains("refs/heads/" + branch);
    model
        .with("isNew", !damaged)
        .with(
            "notice", "The branch " + branch + (damaged ? " is damaged." : " has no version yet."));
  }

  private void addTip(Model model, VersionDetails tip) {
    model.with("overview", overview(tip));
    if (tip.declarations().isEmpty()) {
      model.with("notice", "The latest version cannot be read. Pick another from the history.");
    } else {
      About about = About.of(edition, tip.declarations().get(), tip.version());
      model
          .with("about", about)
          .with("pageTitle", about.title())
          .with("notice", edition.rowsNote(tip));
    }
  }

  private Model overview(VersionDetails tip) {
    List<Figure> figures = new ArrayList<>(Figure.of(tip));
    figures.add(Figure.count(edition.timeline.ids().size(), "version"));
    List<Model> tables = TableCard.all(edition, tip).limit(SHOWN_CONTENTS).toList();
    List<StoredSql> queries = StoredSql.of(edition, tip);
    int total = tip.tables().size() + queries.size();
    return Model.of("tip", edition.card(tip.version()))
        .with("figures", figures)
        .with("attach", AttachBox.of(edition, tip))
        .with(
            "chart", RowChart.of(edition.timeline.lineTo(tip.version()), edition.timeline.names()))
        .with("contents", heading(tip))
        .with("tables", tables)
        .with("queries", queries.stream().limit(SHOWN_CONTENTS).toList())
        .with(
            "all",
            Math.max(tip.tables().size(), queries.size()) > SHOWN_CONTENTS
                ? "All " + Text.grouped(total)
                : "");
  }

  /** Empty for a lake that holds nothing. */
  private static String heading(VersionDetails lake) {
    if (lake.tables().isEmpty()) {
      return lake.views().isEmpty() ? (lake.macros().isEmpty() ? "" : "Macros") : "Views";
    }
    return lake.views().isEmpty() ? "Tables" : "Tables and views";
  }
}
