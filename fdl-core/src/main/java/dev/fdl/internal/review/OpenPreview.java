package dev.fdl.internal.review;

import dev.fdl.CheckResult;
import dev.fdl.Conflict;
import dev.fdl.LakeDiff;
import dev.fdl.MergePreview;
import dev.fdl.Resolution;
import dev.fdl.common.errors.Errors;
import dev.fdl.internal.checks.Checks;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.state.Comparison;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.merge.CatalogMerge;
import dev.fdl.internal.merge.Lineage;
import dev.fdl.internal.merge.MergeRules;
import dev.fdl.internal.merge.Merged;
import dev.fdl.internal.rows.RowEngine;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What their side has changed since the merge base, and what merging it would do. */
final class OpenPreview extends OpenDiff implements MergePreview {
  private record Outcome(Catalog catalog, List<Conflict> conflicts, Lineage fromOurs) {}

  private final VersionRecord ours;
  private final CatalogMerge.Input input;
  private @Nullable Outcome outcome;

  OpenPreview(Workbench bench, VersionRecord ours, CatalogMerge.Input input) throws SQLException {
    super(bench, input.base(), input.theirs(), input.toTheirs()::rowIds);
    this.ours = ours;
    this.input = input;
  }

  private Outcome outcome() {
    if (outcome == null) {
      outcome = Errors.onRows(this::merge);
    }
    return outcome;
  }

  private Outcome merge() throws IOException, SQLException {
    RowEngine engine = bench.engine();
    CatalogMerge merge =
        new CatalogMerge(
            engine, new MergeRules(MergeRules.Purpose.PREVIEW, Resolution.none()), input);
    if (merge.bringsNothing()) {
      return new Outcome(input.ours(), List.of(), Lineage.SAME);
    }
    Merged merged = merge.run(bench.open().scratch(engine.newName() + ".duckdb"));
    merged.catalog().seal();
    return new Outcome(merged.catalog(), merged.conflicts(), merged.ours().changed());
  }

  @Override
  public List<Conflict> conflicts() {
    return outcome().conflicts();
  }

  @Override
  public LakeDiff result() {
    Outcome merged = outcome();
    return Errors.call(
        () ->
            new OpenDiff(
                bench, Optional.of(input.ours()), merged.catalog(), merged.fromOurs()::rowIds) {
              @Override
              public void close() {
                // The workbench is the preview's.
              }
            });
  }

  @Override
  public List<CheckResult> checks(Consumer<Connection> limiter) {
    if (outcome().catalog().equals(input.ours())) {
      // A merge that brings nothing makes no version.
      return List.of();
    }
    RowEngine engine = bench.engine();
    return Errors.onRows(
        () -> {
          Comparison compared =
              Comparison.of(
                  engine.repo().config().dataDir(), Optional.of(input.ours()), outcome().catalog());
          return new Checks(engine, compared, limiter).ofMerge(Checks.passedBy(ours));
        });
  }
}
