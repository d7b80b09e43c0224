package dev.fdl.serve.internal.pages;

import dev.fdl.CheckResult;
import dev.fdl.FdlException;
import dev.fdl.Ref;
import dev.fdl.Version;
import dev.fdl.common.text.Text;
import dev.fdl.serve.internal.rows.CheckLine;
import dev.fdl.serve.internal.rows.Review;
import dev.fdl.serve.internal.rows.ReviewReader;
import java.util.List;
import java.util.Optional;

/** What a branch would bring to the default one. */
record BranchPage(Edition edition, Ref branch) implements Page {
  private static final int SHOWN_VERSIONS = 20;

  @Override
  public String path() {
    return PagePaths.branch(branch.name());
  }

  private Version tip() {
    return edition.timeline.find(branch.version()).orElseThrow();
  }

  private Version onto() {
    return edition.timeline.tip().orElseThrow();
  }

  private List<Version> ahead() {
    return edition.timeline.missingFrom(onto(), tip());
  }

  /** Empty if the default branch has all of this one, or if what they have in common is lost. */
  Optional<CellsPage> cells() {
    if (ahead().isEmpty()) {
      return Optional.empty();
    }
    try {
      Review review = Review.ofMerge(edition.pages.repo, onto(), tip());
      boolean kept =
          review.sources().stream()
              .allMatch(
                  id -> edition.timeline.find(id).filter(edition.expired.negate()).isPresent());
      return kept ? Optional.of(new CellsPage(edition, review)) : Optional.empty();
    } catch (FdlException damagedHistory) {
      return Optional.empty();
    }
  }

  @Override
  public String outline() {
    return Templates.render("branch", model())
        + cells()
            .map(
                cells ->
                    List.of(cells.sources(), cells.exists(), edition.pages.work.isAvailable()));
  }

  @Override
  public Html make() {
    Optional<CellsPage> cells = cells();
    if (cells.isEmpty()) {
      return new Html(Templates.render("branch", model()), true);
    }
    ReviewReader.Findings found = cells.get().read();
    Model model =
        model()
            .with("changes", cells.get().changes(found.changes(), found))
            .with("notice", edition.pages.work.isAvailable() ? "" : Edition.NO_EXTENSION);
    if (found.conflicts().isPresent()) {
      addVerdict(model.with("tried", true).with("obstacles", found.conflicts().get()), found);
    }
    return new Html(Templates.render("branch", model), found.isFinal());
  }

  private void addVerdict(Model model, ReviewReader.Findings found) {
    String target = edition.timeline.history().defaultBranch();
    List<CheckLine> checks = found.checks().orElse(List.of());
    List<String> failed =
        checks.stream()
            .filter(check -> check.outcome() == CheckResult.Outcome.FAILED)
            .map(CheckLine::name)
            .toList();
    model.with("checks", checks.isEmpty() ? false : Model.of("lines", checks));
    if (!found.conflicts().orElseThrow().isEmpty()) {
      model.with("verdict", "It conflicts with " + target + ".").with("style", "bad");
    } else if (found.checks().isEmpty()) {
      model.with(
          "verdict",
          "No conflicts with "
              + target
              + ", but whether the result passes its checks is not known.");
    } else if (!failed.isEmpty()) {
      model
          .with(
              "verdict",
              "A merge into "
                  + target
                  + " would fail "
                  + Text.count(failed.size(), "check")
                  + ": "
                  + String.join(", ", failed)
                  + ".")
          .with("style", "bad");
    } else {
      model
          .with(
              "verdict",
              "No conflicts with "
                  + target
                  + (checks.isEmpty() ? "." : ", and the result passes its checks."))
          .with("style", "good");
    }
  }

  /** The page as it is if the branches cannot be compared. */
  private Model model() {
    String target = edition.timeline.history().defaultBranch();
    List<Version> ahead = ahead();
    int behind = edition.timeline.missingFrom(tip(), onto()).size();
    Model model =
        edition
            .model(path(), "Branch " + branch.name())
            .with("name", branch.name())
            .with("tip", edition.card(tip()))
            .with("ontoTip", edition.card(onto()))
            .with(
                "figures",
                List.of(
                    new Figure(Text.grouped(ahead.size()), "ahead"),
                    new Figure(Text.grouped(behind), "behind")));
    if (ahead.isEmpty()) {
      return model.with("verdict", "Nothing to merge: " + target + " has all of this branch.");
    }
    return model
        .with("verdict", "Whether it conflicts with " + target + " is not known.")
        .with(
            "changes",
            Model.of("note", "What the two branches have in common has expired or is damaged."))
        .with("ahead", ahead.stream().limit(SHOWN_VERSIONS).map(edition::card).toList())
        .with("moreAhead", Figure.past(SHOWN_VERSIONS, ahead));
  }
}
