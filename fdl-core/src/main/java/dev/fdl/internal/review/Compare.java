package dev.fdl.internal.review;

import dev.fdl.LakeDiff;
import dev.fdl.MergePreview;
import dev.fdl.RowDiff;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.state.Comparison;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.merge.Lineage;
import dev.fdl.internal.merge.Lineages;
import dev.fdl.internal.merge.VersionMerge;
import dev.fdl.internal.reading.OpenVersions;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.internal.work.WorkState;
import dev.fdl.internal.work.WorkingCatalog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/** Opens the comparison of two states of a lake. */
public final class Compare {
  /** The catalogs to compare. With no earlier one, all that the later one has is new. */
  private record Sides(Optional<Catalog> before, Catalog after, RowIds rowIds) {}

  private interface Opener {
    Sides open(OpenVersions open, RowEngine engine) throws IOException, SQLException;
  }

  private record Rows(LakeDiff diff, String query) implements RowDiff {
    @Override
    public Connection connection() {
      return diff.connection();
    }

    @Override
    public void close() {
      diff.close();
    }
  }

  private Compare() {}

  public static LakeDiff versions(Versions versions, VersionRecord from, VersionRecord to)
      throws IOException, SQLException {
    return open(
        versions,
        (open, engine) ->
            new Sides(
                Optional.of(open.catalog(from)),
                open.catalog(to),
                RowIds.between(versions, open, from, to)));
  }

  public static LakeDiff withParent(Versions versions, VersionRecord version)
      throws IOException, SQLException {
    Optional<VersionRecord> parent = new Ancestry(versions).firstParent(version);
    return parent.isPresent()
        ? versions(versions, parent.get(), version)
        : open(
            versions,
            (open, engine) ->
                new Sides(Optional.empty(), open.catalog(version), table -> IdMap.NONE));
  }

  /**
   * Starts from the base that a merge would use, which after crossed merges is no single version.
   */
  public static MergePreview sinceMergeBase(
      Versions versions, VersionRecord other, VersionRecord version)
      throws IOException, SQLException {
    return Workbench.open(
        versions,
        bench ->
            new OpenPreview(
                bench,
                new VersionMerge(versions, bench.open(), bench.engine()).input(other, version)));
  }

  /**
   * It compares copies, so that the working catalog is not locked while someone reads the result.
   */
  public static LakeDiff uncommitted(Storage repo, Path path) throws IOException, SQLException {
    return open(
        repo.versions(),
        (open, engine) -> {
          try (WorkingCatalog work = WorkingCatalog.open(repo, path);
              Catalogs catalogs = repo.catalogs()) {
            Catalog current = work.current(catalogs);
            current.seal();
            Catalog after = copy(current, open, "work.duckdb");
            Optional<Catalog> head = work.head(catalogs);
            WorkState state = work.state();
            Lineage lineage =
                state
                    .merge()
                    .flatMap(merge -> state.head().map(id -> Lineages.noted(merge.note(), id)))
                    .orElse(Lineage.SAME);
            return new Sides(
                head.isEmpty() ? head : Optional.of(copy(head.get(), open, "head.duckdb")),
                after,
                table -> RowIds.along(lineage, table));
          }
        });
  }

  private static Catalog copy(Catalog catalog, OpenVersions open, String name)
      throws IOException, SQLException {
    return open.catalogs().read(Files.copy(catalog.file(), open.scratch(name)));
  }

  /** One table's rows. The result takes over the comparison, and closes it. */
  public static RowDiff rows(LakeDiff diff, String table) {
    try {
      return new Rows(diff, diff.rowsQuery(table));
    } catch (RuntimeException e) {
      diff.close();
      throw e;
    }
  }

  private static LakeDiff open(Versions versions, Opener opener) throws IOException, SQLException {
    return Workbench.open(
        versions,
        bench -> {
          Sides sides = opener.open(bench.open(), bench.engine());
          return new OpenDiff(
              bench,
              Comparison.of(versions.repo().config().dataDir(), sides.before(), sides.after()),
              sides.rowIds());
        });
  }
}
