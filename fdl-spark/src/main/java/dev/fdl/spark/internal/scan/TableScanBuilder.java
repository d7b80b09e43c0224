package dev.fdl.spark.internal.scan;

import dev.fdl.spark.internal.Condition;
import dev.fdl.spark.internal.LakeColumn;
import dev.fdl.spark.internal.lake.LakeTable;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsPushDownV2Filters;
import org.apache.spark.sql.types.StructType;

/** Takes the columns and filters of a query from Spark's optimizer. */
final class TableScanBuilder implements SupportsPushDownRequiredColumns, SupportsPushDownV2Filters {
  private final LakeTable table;
  private final List<Predicate> pushed = new ArrayList<>();
  private final List<Condition> conditions = new ArrayList<>();
  private List<LakeColumn> columns;

  TableScanBuilder(LakeTable table) {
    this.table = table;
    this.columns = table.columns();
  }

  @Override
  public void pruneColumns(StructType wanted) {
    columns = LakeColumn.prune(table.columns(), wanted);
  }

  /**
   * Leaves every predicate for Spark to apply too, since here they skip only files and row groups.
   */
  @Override
  public Predicate[] pushPredicates(Predicate[] predicates) {
    Predicates translator = new Predicates(table.columns());
    for (Predicate predicate : predicates) {
      Condition condition = translator.translate(predicate);
      if (!condition.equals(Condition.ANY_ROW)) {
        pushed.add(predicate);
        conditions.add(condition);
      }
    }
    return predicates;
  }

  @Override
  public Predicate[] pushedPredicates() {
    return pushed.toArray(Predicate[]::new);
  }

  @Override
  public Scan build() {
    return new TableScan(table, columns, new Condition.All(List.copyOf(conditions)));
  }
}
