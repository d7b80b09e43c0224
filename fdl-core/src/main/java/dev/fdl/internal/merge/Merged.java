package dev.fdl.internal.merge;

import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.Conflict;
import dev.fdl.VersionId;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.common.sql.Db;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.store.Key;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.StringJoiner;

/**
 * The result of a {@link CatalogMerge}.
 *
 * @param catalog open
 * @param written its new data files, which are still among the engine's drafts
 * @param conflicts those that got our value, in a preview
 * @param conflictQueries give all the conflicting rows, in the engine's DuckDB
 */
public record Merged(
    Catalog catalog,
    Set<Key> written,
    Origin ours,
    Origin theirs,
    List<Conflict> conflicts,
    List<String> conflictQueries) {
  /**
   * The result's ids for those of one side.
   *
   * @param changed names only the tables in which any id changed, and keeps all other ids
   * @param complete names every table, and maps just the ids that the side has given out
   */
  public record Origin(Lineage changed, Lineage complete) {}

  /** What the record of the result must say, given its first parent and the other version. */
  public Lineages.Note note(VersionId parent, VersionId source) {
    List<Lineages.Source> sources =
        new ArrayList<>(List.of(Lineages.Source.of(source, theirs.changed())));
    if (!ours.changed().tables().isEmpty()) {
      sources.add(Lineages.Source.of(parent, ours.changed()));
    }
    return new Lineages.Note(sources);
  }

  /** What the record must say if the result is a rebased copy of a version. */
  public Lineages.Note noteOfCopy(VersionId parent, VersionRecord original) {
    return Lineages.ofCopy(note(parent, original.id()), original, theirs.changed());
  }

  /** How many entries {@link #saveConflicts} writes. */
  public long conflictCount() {
    return conflicts.stream().mapToLong(conflict -> Math.max(1, conflict.count())).sum();
  }

  /** Writes every conflict to a Parquet file: of definitions first, then of rows. */
  public void saveConflicts(RowEngine engine, Path file) throws IOException, SQLException {
    StringJoiner query = new StringJoiner(" UNION ALL BY NAME ");
    query.add(
        "(SELECT '' AS \"table\", '' AS kind, '{}'::JSON AS key, '' AS \"column\", '' AS base, '' AS ours, '' AS theirs, '' AS detail WHERE false)");
    for (Conflict conflict : conflicts) {
      if (conflict.count() == 0) {
        String kind = conflict.reason().name().toLowerCase(Locale.ROOT);
        query.add(
            "(SELECT %s AS \"table\", %s AS kind, %s AS detail)"
                .formatted(literal(conflict.name()), literal(kind), literal(conflict.detail())));
      }
    }
    conflictQueries.forEach(query::add);
    Db db = conflictQueries.isEmpty() ? catalog : engine.db();
    db.execute(
        "SET preserve_insertion_order = true; COPY (%s) TO %s (FORMAT parquet)"
            .formatted(query, literal(file.toString())));
    LocalFiles.sync(file);
  }
}
