package dev.fdl.iceberg.internal;

import static java.util.stream.Collectors.joining;

import dev.fdl.Lake;
import dev.fdl.Repo;
import dev.fdl.common.files.Scratch;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.Text;
import dev.fdl.lake.DataFile;
import dev.fdl.lake.Field;
import dev.fdl.lake.LakeView;
import dev.fdl.lake.Table;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Has DuckDB read footers, and write the Parquet files that Iceberg's readers need. It starts on
 * first use.
 */
final class Converter implements AutoCloseable {
  private final Repo repo;
  private final LakeView view;
  private final Shelf shelf;
  private @Nullable Lake lake;

  Converter(Repo repo, LakeView view, Shelf shelf) {
    this.repo = repo;
    this.view = view;
    this.shelf = shelf;
  }

  private Lake lake() {
    if (lake == null) {
      lake = repo.hosting().connect();
    }
    return lake;
  }

  Db db() {
    return new Db(lake().connection());
  }

  /**
   * A copy of a data file in which every reader finds DuckLake's values. Its deleted rows stay, so
   * that a later delete needs no new copy, unless only DuckLake can read which they are.
   */
  Piece rows(Table table, DataFile file, List<Field> columns, boolean mayRepeat)
      throws IOException, SQLException {
    boolean withDeleted = !hasOwnDeletes(file);
    String recipe =
        Piece.recipe(
            identity(file.key(), file.bytes()),
            Types.meaning(columns),
            file.names().map(TreeMap::new),
            mayRepeat ? file.firstRowId() : "",
            withDeleted ? "" : file.deletes().orElseThrow().key());
    Optional<Piece> earlier = shelf.find(recipe);
    if (earlier.isPresent()) {
      return earlier.get();
    }
    view.attachFile(lake(), "source", table, file, withDeleted);
    try (Scratch scratch = Scratch.create()) {
      Path copy = scratch.resolve("rows.parquet");
      long rows = withDeleted ? file.storedRows() : file.rows();
      String values =
          columns.stream()
              .map(
                  column ->
                      "CAST(%s AS %s) AS %1$s"
                          .formatted(Sql.identifier(column.name()), Types.sql(column.type())))
              .collect(joining(", "));
      write(
          "SELECT " + values + " FROM source.main.rows",
          Types.fieldIds(columns),
          copy,
          rows,
          file.key(),
          recipe);
      if (!ParquetColumn.withInfiniteTimes(db(), List.of(copy.toString())).isEmpty()) {
        throw new LeftOut(
            "it stores the date or time infinity, which Iceberg lacks. Change those values, then compact it with --all");
      }
      return shelf.put(Piece.Kind.ROWS, Body.of(copy), recipe, 1, rows);
    } finally {
      db().execute("DETACH source");
    }
  }

  /** Whether a file's deletes are in a form that only DuckLake reads. */
  static boolean hasOwnDeletes(DataFile file) {
    return file.deletes().filter(deletes -> !deletes.format().equals("parquet")).isPresent();
  }

  /**
   * DuckLake's own delete file names the data file where it was written, which a mirror's is not.
   */
  Piece deletes(DataFile.Deletes deletes, String target) throws IOException, SQLException {
    String recipe = Piece.recipe(deletes.key(), deletes.bytes(), target);
    Optional<Piece> earlier = shelf.find(recipe);
    if (earlier.isPresent()) {
      return earlier.get();
    }
    try (Scratch scratch = Scratch.create()) {
      Path copy = scratch.resolve("deletes.parquet");
      write(
          "SELECT DISTINCT %s AS file_path, pos FROM read_parquet(%s, hive_partitioning = false) ORDER BY pos"
              .formatted(
                  Sql.literal(target), Sql.literal(Sql.withoutWildcards(deletes.location()))),
          "file_path: %d, pos: %d".formatted(Manifests.FILE_PATH, Manifests.POSITION),
          copy,
          deletes.rows(),
          deletes.key(),
          recipe);
      return shelf.put(Piece.Kind.DELETES, Body.of(copy), recipe, 1, deletes.rows());
    }
  }

  private String identity(Key key, long bytes) {
    return key + " " + bytes + " " + view.sha256(key).orElse("");
  }

  /**
   * The recipe goes in the footer, or two files with the same rows would get one name, and each
   * other's deletes.
   */
  private void write(
      String query, String fieldIds, Path copy, long expected, Key source, String recipe)
      throws SQLException {
    // DuckDB's Bloom filters on a BLOB can miss its rows.
    db().execute(
            "COPY (%s) TO %s (FORMAT parquet, COMPRESSION zstd, WRITE_BLOOM_FILTER false, FIELD_IDS {%s}, KV_METADATA {fdl_recipe: '%s'})"
                .formatted(query, Sql.literal(copy.toString()), fieldIds, recipe));
    long rows =
        db().number(
                "SELECT num_rows FROM parquet_file_metadata(?)",
                Sql.withoutWildcards(copy.toString()));
    if (rows != expected) {
      throw new LeftOut(
          "%s has %s, and the catalog counts %d"
              .formatted(Text.quote(source.path()), Text.count(rows, "row"), expected));
    }
  }

  @Override
  public void close() {
    if (lake != null) {
      lake.close();
    }
  }
}
