package dev.fdl.internal.merge;

import static java.util.stream.Collectors.toSet;

import dev.fdl.Conflict;
import dev.fdl.ConflictException;
import dev.fdl.RefusedException;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.replay.Replay;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.Declared;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.format.Provenance;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.internal.rows.RowPatch;
import dev.fdl.internal.storage.Storage;
import dev.fdl.lake.Named;
import dev.fdl.store.Key;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Applies what one catalog changed since a base to a copy of another. Every merge and rebase is one
 * of these.
 */
public final class CatalogMerge {
  /** The changes do not combine. */
  public static final class Conflicts extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private final List<Conflict> found;

    Conflicts(List<Conflict> found) {
      this.found = found;
    }

    public ConflictException explain(String summary, String hint) {
      return new ConflictException(summary, found, hint);
    }
  }

  /**
   * What to merge. The catalogs must be open in the engine's {@link Catalogs}.
   *
   * @param base empty if the two have nothing in common
   * @param toOurs from the base's ids
   * @param restored the tables in which reverts may have given both sides the same rows
   */
  public record Input(
      Optional<Catalog> base,
      Catalog ours,
      Catalog theirs,
      Lineage toOurs,
      Lineage toTheirs,
      Set<String> restored,
      Doubts doubts) {
    private Input swapped() {
      return new Input(base, theirs, ours, toTheirs, toOurs, restored, doubts);
    }
  }

  private final RowEngine engine;
  private final Storage repo;
  private final MergeRules rules;
  private final Input input;
  private final Settlement settlement;
  private final Sides sides;

  /** By uuid, all the ids that each table has given out. */
  private final Map<String, Lineage.Ids> inBase;

  private final Map<String, Lineage.Ids> inOurs;
  private final Map<String, Lineage.Ids> inTheirs;

  private final Map<String, String> remade = new HashMap<>();

  private boolean isPick;

  /** Reads the catalogs. */
  public CatalogMerge(RowEngine engine, MergeRules rules, Input given) throws SQLException {
    this.engine = engine;
    this.repo = engine.repo();
    this.rules = rules;
    this.input = rules.isRebase() ? given.swapped() : given;
    this.settlement = new Settlement(rules);
    List<CatalogState> states =
        CatalogState.read(
            repo.config().dataDir(),
            Stream.concat(Stream.of(input.ours(), input.theirs()), input.base().stream())
                .toArray(Catalog[]::new));
    CatalogState base = input.base().isEmpty() ? CatalogState.empty(input.ours()) : states.get(2);
    this.sides =
        new Sides(base, states.get(0), states.get(1), input.toOurs(), input.toTheirs())
            .withSharedUuids();
    this.inBase = Lineage.givenOut(sides.base()).tables();
    this.inOurs = Lineage.givenOut(sides.ours()).tables();
    this.inTheirs = Lineage.givenOut(sides.theirs()).tables();
  }

  /**
   * Says that ours need not come from the base, and so may never have had some of its rows and
   * columns.
   */
  CatalogMerge asPick() {
    isPick = true;
    return this;
  }

  /** Gives whole objects to the side that got them in an earlier merge of the same change. */
  CatalogMerge settledAs(Provenance.Settled earlier) {
    earlier.keptWhole().forEach(uuid -> settlement.takeWhole(uuid, true));
    earlier.takenWhole().forEach(uuid -> settlement.takeWhole(uuid, false));
    return this;
  }

  /** The new uuid of each table that a rebase, once it has run, took whole from the work. */
  Map<String, String> remade() {
    return remade;
  }

  /**
   * Continues a rebase whose earlier steps {@link #remade} some tables. If the work goes on to
   * rename one, only their uuids tell that the two tables are one.
   */
  void follow(Map<String, String> earlier) {
    earlier.forEach(
        (old, copy) -> {
          LakeState.Name name = sides.theirs().state().tables().get(old);
          LakeState.Name nameOfCopy = sides.ours().state().tables().get(copy);
          if (name != null && nameOfCopy != null && !name.equals(nameOfCopy)) {
            settlement.takeWhole(old, false);
            settlement.takeWhole(copy, false);
          }
        });
  }

  /** Adds what this merge, once it has run, leaves open for one that has its result as the base. */
  Doubts addDoubts(Doubts earlier) {
    return settlement.unsettled().isEmpty()
        ? earlier
        : earlier.with(settlement.unsettled(), settlement.wonWhole().keySet());
  }

  /** How the conflicts were decided, once it has run. */
  public Provenance.Settled settled() {
    return Provenance.Settled.of(rules.resolution(), settlement.wonWhole());
  }

  /**
   * The names of all that may conflict. The base of crossed merges can, over what has since been
   * dropped.
   */
  public Set<String> names() throws SQLException {
    return Stream.concat(
            sides.base().namesEver().stream(),
            sides.all().stream().flatMap(side -> side.state().names().stream()))
        .collect(toSet());
  }

  /** Whether their side has changed nothing. */
  public boolean bringsNothing() {
    return input.doubts().equals(Doubts.NONE)
        && sides.theirs().state().equals(sides.base().state());
  }

  /**
   * Makes the combined catalog, and leaves it open. New data files go to the engine's drafts.
   *
   * @throws Conflicts before anything is written
   */
  public Merged run(Path file) throws IOException, SQLException {
    settleDoubts();
    while (true) {
      settlement.startAgain();
      Map<String, Boolean> whole = settlement.takenWhole();
      for (String uuid : whole.keySet()) {
        if (!whole.get(uuid) && sides.theirs().state().tables().containsKey(uuid)) {
          sides.theirs().loadFiles(uuid, repo.config().dataDir());
        }
      }
      List<TableMatch> matches = sides.tables(whole.keySet());
      Sides aligned = sides.aligned(matches, whole);
      TableMerge.Context context =
          new TableMerge.Context(
              engine,
              rules,
              settlement,
              aligned,
              ThreeWay.merge(aligned, settlement, input.doubts()),
              input.restored());
      List<TableMerge> tables = mergeTables(context, matches);
      if (!settlement.isStale()) {
        if (!settlement.unsettled().isEmpty() && rules.stopsAtConflicts()) {
          throw new Conflicts(settlement.unsettled());
        }
        requireFilesOfWork(context.merged(), whole.keySet());
        return write(context, tables, file);
      }
    }
  }

  private void settleDoubts() {
    Doubts doubts = input.doubts();
    LakeState ours = sides.ours().state();
    LakeState theirs = sides.theirs().state();
    Set<String> uuids = new TreeSet<>();
    for (LakeState side : List.of(ours, theirs)) {
      Stream.of(side.schemas(), side.tables(), side.views())
          .forEach(all -> uuids.addAll(all.keySet()));
    }
    // What is in a schema that both have is settled one by one.
    uuids.removeIf(uuid -> ours.schemas().containsKey(uuid) && theirs.schemas().containsKey(uuid));
    for (String uuid : uuids) {
      String[] names =
          sides.all().stream()
              .flatMap(side -> side.state().nameOf(uuid).stream())
              .toArray(String[]::new);
      if (!doubts.objects().test(uuid)
          && Stream.of(names).map(Named::fold).noneMatch(doubts.objects())) {
        continue;
      }
      if (ours.only(uuid).equals(theirs.only(uuid))) {
        settlement.takeWhole(uuid, true);
      } else {
        doubts
            .onlyChanger(names)
            .ifPresentOrElse(
                isOurs -> settlement.takeWhole(uuid, isOurs),
                () -> settlement.conflictOver(doubts.over(names[0]), uuid));
      }
    }
  }

  /** A table that a rebase takes whole may name files that left with the work's base. */
  private void requireFilesOfWork(LakeState merged, Set<String> takenWhole) throws IOException {
    for (String uuid : rules.isRebase() ? takenWhole : Set.<String>of()) {
      if (!MissingFiles.among(engine, merged.filesOf(uuid), sides.ours().state().filesOf(uuid))
          .isEmpty()) {
        throw new RefusedException(
            "This work's version of %s cannot be kept: some of its files are no longer in the repository"
                .formatted(Text.oneLine(merged.nameOf(uuid).orElseThrow())),
            "Nothing has changed. Choose theirs for that table, which keeps the rest of the work, and then change it again.");
      }
    }
  }

  private List<TableMerge> mergeTables(TableMerge.Context context, List<TableMatch> matches)
      throws IOException, SQLException {
    List<TableMerge> tables = new ArrayList<>();
    for (TableMatch match : matches) {
      IdMap known = match.isRebuilt() ? IdMap.NONE : viaBase(match.uuid()).rows();
      TableMerge table =
          new TableMerge(
              context,
              match,
              known,
              known.filled(
                  of(inTheirs, match.theirs().uuid()).rows().end(),
                  of(inOurs, match.ours().uuid()).rows().end()));
      table.plan();
      tables.add(table);
    }
    for (TableMerge table : tables) {
      if (!settlement.isStale()) {
        table.mergeRows();
        table.dropOrphanedComments();
      }
    }
    return tables;
  }

  private static Lineage.Ids of(Map<String, Lineage.Ids> side, String table) {
    return side.getOrDefault(table, Lineage.Ids.NONE);
  }

  /** Our ids for those of their that the base had. */
  private Lineage.Ids viaBase(String table) {
    return of(inTheirs, table)
        .then(of(inBase, table).then(sides.toTheirs().of(table)).inverse())
        .then(sides.toOurs().of(table));
  }

  /**
   * Our ids for their, in a table that one side gives whole. With no base, its columns go by name.
   */
  private Lineage.Ids ofWhole(String table) {
    return sides.base().state().tables().containsKey(table)
        ? viaBase(table)
        : new Lineage.Ids(
            IdMap.NONE,
            TableMatch.sameNames(
                sides.theirs().state().shape(table), sides.ours().state().shape(table)));
  }

  /**
   * A pick leaves the base's own rows and columns behind. They get their ids when a merge brings
   * them.
   */
  private Lineage.Ids brought(String table, Lineage.Ids all) {
    Lineage.Ids fromBase = of(inBase, table).then(sides.toTheirs().of(table)).inverse();
    return isPick ? viaBase(table).or(fromBase.gaps().then(all)) : all;
  }

  private Merged write(TableMerge.Context context, List<TableMerge> tables, Path file)
      throws IOException, SQLException {
    LakeState merged = context.merged();
    Declared.followRenames(context.sides().ours().state(), merged);
    Declared.followRenames(context.sides().theirs().state(), merged);
    Map<String, Lineage.Ids> fromOurs = new HashMap<>();
    Map<String, Lineage.Ids> fromTheirs = new HashMap<>();
    Map<String, IdMap> rowIds = new HashMap<>();
    for (TableMerge table : tables) {
      if (!table.table().isRebuilt()) {
        rowIds.put(table.table().uuid(), table.rowIds());
        fromTheirs.put(
            table.table().uuid(),
            brought(
                table.table().uuid(),
                new Lineage.Ids(table.rowIds(), table.table().theirs().columns())));
      }
    }
    Map<String, String> replaced = new HashMap<>();
    settlement
        .takenWhole()
        .forEach(
            (uuid, isOurs) -> {
              if (sides.ours().state().tables().containsKey(uuid)
                  && sides.theirs().state().tables().containsKey(uuid)) {
                if (isOurs) {
                  fromTheirs.put(uuid, ofWhole(uuid));
                } else {
                  fromOurs.put(uuid, ofWhole(uuid).inverse());
                  replaced.put(uuid, repo.ids().next());
                }
              } else if (sides.base().state().tables().containsKey(uuid)
                  && merged.tables().containsKey(uuid)) {
                // Before it dropped the table, the loser gave the same ids to other rows.
                (isOurs ? fromTheirs : fromOurs).put(uuid, Lineage.Ids.NONE);
              }
            });
    // A table that is taken whole is made anew. Uncommitted work has no record to say that its ids
    // changed, so in a rebase the new one gets another uuid. In a merge it is the old one that
    // does.
    CatalogState ours = rules.isRebase() ? sides.ours() : sides.ours().renamed(replaced);
    Map<String, String> renamed = rules.isRebase() ? replaced : Map.of();
    remade.putAll(renamed);
    Catalog target = engine.catalogs().copy(input.ours().file(), file);
    Replay.run(
        target,
        ours,
        context.sides().theirs().renamed(renamed),
        merged.renamed(renamed),
        rowIds,
        repo.config().dataDir(),
        repo.options().clock().instant());
    target.setDataPath(repo.dataPath());

    List<TableRows> rows = tables.stream().flatMap(table -> table.rows().stream()).toList();
    Set<Key> earlier = engine.drafts().keys();
    target =
        RowPatch.apply(
            engine, target, rows.stream().flatMap(table -> table.patch().stream()).toList());
    Set<Key> written = new HashSet<>(engine.drafts().keys());
    written.removeAll(earlier);
    return new Merged(
        target,
        written,
        origin(inOurs, fromOurs),
        origin(inTheirs, fromTheirs),
        settlement.unsettled(),
        rows.stream().flatMap(table -> table.conflictsQuery().stream()).toList());
  }

  private static Merged.Origin origin(
      Map<String, Lineage.Ids> side, Map<String, Lineage.Ids> changed) {
    Map<String, Lineage.Ids> all = new HashMap<>(side);
    changed.entrySet().removeIf(table -> table.getValue().equals(all.get(table.getKey())));
    all.putAll(changed);
    return new Merged.Origin(
        new Lineage(changed, Lineage.Ids.SAME), new Lineage(all, Lineage.Ids.NONE));
  }
}
