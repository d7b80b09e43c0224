package dev.fdl.internal.review;

import dev.fdl.Conflict;
import dev.fdl.MergePreview;
import dev.fdl.Resolution;
import dev.fdl.common.errors.Errors;
import dev.fdl.internal.merge.CatalogMerge;
import dev.fdl.internal.merge.MergeRules;
import dev.fdl.internal.rows.RowEngine;
import java.sql.SQLException;
import java.util.List;

/** What their side has changed since the merge base, and what would conflict if it were merged. */
final class OpenPreview extends OpenDiff implements MergePreview {

  private final CatalogMerge.Input input;

  OpenPreview(Workbench bench, CatalogMerge.Input input) throws SQLException {
    super(bench, input.base(), input.theirs(), input.toTheirs()::rowIds);
    this.input = input;
  }

  @Override
  public List<Conflict> conflicts() {
    return Errors.onRows(
        () -> {
          RowEngine engine = bench.engine();
          CatalogMerge merge =
              new CatalogMerge(
                  engine, new MergeRules(MergeRules.Purpose.PREVIEW, Resolution.none()), input);
          return merge.bringsNothing()
              ? List.of()
              : merge.run(bench.open().scratch(engine.newName() + ".duckdb")).conflicts();
        });
  }
}
