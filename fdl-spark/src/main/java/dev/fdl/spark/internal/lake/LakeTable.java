package dev.fdl.spark.internal.lake;

import dev.fdl.spark.internal.Condition;
import dev.fdl.spark.internal.DataFile;
import dev.fdl.spark.internal.LakeColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A table of one version.
 *
 * @param name with its schema's
 */
public record LakeTable(
    LakeVersion lake,
    long id,
    long snapshot,
    String name,
    Optional<String> comment,
    List<LakeColumn> columns) {

  /** The files that may hold a matching row, and the number of all its files. */
  public record Selection(List<DataFile> files, int total) {}

  public Selection select(Condition condition) {
    return lake.ask(
        catalog -> {
          Map<Long, DataFile> files = FileLister.list(catalog, this);
          FileStatistics statistics = FileStatistics.read(catalog, this, files, condition);
          List<DataFile> kept = new ArrayList<>();
          files.forEach(
              (file, details) -> {
                if (statistics.mayMatch(file, condition)) {
                  kept.add(details);
                }
              });
          return new Selection(kept, files.size());
        });
  }

  String live(String table) {
    return "(FROM %s WHERE table_id = %s)".formatted(LakeVersion.live(table, snapshot), id);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LakeTable that && id == that.id && lake.equals(that.lake);
  }

  @Override
  public int hashCode() {
    return Objects.hash(lake, id);
  }
}
