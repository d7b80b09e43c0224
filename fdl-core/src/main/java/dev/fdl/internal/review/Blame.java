package dev.fdl.internal.review;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.fdl.BlameOptions;
import dev.fdl.CellOrigin;
import dev.fdl.FdlException;
import dev.fdl.VersionId;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.TableNames;
import dev.fdl.internal.ducklake.state.TablePair;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.reading.OpenVersions;
import dev.fdl.internal.rows.CellTrail;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Versions;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Finds the versions that gave cells their values. A cell passes to the first parent that has the
 * same value in the same row, and stays where none has. Records tell which versions left the table
 * alone, and those are not opened.
 */
public final class Blame {
  /** One state of the table, and a version from which it can be read. */
  private record Stop(VersionRecord version, String uuid) {}

  private final Versions versions;
  private final Ancestry ancestry;
  private final OpenVersions open;
  private final CellTrail trail;
  private final Map<VersionId, TableChanges> changes = new HashMap<>();
  private final Map<Integer, CellTrail.Origin> origins = new HashMap<>();

  /**
   * The stops that have cells, with their numbers. Taking the newest first lets branches meet
   * again.
   */
  private final TreeMap<Stop, Integer> waiting =
      new TreeMap<>(
          Comparator.comparing((Stop stop) -> stop.version().id()).thenComparing(Stop::uuid));

  private int stops;

  private Blame(Versions versions, OpenVersions open, CellTrail trail) {
    this.versions = versions;
    this.ancestry = new Ancestry(versions);
    this.open = open;
    this.trail = trail;
  }

  public static Stream<CellOrigin> run(
      Versions versions, VersionRecord version, BlameOptions options)
      throws IOException, SQLException {
    return Workbench.open(
        versions,
        bench -> {
          bench.engine().spoil();
          CatalogState state = bench.open().states(version).get(0);
          String uuid =
              TableNames.find(state.state(), options.table())
                  .orElseThrow(
                      () ->
                          new FdlException(
                              "The version has no table " + Text.quote(options.table()),
                              TableNames.hint(options.table(), state.state())));
          return Errors.onRows(
                  () ->
                      new Blame(
                              versions,
                              bench.open(),
                              new CellTrail(bench.engine(), state.table(uuid), options))
                          .from(new Stop(version, uuid)))
              .onClose(bench::close);
        });
  }

  private Stream<CellOrigin> from(Stop start) throws IOException, SQLException {
    if (trail.hasCellsAt(stops)) {
      waiting.put(start, stops++);
    }
    while (!waiting.isEmpty()) {
      Map.Entry<Stop, Integer> next = requireNonNull(waiting.pollLastEntry());
      versions.repo().progress().update("Tracing cells through versions", origins.size(), 0);
      origins.put(next.getValue(), leave(next.getKey(), next.getValue()));
      open.release(next.getKey().version());
    }
    return trail.origins(stop -> requireNonNull(origins.get(stop)));
  }

  /**
   * Moves back to the parents all the cells at a stop that can go there, and returns the origin of
   * the others.
   */
  private CellTrail.Origin leave(Stop stop, int number) throws IOException, SQLException {
    String name = open.states(stop.version()).get(0).state().nameOf(stop.uuid()).orElseThrow();
    VersionRecord origin = unchanged(stop.version(), Set.of(name)).get(0);
    TableChanges own = changesOf(origin);
    boolean isCutOff = false;
    for (int i = 0; i < origin.parents().size() && trail.hasCellsAt(number); i++) {
      if (i == 0
          && own.known()
          && own.has("create_table", name)
          && !own.has("rename_table", name)) {
        continue;
      }
      VersionRecord parent = ancestry.get(origin.parents().get(i));
      // A record does not say what the table was called in a second parent.
      Optional<VersionRecord> readable =
          firstLive(
              i > 0 || !own.known()
                  ? List.of(parent)
                  : unchanged(
                      parent, own.under(name).flatMap(TableChanges::names).collect(toSet())));
      if (readable.isPresent()) {
        carry(stop, number, readable.get(), i == 0);
      }
      isCutOff |= readable.isEmpty();
    }
    return new CellTrail.Origin(origin, isCutOff);
  }

  private void carry(Stop stop, int number, VersionRecord earlier, boolean isFirstParent)
      throws IOException, SQLException {
    List<CatalogState> states = open.states(earlier, stop.version());
    TablePair pair = TablePair.ofRows(states.get(0), states.get(1)).get(stop.uuid());
    if (pair != null) {
      Stop next = new Stop(earlier, pair.before().uuid());
      int its = waiting.getOrDefault(next, stops++);
      RowIds rowIds = RowIds.descending(versions, earlier, stop.version());
      if (trail.carry(number, its, pair, () -> rowIds.of(pair), isFirstParent)) {
        waiting.put(next, its);
      }
    }
  }

  /**
   * A version and the first parents before it that have these tables just as it does, oldest first.
   */
  private List<VersionRecord> unchanged(VersionRecord version, Set<String> names)
      throws IOException, SQLException {
    List<VersionRecord> line = new ArrayList<>();
    Optional<VersionRecord> next = Optional.of(version);
    while (next.isPresent()) {
      line.add(next.get());
      next =
          changesOf(next.get()).mayAffect(names)
              ? Optional.empty()
              : ancestry.firstParent(next.get());
    }
    Collections.reverse(line);
    return line;
  }

  private Optional<VersionRecord> firstLive(List<VersionRecord> candidates) throws IOException {
    for (VersionRecord version : candidates) {
      if (!versions.seemsExpired(version.id())) {
        return Optional.of(version);
      }
    }
    return Optional.empty();
  }

  private TableChanges changesOf(VersionRecord version) throws IOException, SQLException {
    TableChanges known = changes.get(version.id());
    if (known == null) {
      known = TableChanges.of(versions, version);
      changes.put(version.id(), known);
    }
    return known;
  }
}
