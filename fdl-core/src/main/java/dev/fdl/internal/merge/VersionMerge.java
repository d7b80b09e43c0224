package dev.fdl.internal.merge;

import dev.fdl.FdlException;
import dev.fdl.Resolution;
import dev.fdl.VersionId;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.format.Provenance;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.MergeBase;
import dev.fdl.internal.history.Picks;
import dev.fdl.internal.reading.OpenVersions;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Names;
import dev.fdl.internal.storage.Versions;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Sets up a merge of versions. It finds their base, or makes one from several ancestors and shared
 * picks.
 */
public final class VersionMerge {
  /**
   * A version's catalog, or one that was merged from several to serve as a base.
   *
   * @param sources for each of those versions, its ids for this catalog's
   */
  private record Point(Catalog catalog, Map<VersionRecord, Lineage> sources, Doubts doubts) {
    VersionId first() {
      return sources.keySet().iterator().next().id();
    }
  }

  private final Versions versions;
  private final OpenVersions open;
  private final RowEngine engine;
  private final Lineages lineages;

  private final Map<VersionId, Lineage> givenOut = new HashMap<>();

  public VersionMerge(Versions versions, OpenVersions open, RowEngine engine) {
    this.versions = versions;
    this.open = open;
    this.engine = engine;
    this.lineages = new Lineages(versions);
  }

  /** Brings all that they have changed since the two parted, even if the base has expired. */
  public CatalogMerge all(MergeRules rules, VersionRecord ours, VersionRecord theirs)
      throws IOException, SQLException {
    Ancestry history = new Ancestry(versions);
    MergeBase base = MergeBase.find(history, ours.id(), theirs.id());
    return new CatalogMerge(
        engine,
        rules,
        firstExpired(base.versions()).isEmpty()
            ? input(base, ours, theirs)
            : new CatalogMerge.Input(
                Optional.empty(),
                open.catalog(ours),
                open.catalog(theirs),
                Lineage.UNRELATED,
                Lineage.UNRELATED,
                Set.of(),
                RebuiltTables.NONE,
                Doubts.ofExpired(history, base.ancestors(), ours, theirs)));
  }

  /** The catalogs that a merge would start from. It refuses a base that has expired. */
  public CatalogMerge.Input input(VersionRecord ours, VersionRecord theirs)
      throws IOException, SQLException {
    MergeBase base = MergeBase.find(new Ancestry(versions), ours.id(), theirs.id());
    requireLive(base.versions());
    return input(base, ours, theirs);
  }

  private CatalogMerge.Input input(MergeBase base, VersionRecord ours, VersionRecord theirs)
      throws IOException, SQLException {
    return input(
        pointOf(base),
        pointOf(ours),
        pointOf(theirs),
        RestoredFiles.onBothSides(versions, ours.id(), theirs.id()));
  }

  /**
   * Brings just the step between a version and its parent: forwards for a pick, backwards for an
   * undo.
   */
  public CatalogMerge step(
      MergeRules rules, VersionRecord ours, Optional<VersionId> from, VersionRecord to)
      throws IOException, SQLException {
    if (from.isPresent()) {
      MergeBase base = MergeBase.find(new Ancestry(versions), ours.id(), from.get());
      if (base.versions().isEmpty()) {
        throw unrelated(to);
      }
      requireLive(base.ancestors());
    }
    return step(rules, pointOf(ours), from, pointOf(to));
  }

  private CatalogMerge step(MergeRules rules, Point ours, Optional<VersionId> from, Point to)
      throws IOException, SQLException {
    if (from.isEmpty()) {
      return new CatalogMerge(engine, rules, input(Optional.empty(), ours, to, Set.of()));
    }
    VersionRecord base = versions.get(from.get());
    return new CatalogMerge(
            engine,
            rules,
            new CatalogMerge.Input(
                Optional.of(open.catalog(base)),
                ours.catalog(),
                to.catalog(),
                across(base, ours),
                across(base, to),
                Set.of(),
                rebuiltInStep(ours, base, to),
                Doubts.NONE))
        .asPick();
  }

  /** A step is a rebuild if it makes one, or takes one back. */
  private RebuiltTables rebuiltInStep(Point ours, VersionRecord from, Point to) throws IOException {
    RebuiltTables step = RebuiltTables.of(versions, from.id(), to.first());
    Set<String> either = new HashSet<>(step.ours());
    either.addAll(step.theirs());
    return new RebuiltTables(RebuiltTables.recorded(versions, ours.first(), from.id()), either);
  }

  /** Such a pick is refused, since a later merge would have no base to add it to. */
  private FdlException unrelated(VersionRecord picked) {
    return new FdlException(
        "A pick of "
            + versions.label(picked)
            + " cannot be traced: the two branches have no version in common",
        "Attach both versions, and copy over what you need with SQL.");
  }

  private Optional<VersionId> firstExpired(Collection<VersionId> bases) throws IOException {
    for (VersionId id : bases) {
      if (versions.isExpired(id)) {
        return Optional.of(id);
      }
    }
    return Optional.empty();
  }

  private void requireLive(Collection<VersionId> bases) throws IOException {
    Optional<VersionId> id = firstExpired(bases);
    if (id.isPresent()) {
      throw new FdlException(
          "The merge base, %s (%s), has expired, so what each side changed is not known"
              .formatted(
                  new Names(versions, Optional.empty()).name(versions.get(id.get())), id.get()),
          "Compare the two versions themselves, or merge them and choose a side where they differ.");
    }
  }

  private CatalogMerge.Input input(
      Optional<Point> base, Point ours, Point theirs, Set<String> restored) throws IOException {
    return new CatalogMerge.Input(
        base.map(Point::catalog),
        ours.catalog(),
        theirs.catalog(),
        between(base, ours),
        between(base, theirs),
        restored,
        RebuiltTables.of(versions, ours.first(), theirs.first()),
        base.map(Point::doubts).orElse(Doubts.NONE));
  }

  private Point pointOf(VersionRecord version) throws IOException, SQLException {
    return new Point(open.catalog(version), Map.of(version, Lineage.SAME), Doubts.NONE);
  }

  /** Merges the common ancestors into one catalog, and adds the picks that both sides have. */
  private Optional<Point> pointOf(MergeBase base) throws IOException, SQLException {
    Optional<Point> merged = Optional.empty();
    for (int i = 0; i < base.ancestors().size(); i++) {
      Point next = pointOf(versions.get(base.ancestors().get(i)));
      merged =
          Optional.of(
              merged.isEmpty()
                  ? next
                  : combine(pointOf(base.between().get(i - 1)), merged.get(), next));
    }
    for (Picks.Shared pick : base.picks()) {
      if (merged.isEmpty() && pick.from().isPresent()) {
        throw unrelated(versions.get(pick.to()));
      }
      Point to = pointOf(versions.get(pick.to()));
      merged = Optional.of(merged.isEmpty() ? to : repeat(pick, merged.get(), to));
    }
    return merged;
  }

  /** Settles conflicts as the pick did, so that the base gets what the pick took, and no more. */
  private Point repeat(Picks.Shared pick, Point ours, Point to) throws IOException, SQLException {
    Provenance.Settled settled =
        versions.get(pick.carrier()).provenance().settled().orElse(Provenance.Settled.NOTHING);
    MergeRules asThen = new MergeRules(MergeRules.Purpose.MERGE, settled.resolution());
    return run(step(asThen, ours, pick.from(), to).settledAs(settled), ours, to);
  }

  private Point combine(Optional<Point> base, Point ours, Point theirs)
      throws IOException, SQLException {
    MergeRules rules = new MergeRules(MergeRules.Purpose.BASE, Resolution.none());
    return run(new CatalogMerge(engine, rules, input(base, ours, theirs, Set.of())), ours, theirs);
  }

  private Point run(CatalogMerge merge, Point ours, Point theirs) throws IOException, SQLException {
    Merged merged = merge.run(open.scratch(engine.newName() + ".duckdb"));
    merged.catalog().seal();
    Map<VersionRecord, Lineage> sources = new LinkedHashMap<>();
    Lineage toOurs = merged.ours().complete().inverse();
    Lineage toTheirs = merged.theirs().complete().inverse();
    ours.sources().forEach((version, ids) -> sources.put(version, toOurs.then(ids)));
    theirs
        .sources()
        .forEach((version, ids) -> sources.merge(version, toTheirs.then(ids), Lineage::or));
    return new Point(merged.catalog(), sources, merge.addDoubts(ours.doubts()));
  }

  /** The lineage from a base to one of its descendants, along all the paths that records show. */
  private Lineage between(Optional<Point> from, Point to) throws IOException {
    List<Lineage> paths = new ArrayList<>();
    for (Map.Entry<VersionRecord, Lineage> start :
        from.map(Point::sources).orElse(Map.of()).entrySet()) {
      for (Map.Entry<VersionRecord, Lineage> end : to.sources().entrySet()) {
        lineages
            .find(start.getKey(), end.getKey().id())
            .ifPresent(
                path -> paths.add(start.getValue().then(path).then(end.getValue().inverse())));
      }
    }
    return paths.stream().reduce(Lineage::or).orElse(Lineage.UNTRACED);
  }

  /**
   * The lineage from a version that need not be an ancestor: back to what the two share, and then
   * forward.
   */
  private Lineage across(VersionRecord from, Point to) throws IOException, SQLException {
    Lineage found = Lineage.UNRELATED;
    for (Map.Entry<VersionRecord, Lineage> end : to.sources().entrySet()) {
      MergeBase base = MergeBase.find(new Ancestry(versions), from.id(), end.getKey().id());
      for (VersionId id :
          Stream.concat(base.ancestors().stream(), base.picks().stream().map(Picks.Shared::to))
              .toList()) {
        VersionRecord common = versions.get(id);
        Optional<Lineage> up = lineages.find(common, from.id());
        Optional<Lineage> down = lineages.find(common, end.getKey().id());
        if (up.isPresent() && down.isPresent() && !versions.isExpired(id)) {
          // Beyond the ids that it had given out, the two lines use the same ids for different
          // things.
          Lineage back =
              common.equals(from) ? Lineage.SAME : givenOutBy(common).then(up.get()).inverse();
          found = found.or(back.then(down.get()).then(end.getValue().inverse()));
        }
      }
    }
    return found;
  }

  private Lineage givenOutBy(VersionRecord version) throws IOException, SQLException {
    Lineage ids = givenOut.get(version.id());
    if (ids == null) {
      ids = Lineage.givenOut(open.states(version).get(0));
      givenOut.put(version.id(), ids);
    }
    return ids;
  }
}
