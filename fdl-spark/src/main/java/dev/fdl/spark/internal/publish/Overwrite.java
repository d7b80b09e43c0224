package dev.fdl.spark.internal.publish;

import static java.util.stream.Collectors.toSet;

import dev.fdl.common.text.Text;
import dev.fdl.lake.EngineEdits;
import dev.fdl.spark.internal.Condition;
import dev.fdl.spark.internal.LakeColumn;
import dev.fdl.spark.internal.QueryFailure;
import dev.fdl.spark.internal.lake.LakeTable;
import dev.fdl.spark.internal.lake.LakeVersion;
import dev.fdl.spark.internal.lake.Literals;
import dev.fdl.spark.internal.scan.Predicates;
import dev.fdl.spark.internal.write.Partitioner;
import dev.fdl.store.Key;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.connector.expressions.filter.Predicate;

/**
 * Finds the files that an overwrite replaces. Their statistics must show that it takes each whole.
 */
final class Overwrite {
  private Overwrite() {}

  static Set<Key> matching(LakeTable table, Predicate[] filters) {
    Predicates predicates = new Predicates(table.columns());
    Predicate all = new Predicate("AND", filters);
    Condition replaced = predicates.translate(all);
    if (replaced.columns().findAny().isPresent()) {
      requireTrueStatistics(table);
    }
    return files(table, replaced, predicates.untrue(all));
  }

  /** Those in the partitions of the new files. Each key must be a whole column. */
  static Set<Key> partitionsOf(
      LakeTable table, List<Partitioner> keys, List<EngineEdits.WrittenFile> written) {
    List<Condition> inside = new ArrayList<>();
    List<Condition> outside = new ArrayList<>();
    for (List<Optional<String>> partition :
        written.stream().map(EngineEdits.WrittenFile::partition).collect(toSet())) {
      List<Condition> same = new ArrayList<>();
      List<Condition> other = new ArrayList<>();
      for (int i = 0; i < keys.size(); i++) {
        LakeColumn column = keys.get(i).column();
        Optional<Object> value =
            partition.get(i).map(text -> Literals.parse(column.type(), Set.of(text)).get(text));
        other.add(new Condition.IsNull(column, value.isPresent()));
        if (value.isEmpty() || !column.kind().isOrdered()) {
          same.add(new Condition.IsNull(column, value.isEmpty()));
          value.ifPresent(unknown -> other.add(Condition.ANY_ROW));
        } else {
          same.add(new Condition.Compare(column, Condition.Operator.EQUAL, value.get()));
          other.add(new Condition.Compare(column, Condition.Operator.UNEQUAL, value.get()));
        }
      }
      inside.add(new Condition.All(same));
      outside.add(new Condition.Any(other));
    }
    return files(table, new Condition.Any(inside), new Condition.All(outside));
  }

  /** A false bound would drop rows that should stay. */
  static void requireTrueStatistics(LakeTable table) {
    if (!table.lake().hasTrueStatistics()) {
      throw new QueryFailure(
          "An earlier fdl stored this version of "
              + table.name()
              + ", so its statistics cannot tell which files to overwrite",
          "First publish any other change on this branch, such as an INSERT. That checks them.");
    }
  }

  /** A DataFrame keeps its version, so writing it back would undo what came since. */
  static void requireAsRead(LakeTable table) {
    Optional<LakeVersion> read =
        RunningStatement.versionRead(table.lake().location(), table.name())
            .filter(lake -> !lake.equals(table.lake()));
    if (read.isPresent()
        && read.get()
            .table(table.definition().schema(), table.definition().name())
            .filter(table::hasSameRows)
            .isEmpty()) {
      throw new QueryFailure(
          "The table %s was changed meanwhile, and is now at %s"
              .formatted(Text.quote(table.name()), table.lake().version().label()),
          "Nothing was published. Read the table again. To overwrite it with earlier rows, read those with versionAsOf.");
    }
  }

  private static Set<Key> files(LakeTable table, Condition replaced, Condition kept) {
    Set<Key> files = keysOf(table, replaced);
    if (!Collections.disjoint(files, keysOf(table, kept))) {
      throw new QueryFailure(
          "A file of " + table.name() + " may have both rows to overwrite and rows to keep",
          "Overwrite whole partitions or the whole table, or delete the rows with DuckDB and append.");
    }
    return files;
  }

  private static Set<Key> keysOf(LakeTable table, Condition condition) {
    return table.select(condition).files().stream()
        .map(file -> new Key(file.data().key()))
        .collect(toSet());
  }
}
