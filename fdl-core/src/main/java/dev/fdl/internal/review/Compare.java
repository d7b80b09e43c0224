package dev.fdl.internal.review;

import dev.fdl.LakeDiff;
import dev.fdl.MergePreview;
import dev.fdl.RowDiff;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.merge.Lineage;
import dev.fdl.internal.merge.Lineages;
import dev.fdl.internal.merge.VersionMerge;
import dev.fdl.internal.reading.OpenVersions;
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

  public static LakeDiff versions(Versions versions, VersionRecord before, VersionRecord after)
      throws IOException, SQLException {
    return Workbench.open(
        versions,
        bench ->
            new OpenDiff(
                bench,
                Optional.of(bench.open().catalog(before)),
                bench.open().catalog(after),
                RowIds.between(versions, bench.open(), before, after)));
  }

  public static LakeDiff withParent(Versions versions, VersionRecord version)
      throws IOException, SQLException {
    Optional<VersionRecord> parent = new Ancestry(versions).firstParent(version);
    return parent.isPresent()
        ? versions(versions, parent.get(), version)
        : Workbench.open(
            versions,
            bench ->
                new OpenDiff(
                    bench, Optional.empty(), bench.open().catalog(version), table -> IdMap.NONE));
  }

  /**
   * Starts from the base that a merge would use, which after crossed merges is no single version.
   */
  public static MergePreview sinceMergeBase(
      Versions versions, VersionRecord ours, VersionRecord theirs)
      throws IOException, SQLException {
    return Workbench.open(
        versions,
        bench ->
            new OpenPreview(
                bench,
                ours,
                new VersionMerge(versions, bench.open(), bench.engine()).input(ours, theirs)));
  }

  /**
   * It compares copies, so that the working catalog is not locked while someone reads the result.
   */
  public static LakeDiff uncommitted(Storage repo, Path path) throws IOException, SQLException {
    return Workbench.open(
        repo.versions(),
        bench -> {
          OpenVersions open = bench.open();
          Optional<Catalog> before;
          Catalog after;
          Lineage lineage;
          try (WorkingCatalog work = WorkingCatalog.open(repo, path);
              Catalogs catalogs = repo.catalogs()) {
            Catalog current = work.current(catalogs);
            current.seal();
            after = copy(current, open, "work.duckdb");
            Optional<Catalog> head = work.head(catalogs);
            WorkState state = work.state();
            lineage =
                state
                    .merge()
                    .flatMap(merge -> state.head().map(id -> Lineages.noted(merge.note(), id)))
                    .orElse(Lineage.SAME);
            before = head.isEmpty() ? head : Optional.of(copy(head.get(), open, "head.duckdb"));
          }
          return new OpenDiff(bench, before, after, lineage::rowIds);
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
}
