package dev.fdl.internal.publish;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import dev.fdl.FdlException;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.statistics.Misread;
import dev.fdl.internal.ducklake.statistics.Statistics;
import dev.fdl.internal.rows.PatchProof;
import dev.fdl.internal.rows.Rewrite;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.internal.storage.Storage;
import dev.fdl.store.Key;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Makes a new catalog give its readers right answers: it corrects the statistics, and rewrites the
 * files that DuckDB would misread even so.
 */
final class Correction {
  private final RowEngine engine;
  private final NewFiles files;
  private final Optional<Catalog> earlier;
  private Catalog catalog;
  private Statistics.Findings found;

  /** Corrects the statistics. {@code earlier} is a catalog whose own are known to be true. */
  Correction(RowEngine engine, NewFiles files, Catalog catalog, Optional<Catalog> earlier)
      throws IOException, SQLException {
    this.files = files;
    this.engine = engine;
    this.earlier = earlier;
    this.catalog = catalog;
    catalog.unseal();
    this.found = correct();
  }

  /** Whether {@link #finish} will change more than statistics. */
  boolean changesContents() {
    return !found.misreads().isEmpty();
  }

  /** The files that were looked at, and are not Parquet. */
  List<Key> unreadable() {
    return found.unreadable();
  }

  /** Returns the catalog, which may have been opened again. New files are the engine's drafts. */
  Catalog finish() throws IOException, SQLException {
    if (!live().isEmpty()) {
      engine
          .repo()
          .progress()
          .note(
              "Rewriting %s, in which DuckDB's filters on %s would miss rows."
                  .formatted(
                      Text.count(live().stream().map(Misread::file).distinct().count(), "file"),
                      liveColumns()));
      try {
        catalog =
            Rewrite.run(
                engine,
                catalog,
                live().stream()
                    .collect(groupingBy(Misread::table, mapping(Misread::file, toSet()))));
      } catch (PatchProof.Failed e) {
        throw refusal(e);
      }
      found = correct();
    }
    if (!live().isEmpty()) {
      throw refusal(null);
    }
    Misread.forgetSnapshots(catalog, found.misreads());
    return catalog;
  }

  private FdlException refusal(@Nullable Exception cause) {
    return new FdlException(
        "DuckDB's filters on "
            + liveColumns()
            + " would miss rows, and fdl could not rewrite the files exactly",
        "Nothing was published. Run this in a working catalog, and commit. Parquet holds a HUGEINT as a DOUBLE, so cast such a column to DECIMAL(38, 0) there:"
            + live().stream()
                .map(
                    file ->
                        "\n  CREATE OR REPLACE TABLE %s AS SELECT * FROM %1$s;"
                            .formatted(file.tableInSql()))
                .distinct()
                .sorted()
                .collect(joining()),
        cause);
  }

  private List<Misread> live() {
    return found.misreads().stream().filter(Misread::isLive).toList();
  }

  private String liveColumns() {
    return Text.oneLine(
        String.join(", ", live().stream().map(Misread::column).distinct().sorted().toList()));
  }

  private Statistics.Findings correct() throws IOException, SQLException {
    Storage repo = engine.repo();
    return Statistics.correct(
        catalog,
        earlier,
        repo.config().dataDir(),
        new Tails(repo, Tails.withDrafts(engine.drafts(), files::open)));
  }
}
