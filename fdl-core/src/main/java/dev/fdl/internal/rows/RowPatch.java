package dev.fdl.internal.rows;

import static dev.fdl.common.sql.Sql.identifier;

import dev.fdl.common.files.Scratch;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.replay.CatalogPatch;
import dev.fdl.internal.ducklake.replay.ReservedNames;
import dev.fdl.internal.ducklake.state.LakeState.FileId;
import dev.fdl.internal.ducklake.statistics.BloomFilters;
import dev.fdl.store.Key;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/**
 * Rows to delete from, update in and insert into one table. DuckLake writes them, so the new files
 * get the table's partitions and true statistics, and an updated row keeps its id.
 *
 * @param moved has numbered the places
 * @param columns the cells that the table has
 * @param rows a temporary table with those cells. It also has {@code place}, which is null for a
 *     new row; {@code wanted}, false for a row to delete; and {@code turn}, the order of new rows.
 */
public record RowPatch(
    MovedRows moved, String schema, String table, Cells cells, List<Integer> columns, String rows) {
  /**
   * Applies patches to a private catalog, {@link PatchProof proves} the result, and returns the
   * catalog opened again. The new files go to the engine's drafts.
   */
  public static Catalog apply(RowEngine engine, Catalog catalog, List<RowPatch> patches)
      throws IOException, SQLException {
    List<RowPatch> needed = new ArrayList<>();
    List<String> statements = new ArrayList<>();
    for (RowPatch patch : patches) {
      if (engine.db().exists("FROM " + patch.rows)) {
        needed.add(patch);
        statements.addAll(patch.statements(engine));
      }
    }
    return needed.isEmpty() ? catalog : apply(engine, catalog, needed, statements);
  }

  /** Runs statements, and refuses their result unless it is what the patches mean. */
  static Catalog apply(
      RowEngine engine, Catalog catalog, List<RowPatch> patches, List<String> statements)
      throws IOException, SQLException {
    List<String> files = new ArrayList<>();
    int prefix = engine.repo().config().dataDir().length();
    for (RowPatch patch : patches) {
      patch
          .moved
          .filesIn(patch.rows)
          .forEach(file -> files.add(file.key().path().substring(prefix)));
    }
    Catalogs catalogs = engine.catalogs();
    boolean smallGroups = Catalogs.hasSmallGroups(catalog);
    boolean hasBlobs = BloomFilters.canOccurIn(catalog);
    catalog.finish();
    try (Scratch scratch = Scratch.create()) {
      Catalog before =
          catalogs.edit(Files.copy(catalog.file(), scratch.resolve("before")), smallGroups);
      Set<Key> earlier = engine.drafts().keys();
      try {
        Catalog patched =
            CatalogPatch.run(
                catalogs.edit(catalog.file(), smallGroups),
                engine.db(),
                engine.drafts().folder(),
                files,
                statements);
        for (Key draft : engine.drafts().keys()) {
          if (hasBlobs && !earlier.contains(draft) && draft.name().endsWith(".parquet")) {
            BloomFilters.hide(engine.db(), engine.drafts().find(draft).orElseThrow());
          }
        }
        PatchProof.require(engine, before, patched, patches);
        return patched;
      } finally {
        before.finish();
      }
    }
  }

  /** The SQL that applies it to the lake that {@link CatalogPatch} attaches. */
  List<String> statements(RowEngine engine) throws IOException, SQLException {
    Db db = engine.db();
    List<FileId> files = moved.filesIn(rows);
    Function<Key, String> locate =
        key -> engine.drafts().find(key).map(Path::toString).orElse(engine.repo().locate(key));
    String target = "target." + identifier(schema) + "." + identifier(table);
    List<String> statements = new ArrayList<>();
    String names =
        "(SELECT unnest(%s::BIGINT[]) AS number, unnest(%s) AS file)"
            .formatted(
                files.stream().map(moved::numberOf).toList(),
                Sql.list(files.stream().map(FileId::key).map(locate).toList()));
    UnaryOperator<String> located =
        some ->
            "(SELECT *, %s AS position FROM %s JOIN %s ON number = %s) AS p"
                .formatted(MovedRows.positionOf("place"), some, names, MovedRows.fileOf("place"));
    String match = " WHERE t.file_row_number = p.position AND t.filename = p.file AND ";
    if (db.exists("FROM " + rows + " WHERE NOT wanted")) {
      statements.add(
          "DELETE FROM " + target + " AS t USING " + located.apply(rows) + match + "NOT p.wanted");
    }
    String fileKey = LookAlikes.fileKey(db, cells, columns, "(FROM " + rows + " WHERE wanted)");
    IntFunction<String> name = i -> identifier(ReservedNames.ALL.standIn(cells.column(i).name()));
    for (String part : parts(db, fileKey, "wanted AND place IS NOT NULL")) {
      statements.add(
          "UPDATE %s AS t SET %s FROM %s%sp.wanted"
              .formatted(
                  target,
                  Cells.each(columns, ", ", i -> name.apply(i) + " = p.c" + i),
                  located.apply(part),
                  match));
    }
    for (String part : parts(db, fileKey, "place IS NULL")) {
      statements.add(
          "INSERT INTO %s (%s) SELECT %s FROM %s ORDER BY turn"
              .formatted(
                  target,
                  Cells.each(columns, ", ", name),
                  Cells.each(columns, ", ", i -> "c" + i),
                  part));
    }
    return statements;
  }

  /** Queries for the rows that meet a condition, one for each value of a key. */
  private List<String> parts(Db db, String key, String condition) throws SQLException {
    return db.list(
        "SELECT DISTINCT %s FROM %s WHERE %s ORDER BY 1".formatted(key, rows, condition),
        row ->
            "(FROM %s WHERE %s AND %s = %s)"
                .formatted(rows, condition, key, Sql.literal(row.getString(1))));
  }
}
