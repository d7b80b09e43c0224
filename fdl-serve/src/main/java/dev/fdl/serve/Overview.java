package dev.fdl.serve;

import dev.fdl.Repo;
import dev.fdl.Version;
import dev.fdl.common.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** The top of the first page: the default branch as it stands. */
record Overview(
    String branch,
    VersionCard tip,
    List<Figure> figures,
    Optional<AttachBox> attach,
    Optional<RowChart> chart,
    List<TableCard> tables,
    List<StoredSql> queries,
    String contents,
    String all) {
  private static final int SHOWN = 12;

  static Overview of(
      Repo repo,
      Timeline timeline,
      Version tip,
      VersionDetails details,
      Address address,
      boolean hasTablePages) {
    List<Figure> figures = new ArrayList<>(Figure.of(tip, details.contents()));
    figures.add(Figure.count(timeline.ids().size(), "version"));
    VersionDetails.Contents lake = details.contents().orElse(VersionDetails.Contents.NONE);
    List<StoredSql> queries = StoredSql.of(lake);
    int tables = Math.min(SHOWN, lake.tables().size());
    int total = lake.tables().size() + queries.size();
    return new Overview(
        timeline.history().defaultBranch(),
        VersionCard.of(tip, timeline),
        figures,
        details
            .contents()
            .map(unused -> AttachBox.of(repo, timeline, tip, lake, lake.first(), address)),
        RowChart.of(timeline.lineTo(tip), timeline.names()),
        IntStream.range(0, tables)
            .mapToObj(i -> TableCard.of(tip, lake, i, hasTablePages))
            .toList(),
        queries.stream().limit((long) SHOWN - tables).toList(),
        heading(lake),
        total > SHOWN ? "All " + Text.grouped(total) : "");
  }

  /** Empty for a lake that holds nothing. */
  private static String heading(VersionDetails.Contents lake) {
    if (lake.tables().isEmpty()) {
      return lake.views().isEmpty() ? (lake.macros().isEmpty() ? "" : "Macros") : "Views";
    }
    return lake.views().isEmpty() ? "Tables" : "Tables and views";
  }
}
