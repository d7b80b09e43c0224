package dev.fdl.serve;

import static java.util.stream.Collectors.toSet;

import dev.fdl.LogEntry;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** One page of the history, with the refs beside it. */
record HistoryPage(
    List<Row> rows,
    String range,
    String newer,
    String older,
    String oldest,
    boolean paged,
    List<RefList> refs) {
  static final int SIZE = 50;

  private static final int SHOWN_CHANGES = 3;

  /** A version in the graph. It has no card if its record is damaged. */
  record Row(
      GraphCell cell,
      Optional<VersionCard> card,
      String id,
      boolean expired,
      List<ChangeGroup> changes,
      String moreChanges,
      boolean anyBreaking) {}

  static int count(Timeline timeline) {
    return Math.max(1, (timeline.ids().size() + SIZE - 1) / SIZE);
  }

  static HistoryPage of(Timeline timeline, int page) {
    int total = timeline.ids().size();
    int from = (page - 1) * SIZE;
    int to = Math.min(total, from + SIZE);
    List<VersionId> ids = timeline.ids().subList(from, to);
    Set<VersionId> expired =
        timeline
            .history()
            .entries(ids.stream().flatMap(id -> timeline.find(id).stream()).toList())
            .stream()
            .filter(LogEntry::expired)
            .map(entry -> entry.version().id())
            .collect(toSet());
    List<GraphCell> cells = GraphCell.of(timeline.lanes().subList(from, to));
    List<Row> rows = new ArrayList<>();
    for (int i = 0; i < ids.size(); i++) {
      rows.add(row(timeline, ids.get(i), cells.get(i), expired));
    }
    int pages = count(timeline);

    return new HistoryPage(
        rows,
        pages == 1
            ? ""
            : Text.grouped(from + 1L) + "–" + Text.grouped(to) + " of " + Text.grouped(total),
        page > 1 ? PagePaths.history(page - 1) : "",
        page < pages ? PagePaths.history(page + 1) : "",
        page + 1 < pages ? PagePaths.history(pages) : "",
        pages > 1,
        RefList.of(timeline));
  }

  private static Row row(Timeline timeline, VersionId id, GraphCell cell, Set<VersionId> expired) {
    List<ChangeGroup> changes =
        ChangeGroup.brief(timeline.find(id).map(Version::changes).orElse(List.of()));
    int shown = Math.min(SHOWN_CHANGES, changes.size());
    return new Row(
        cell,
        timeline.find(id).map(record -> VersionCard.of(record, timeline)),
        id.text(),
        expired.contains(id),
        changes.subList(0, shown),
        shown < changes.size() ? "and " + Text.grouped(changes.size() - shown) + " more" : "",
        changes.stream().anyMatch(ChangeGroup::breaking));
  }
}
