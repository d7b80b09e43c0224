package dev.fdl.spark.internal.lake;

import dev.fdl.LogEntry;
import dev.fdl.LogOptions;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.lake.LakeView;
import dev.fdl.lake.Named;
import dev.fdl.lake.Table;
import dev.fdl.spark.internal.Location;
import dev.fdl.spark.internal.QueryFailure;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One version of one repository.
 *
 * @param wasNewest whether it was found as the catalog's ref, and not by time travel
 */
public record LakeVersion(Location location, Repo repo, Version version, boolean wasNewest) {
  /** This version and its ancestors, newest first. */
  public List<LogEntry> history() {
    return QueryFailure.call(() -> repo.log(LogOptions.of(Revision.of(version.id()))));
  }

  public boolean hasTrueStatistics() {
    return ask(LakeView::hasTrueStatistics);
  }

  public List<String> schemaNames() {
    return ask(LakeView::schemas);
  }

  public List<String> tableNames(String schema) {
    return ask(LakeView::tables).stream()
        .filter(table -> table.schema().equalsIgnoreCase(schema))
        .map(Table::name)
        .toList();
  }

  public boolean hasView(String schema, String name) {
    return Named.find(ask(LakeView::views), schema, name).isPresent();
  }

  public Optional<LakeTable> table(String schema, String name) {
    return ask(
        lake -> lake.table(schema, name).map(table -> new LakeTable(this, table, lake.snapshot())));
  }

  <T> T ask(OpenViews.Query<T> query) {
    return QueryFailure.call(() -> OpenViews.ask(this, query));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LakeVersion that
        && location.equals(that.location)
        && version.id().equals(that.version.id());
  }

  @Override
  public int hashCode() {
    return version.id().hashCode();
  }
}
