package dev.fdl.serve.internal.pages;

import dev.fdl.Input;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.json.Json;
import dev.fdl.common.text.WebAddress;
import dev.fdl.serve.internal.history.Timeline;
import dev.fdl.serve.internal.history.VersionDetails;
import dev.fdl.serve.internal.history.VersionDetails.State;
import dev.fdl.serve.internal.rows.CheckLine;
import dev.fdl.serve.internal.rows.Review;
import dev.fdl.serve.internal.rows.ReviewReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** All about one version. */
record VersionPage(Edition edition, Version version) implements Page {
  /** The member {@code checks} of a version's record. */
  record Checks(boolean overridden) {}

  record Recorded(Optional<Checks> checks) {}

  @Override
  public String path() {
    return PagePaths.version(version.id());
  }

  /**
   * The comparison with its parent. A site leaves out rows that were only added, unless a ref names
   * the version.
   */
  Optional<CellsPage> cells() {
    boolean worthIt =
        version.changes().stream().anyMatch(ChangeGroup::rewrites)
            || (edition.mayShowRows(version)
                && version.changes().stream()
                    .flatMap(change -> change.data().stream())
                    .anyMatch(data -> data.filesAdded() > 0));
    return edition
        .timeline
        .parentOf(version)
        .filter(
            parent ->
                worthIt
                    && edition.pages.work.isAvailable()
                    && Stream.of(version, parent).noneMatch(edition.expired))
        .map(parent -> new CellsPage(edition, Review.withParent(parent, version)));
  }

  @Override
  public String outline() {
    State state = edition.expired.test(version) ? State.EXPIRED : State.READABLE;
    return Templates.render("version", model(VersionDetails.unread(version, state)))
        + List.of(
            cells().map(CellsPage::exists),
            edition.mayShowRows(version),
            !edition.tablesOf(version).isEmpty());
  }

  @Override
  public Html make() {
    VersionDetails details = edition.details(version);
    Model model = model(details);
    boolean whole = details.state() != State.DAMAGED;
    Optional<CellsPage> cells = whole ? cells() : Optional.empty();
    if (cells.isPresent()) {
      ReviewReader.Findings found = cells.get().read();
      model.with("changes", cells.get().changes(details.changes(), found));
      model.with("storedCounts", new StoredCounts(found.counts()).encoded());
      edition.pages.counts.remember(version.id(), found.counts());
      whole = found.isFinal();
    }
    return new Html(Templates.render("version", model), whole);
  }

  private Model model(VersionDetails details) {
    Timeline timeline = edition.timeline;
    Optional<Version> parent = timeline.parentOf(version);
    boolean lostParent =
        details.state() != State.EXPIRED
            && details.changes().stream().anyMatch(ChangeGroup::rewrites)
            && parent.filter(edition.expired).isPresent();
    Model changes =
        Model.of("groups", ChangeGroup.of(details.changes(), List.of()))
            .with(
                "note",
                lostParent
                    ? "The version before has expired, so the rows cannot be compared."
                    : "");
    Recorded recorded = Json.parse(version.toJson(), version.id().text()).asLenient(Recorded.class);
    return edition
        .model(path(), timeline.names().label(version))
        .with("notice", edition.rowsNote(details))
        .with("card", edition.card(version))
        .with("id", version.id().text())
        .with("inputs", version.inputs().stream().map(VersionPage::input).toList())
        .with("pin", version.pin())
        .with("repaired", version.isRepaired())
        .with("branch", timeline.branchOf(version))
        .with("comparedWith", parent.map(edition::card))
        .with("isFirst", version.parents().isEmpty())
        .with("expired", details.state() == State.EXPIRED)
        .with("damaged", details.state() == State.DAMAGED)
        .with("readable", details.isReadable())
        .with("figures", Figure.of(details))
        .with("attach", AttachBox.of(edition, details))
        .with("changes", changes)
        .with(
            "checks",
            recorded
                .checks()
                .map(
                    checks ->
                        Model.of("overridden", checks.overridden())
                            .with("lines", version.checks().stream().map(CheckLine::of).toList())))
        .with("tables", TableCard.all(edition, details).toList())
        .with("queries", StoredSql.of(edition, details))
        .with("relatives", relatives());
  }

  private List<Model> relatives() {
    List<Model> relatives = new ArrayList<>();
    for (Version child : edition.timeline.childrenOf(version.id())) {
      relatives.add(relative("Next", child.id()));
    }
    for (VersionId id : version.parents()) {
      String relation = id.equals(version.parents().get(0)) ? "Previous" : "Merged in";
      edition.timeline.find(id).ifPresent(parent -> relatives.add(relative(relation, id)));
    }
    version.pickedFrom().ifPresent(id -> relatives.add(relative("Picked from", id)));
    version.undoes().ifPresent(id -> relatives.add(relative("Undoes", id)));
    return relatives;
  }

  /** One that no ref reaches has no page, and goes by its id. */
  private Model relative(String relation, VersionId id) {
    return Model.of("relation", relation)
        .with("card", edition.timeline.find(id).map(edition::card))
        .with("id", id.text());
  }

  /**
   * Only a web address is shown, since a path tells of the publisher's machine and leads nowhere.
   */
  private static Model input(Input input) {
    boolean isWeb = WebAddress.isWeb(input.repository());
    return Model.of("name", input.name())
        .with("number", "v" + input.seq())
        .with("pin", input.pin())
        .with("link", isWeb ? input.repository() + PagePaths.version(input.version()) : "");
  }
}
