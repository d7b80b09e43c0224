package dev.fdl.internal.merge;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.fdl.VersionId;
import dev.fdl.common.json.JsonObject;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Versions;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Writes a {@link Lineage} into a record, and traces it between any two versions from the records
 * alone.
 */
public final class Lineages {
  /** The member of a version's record that says which other versions its rows came from. */
  public record Note(List<Source> idsFrom) {}

  /**
   * A version that rows came from.
   *
   * @param tables those whose ids did not all stay the same
   * @param untraced whether the row ids of the other tables are unknown
   */
  public record Source(VersionId version, List<Table> tables, boolean untraced) {
    static Source of(VersionId version, Lineage lineage) {
      List<Table> tables = new ArrayList<>();
      new TreeMap<>(lineage.tables())
          .forEach(
              (uuid, ids) ->
                  tables.add(new Table(uuid, ids.rows().ranges(), ids.columns().ranges())));
      return new Source(version, tables, lineage.others().rows().isEmpty());
    }

    Lineage lineage() {
      Map<String, Lineage.Ids> ids =
          tables.stream()
              .collect(
                  toMap(
                      Table::uuid,
                      table ->
                          new Lineage.Ids(new IdMap(table.rows()), new IdMap(table.columns()))));
      return new Lineage(ids, (untraced ? Lineage.UNTRACED : Lineage.SAME).others());
    }
  }

  /** The ids of one table. */
  public record Table(String uuid, List<IdMap.Range> rows, List<IdMap.Range> columns) {}

  private final Ancestry ancestry;

  public Lineages(Versions versions) {
    this.ancestry = new Ancestry(versions);
  }

  /** The note of a revert, which follows {@code tip} and has the contents of {@code old} again. */
  public Note ofRevert(VersionRecord tip, VersionRecord old, CatalogState now, CatalogState then)
      throws IOException, SQLException {
    Lineage back = find(old, tip.id()).map(Lineage::inverse).orElse(Lineage.UNTRACED);
    Map<String, Lineage.Ids> tables = new HashMap<>(back.tables());
    Map<String, Long> nextRowIds = then.nextRowIds();
    for (String table : then.state().tables().keySet()) {
      long next = nextRowIds.getOrDefault(table, 0L);
      // A table that was empty then, or is dropped now, loses count of the row ids that were
      // given out in between. It will give them to other rows.
      if (next == 0 || !now.state().tables().containsKey(table)) {
        Lineage.Ids ids = back.of(table);
        tables.put(table, new Lineage.Ids(ids.rows().then(IdMap.span(0, next)), ids.columns()));
      }
    }
    return new Note(
        List.of(
            Source.of(tip.id(), new Lineage(tables, back.others())),
            Source.of(old.id(), Lineage.SAME)));
  }

  /**
   * The note of a rebased copy of a version. What the original merged or picked now comes through
   * the original.
   */
  static Note ofCopy(Note own, VersionRecord original, Lineage fromOriginal) {
    List<Source> sources = new ArrayList<>(own.idsFrom());
    for (VersionId source :
        Stream.concat(original.parents().stream().skip(1), original.pickedFrom().stream())
            .toList()) {
      sources.add(
          Source.of(source, requireNonNull(sourcesOf(original).get(source)).then(fromOriginal)));
    }
    return new Note(sources);
  }

  /** The lineage from a first parent to the version that will have these members in its record. */
  public static Lineage noted(JsonObject members, VersionId parent) {
    return members.as(Note.class).idsFrom().stream()
        .filter(source -> source.version().equals(parent))
        .findFirst()
        .map(Source::lineage)
        .orElse(Lineage.SAME);
  }

  public Lineage between(VersionRecord from, VersionId to) throws IOException {
    return find(from, to).orElse(Lineage.UNTRACED);
  }

  /**
   * Combines all the paths of records that lead from a version to a later one. It is empty if there
   * is none.
   */
  Optional<Lineage> find(VersionRecord from, VersionId to) throws IOException {
    TreeMap<VersionId, Lineage> next = new TreeMap<>(Map.of(to, Lineage.SAME));
    Set<VersionId> seen = new HashSet<>();
    Optional<Lineage> found = Optional.empty();
    while (!next.isEmpty()) {
      Map.Entry<VersionId, Lineage> step = requireNonNull(next.pollLastEntry());
      if (step.getKey().equals(from.id())) {
        found = Optional.of(found.map(step.getValue()::or).orElse(step.getValue()));
        continue;
      }
      // The original of a rebased commit is in no store, so a missing record is no damage.
      Optional<VersionRecord> version =
          seen.add(step.getKey())
              ? ancestry.find(step.getKey(), (file, absent) -> {})
              : Optional.empty();
      if (version.isPresent()
          && (version.get().seq() > from.seq()
              || version.get().id().compareTo(from.id()) > 0
              || step.getKey().equals(to))) {
        sourcesOf(version.get())
            .forEach((id, edge) -> next.merge(id, edge.then(step.getValue()), Lineage::or));
      }
    }
    return found;
  }

  private static Map<VersionId, Lineage> sourcesOf(VersionRecord version) {
    List<VersionId> parents = version.parents();
    List<Source> noted = version.json().as(Note.class).idsFrom();
    // Without a note, a merge or a revert may have let two rows have one id.
    boolean untraced =
        noted.isEmpty()
            && (parents.size() > 1
                || version.isRepaired()
                || RestoredFiles.bringsFilesBack(version));
    Map<VersionId, Lineage> sources = new HashMap<>();
    parents.forEach(parent -> sources.put(parent, untraced ? Lineage.UNTRACED : Lineage.SAME));
    noted.forEach(source -> sources.put(source.version(), source.lineage()));
    return sources;
  }
}
