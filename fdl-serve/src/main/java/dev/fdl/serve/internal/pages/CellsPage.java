package dev.fdl.serve.internal.pages;

import dev.fdl.Change;
import dev.fdl.Repo;
import dev.fdl.VersionId;
import dev.fdl.serve.internal.rows.Review;
import dev.fdl.serve.internal.rows.ReviewReader;
import java.util.List;

/**
 * The values that differ between two versions. A server shows them on the version's or the branch's
 * page. A site keeps them on this page of their own, which the expiry of any version that they come
 * from deletes.
 */
record CellsPage(Edition edition, Review review) implements Page {
  /** The path names each source, and must stay short enough for any store. */
  private static final int MAX_SOURCES = 16;

  boolean exists() {
    return sources().size() <= MAX_SOURCES && edition.pages.showsRows();
  }

  @Override
  public String path() {
    return Repo.pagesFolder(sources()) + (review.isMerge() ? "merge" : "changes") + PagePaths.HTML;
  }

  @Override
  public List<VersionId> sources() {
    return review.sources();
  }

  ReviewReader.Findings read() {
    return edition.pages.reviews.read(review, exists());
  }

  /**
   * The list of changes for the version's or the branch's page, with the cells or a link to them.
   */
  Model changes(List<Change> changes, ReviewReader.Findings found) {
    Model box =
        Model.of("groups", ChangeGroup.of(changes, found.counts())).with("note", found.note());
    if (!exists() || (found.cells().isEmpty() && found.conflicts().orElse(List.of()).isEmpty())) {
      return box;
    }
    return edition.onServer ? box.with("found", found) : box.with("cellsPage", path());
  }

  @Override
  public String outline() {
    return Templates.render("compared", model()) + edition.timeline.history().defaultBranch();
  }

  @Override
  public Html make() {
    ReviewReader.Findings found = read();
    Model model = model().with("found", found).with("notice", found.note());
    return new Html(Templates.render("compared", model), found.isFinal());
  }

  private Model model() {
    String later = edition.timeline.names().name(review.later());
    String earlier = edition.timeline.names().name(review.earlier());
    String heading =
        review.isMerge()
            ? "What " + later + " would bring to " + earlier
            : "From " + earlier + " to " + later;
    return edition
        .model(path(), heading)
        .with("heading", heading)
        .with("version", edition.card(review.later()));
  }
}
