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
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.internal.ducklake.state.TableState;
import dev.fdl.internal.format.Provenance;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.internal.rows.RowPatch;
import dev.fdl.internal.storage.Storage;
import dev.fdl.lake.Named;
import dev.fdl.store.Key;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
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
 * Applies what they changed since a base to a copy of our catalog. Every merge, pick, undo and
 * rebase is one of these.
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
   * @param ours the working catalog's side, in a rebase too
   * @param toOurs our ids for the base's
   * @param restored the tables in which reverts may have given both sides the same rows
   */
  public record Input(
      Optional<Catalog> base,
      Catalog ours,
      Catalog theirs,
      Lineage toOurs,
      Lineage toTheirs,
      Set<String> restored,
      RebuiltTables rebuilt,
      Doubts doubts) {
    private Input swapped() {
      return new Input(
          base, theirs, ours, toTheirs, toOurs, restored, rebuilt.swapped(), doubts.swapped());
    }
  }

  private final RowEngine engine;
  private final Storage repo;
  private final MergeRules rules;
  private final Input input;
  private final Settlement settlement;
  private final Sides sides;

  /** All the ids that each state has given out. */
  private final Lineage inBase;

  private final Lineage inOurs;
  private final Lineage inTheirs;

  private final Map<String, String> remade = new HashMap<>();
  private boolean isPick;
  private List<TableState> derived = List.of();

  /** Reads the catalogs. */
  public CatalogMerge(RowEngine engine, MergeRules rules, Input given) throws SQLException {
    this.engine = engine;
    this.repo = engine.repo();
    this.rules = rules;
    this.input = rules.swapsSides() ? given.swapped() : given;
    this.settlement = new Settlement(rules);
    String dataDir = repo.config().dataDir();
    Stream<Catalog> catalogs =
        Stream.concat(Stream.of(input.ours(), input.theirs()), input.base().stream());
    List<CatalogState> states = CatalogState.read(dataDir, catalogs.toArray(Catalog[]::new));
    CatalogState base =
        input.base().isEmpty() ? CatalogState.empty(input.ours(), dataDir) : states.get(2);
    this.sides =
        new Sides(base, states.get(0), states.get(1), input.toOurs(), input.toTheirs())
            .withSharedUuids();
    this.inBase = Lineage.givenOut(sides.base());
    this.inOurs = Lineage.givenOut(sides.ours());
    this.inTheirs = Lineage.givenOut(sides.theirs());
  }

  /**
   * Says that our side need not descend from the base, and so may never have had some of its rows
   * and columns.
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

  /**
   * The doubts of a merge that has this one's result as its base: the earlier ones, and what
   * conflicted here.
   */
  Doubts addDoubts(Doubts earlier) {
    return settlement.unsettled().isEmpty()
        ? earlier
        : earlier.with(settlement.unsettled(), settlement.wonWhole().keySet());
  }

  /** The names of the derived tables that both sides changed, once it has run. */
  public Set<String> derived() {
    return derived.stream().map(TableState::qualifiedName).collect(toSet());
  }

  /** How the conflicts were decided, once it has run. */
  public Provenance.Settled settled() {
    return Provenance.Settled.of(rules.resolution(), settlement.wonWhole());
  }

  /**
   * The names of all that may conflict. That includes what has been dropped, since it can conflict
   * while the base of crossed merges is made.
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
    WholeTables wholeTables = new WholeTables(sides, input.rebuilt(), settlement, rules.declared());
    derived = wholeTables.settle();
    Set<String> leftOut = wholeTables.ignored();
    leftOut.forEach(uuid -> settlement.takeWhole(uuid, true));
    if (rules.purpose() == MergeRules.Purpose.BEFORE_JOB) {
      derived.forEach(table -> leftOut.add(table.uuid()));
    }
    // An object that is taken whole changes what else conflicts, so the merge then starts again.
    while (true) {
      settlement.startAgain();
      Map<String, Boolean> whole = settlement.takenWhole();
      for (String uuid : whole.keySet()) {
        if (!whole.get(uuid) && hasTable(sides.theirs(), uuid)) {
          sides.theirs().loadFiles(uuid);
        }
      }
      List<TableMatch> matches = sides.tables(whole.keySet());
      Sides aligned = sides.aligned(matches, whole);
      LakeState merged = ThreeWay.merge(aligned, settlement, input.doubts());
      TableMerge.Context context =
          new TableMerge.Context(
              engine, rules, settlement, input.restored(), new ArrayList<>(), new ArrayList<>());
      List<TableMerge> tables = new ArrayList<>();
      for (TableMatch match : matches) {
        tables.add(plan(context, new TableSides(match, aligned, merged, settlement)));
      }
      for (TableMerge table : tables) {
        if (!settlement.isStale()) {
          table.mergeRows();
          table.dropOrphanedComments();
        }
      }
      if (!settlement.isStale()) {
        if (!settlement.unsettled().isEmpty() && rules.stopsAtConflicts()) {
          throw new Conflicts(settlement.unsettled());
        }
        leftOut.forEach(uuid -> merged.take(uuid, LakeState.empty()));
        requireFilesOfWork(merged, whole.keySet());
        return write(context, aligned, merged, tables, file);
      }
    }
  }

  private static boolean hasTable(CatalogState side, String uuid) {
    return side.state().tables().containsKey(uuid);
  }

  /** Gives each object that is in doubt to one side, whole. */
  private void settleDoubts() {
    Doubts doubts = input.doubts();
    LakeState ours = sides.ours().state();
    LakeState theirs = sides.theirs().state();
    Set<String> uuids = new TreeSet<>(Stream.concat(ours.uuids(), theirs.uuids()).toList());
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
            "Nothing has changed. Copy its new and updated rows into a new table with ducklake_table_insertions. Then choose theirs for it, which keeps the rest of the work, and change it again.");
      }
    }
  }

  private TableMerge plan(TableMerge.Context context, TableSides table)
      throws IOException, SQLException {
    TableMatch match = table.match;
    IdMap known = match.isRebuilt() ? IdMap.NONE : viaBase(table.uuid).rows();
    IdMap all =
        known.filled(
            inTheirs.of(match.theirs().uuid()).rows().end(),
            inOurs.of(match.ours().uuid()).rows().end());
    TableMerge merge =
        new TableMerge(context, table, new FileSharing(repo.store(), table, known, all));
    merge.plan();
    return merge;
  }

  /** The base's ids for those of theirs that it had. */
  private Lineage.Ids toBase(String table) {
    return inBase.of(table).then(sides.toTheirs().of(table)).inverse();
  }

  /** Our ids for those of theirs that the base had. */
  private Lineage.Ids viaBase(String table) {
    return inTheirs.of(table).then(toBase(table)).then(sides.toOurs().of(table));
  }

  /**
   * Our ids for theirs, in a table that one side gives whole. With no base, its columns go by name.
   */
  private Lineage.Ids ofWhole(String table) {
    if (hasTable(sides.base(), table)) {
      return viaBase(table);
    }
    Shape theirs = sides.theirs().state().shape(table);
    return new Lineage.Ids(
        IdMap.NONE, TableMatch.sameNames(theirs, sides.ours().state().shape(table)));
  }

  /**
   * The part of their ids that the result has. A pick does not bring the rows and columns that the
   * base had and we lack, so those get no ids until a merge brings them.
   */
  private Lineage.Ids brought(String table, Lineage.Ids all) {
    return isPick ? viaBase(table).or(toBase(table).gaps().then(all)) : all;
  }

  private Merged write(
      TableMerge.Context context,
      Sides aligned,
      LakeState merged,
      List<TableMerge> tables,
      Path file)
      throws IOException, SQLException {
    Declared.followRenames(aligned.ours().state(), merged);
    Declared.followRenames(aligned.theirs().state(), merged);
    Map<String, Lineage.Ids> fromOurs = new HashMap<>();
    Map<String, Lineage.Ids> fromTheirs = new HashMap<>();
    Map<String, IdMap> rowIds = new HashMap<>();
    for (TableMerge merge : tables) {
      TableMatch table = merge.table.match;
      if (!table.isRebuilt()) {
        IdMap rows = merge.rowIds();
        rowIds.put(table.uuid(), rows);
        fromTheirs.put(
            table.uuid(), brought(table.uuid(), new Lineage.Ids(rows, table.theirs().columns())));
      }
    }
    Map<String, String> replaced = new HashMap<>();
    for (Map.Entry<String, Boolean> whole : settlement.takenWhole().entrySet()) {
      String uuid = whole.getKey();
      boolean isOurs = whole.getValue();
      if (!hasTable(sides.ours(), uuid)
          || !hasTable(sides.theirs(), uuid)
          || !merged.tables().containsKey(uuid)) {
        if (hasTable(sides.base(), uuid) && merged.tables().containsKey(uuid)) {
          // Before it dropped the table, the loser gave the same ids to other rows.
          (isOurs ? fromTheirs : fromOurs).put(uuid, Lineage.Ids.NONE);
        }
      } else if (isOurs) {
        fromTheirs.put(uuid, ofWhole(uuid));
      } else {
        fromOurs.put(uuid, ofWhole(uuid).inverse());
        replaced.put(uuid, repo.ids().next());
      }
    }
    // To take their table whole, the replay drops ours and makes a new one, so one of the two needs
    // a spare uuid. In a merge the dropped one gets it, and the record says that the ids changed.
    // Rebased work may have no record yet, so there the new one gets it.
    remade.putAll(rules.isRebase() ? replaced : Map.of());
    CatalogState ours = rules.isRebase() ? sides.ours() : sides.ours().renamed(replaced);
    Catalog target = engine.catalogs().copy(input.ours().file(), file);
    Instant now = repo.options().clock().instant();
    Replay.run(target, ours, aligned.theirs().renamed(remade), merged.renamed(remade), rowIds, now);
    target.setDataPath(repo.dataPath());

    Set<Key> earlier = engine.drafts().keys();
    target = RowPatch.apply(engine, target, context.patches());
    Set<Key> written = new HashSet<>(engine.drafts().keys());
    written.removeAll(earlier);
    return new Merged(
        target,
        written,
        origin(inOurs, fromOurs),
        origin(inTheirs, fromTheirs),
        settlement.unsettled(),
        context.conflictQueries());
  }

  private static Merged.Origin origin(Lineage givenOut, Map<String, Lineage.Ids> changed) {
    Map<String, Lineage.Ids> all = new HashMap<>(givenOut.tables());
    changed.entrySet().removeIf(table -> table.getValue().equals(all.get(table.getKey())));
    all.putAll(changed);
    return new Merged.Origin(
        new Lineage(changed, Lineage.Ids.SAME), new Lineage(all, Lineage.Ids.NONE));
  }
}
