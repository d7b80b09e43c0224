package dev.fdl.spark.internal.lake;

import static java.util.stream.Collectors.toSet;

import dev.fdl.lake.DataFile;
import dev.fdl.lake.DataFile.SourceName;
import dev.fdl.lake.LakeView;
import dev.fdl.spark.internal.Condition;
import dev.fdl.spark.internal.FileToRead;
import dev.fdl.spark.internal.LakeColumn;
import dev.fdl.spark.internal.QueryFailure;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Picks the files that a scan must read. It works in batches, so that DuckDB parses many values at
 * once.
 */
final class FileSelector {
  private static final int BATCH = 10_000;

  private FileSelector() {}

  static LakeTable.Selection select(LakeView lake, LakeTable table, Condition condition)
      throws SQLException {
    Map<Long, LakeColumn> filtered = new HashMap<>();
    condition.columns().forEach(column -> filtered.put(column.id(), column));
    List<FileToRead> kept = new ArrayList<>();
    int total = 0;
    Iterator<DataFile> files = lake.files(table.definition(), filtered.keySet()).iterator();
    while (files.hasNext()) {
      List<DataFile> batch = new ArrayList<>();
      while (batch.size() < BATCH && files.hasNext()) {
        batch.add(files.next());
      }
      total += batch.size();
      List<Map<Long, @Nullable Object>> pathValues = pathValues(table, batch);
      FileFilter filter = new FileFilter(table.definition(), filtered.values(), batch);
      for (int i = 0; i < batch.size(); i++) {
        DataFile file = batch.get(i);
        if (file.encrypted()) {
          throw new QueryFailure(
              table.name() + " is encrypted, and Spark cannot read DuckLake's encrypted files",
              "Read it with DuckDB.");
        }
        if (filter.mayMatch(file, pathValues.get(i), condition)) {
          kept.add(FileToRead.of(file, table.snapshot(), pathValues.get(i)));
        }
      }
    }
    return new LakeTable.Selection(kept, total);
  }

  /** For each file, by column id, the values that it has only in its folders' names. */
  private static List<Map<Long, @Nullable Object>> pathValues(LakeTable table, List<DataFile> files)
      throws SQLException {
    List<Map<Long, @Nullable Object>> values = new ArrayList<>();
    files.forEach(file -> values.add(new HashMap<>()));
    for (LakeColumn column : table.columns()) {
      Map<Integer, Optional<String>> texts = new HashMap<>();
      for (int i = 0; i < files.size(); i++) {
        SourceName name = files.get(i).names().orElse(Map.of()).get(column.id());
        if (name != null && name.inPath()) {
          // DuckLake looks at the whole path, above the repository too.
          texts.put(i, HivePath.value(files.get(i).location(), name.name(), column.type()));
        }
      }
      Map<String, Object> parsed =
          Literals.parse(
              column.type(), texts.values().stream().flatMap(Optional::stream).collect(toSet()));
      texts.forEach(
          (i, text) -> values.get(i).put(column.id(), text.map(parsed::get).orElse(null)));
    }
    return values;
  }
}
