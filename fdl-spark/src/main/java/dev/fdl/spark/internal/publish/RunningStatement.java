package dev.fdl.spark.internal.publish;

import dev.fdl.spark.internal.Location;
import dev.fdl.spark.internal.lake.LakeTable;
import dev.fdl.spark.internal.lake.LakeVersion;
import dev.fdl.spark.internal.scan.DataTable;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2CreateTableAsSelectPlan;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import scala.jdk.javaapi.CollectionConverters;

/** Spark tells a catalog to replace a table only once the statement runs, and not what it read. */
public final class RunningStatement {
  private RunningStatement() {}

  /**
   * The oldest version at which the running CREATE OR REPLACE TABLE AS found a table on the branch.
   */
  public static Optional<LakeVersion> versionRead(Location location, String table) {
    String id =
        SparkSession.active().sparkContext().getLocalProperty(SQLExecution.EXECUTION_ID_KEY());
    QueryExecution running = id == null ? null : SQLExecution.getQueryExecution(Long.parseLong(id));
    if (running == null || !(running.logical() instanceof V2CreateTableAsSelectPlan statement)) {
      return Optional.empty();
    }
    return tablesIn(statement.query())
        .filter(read -> read.name().equalsIgnoreCase(table))
        .map(LakeTable::lake)
        .filter(lake -> lake.wasNewest() && lake.location().equals(location))
        .min(Comparator.comparing(lake -> lake.version().id()));
  }

  private static Stream<LakeTable> tablesIn(LogicalPlan plan) {
    if (plan instanceof DataSourceV2Relation relation
        && relation.table() instanceof DataTable data) {
      return Stream.of(data.table());
    }
    return Stream.of(plan.children(), plan.subqueries())
        .flatMap(plans -> CollectionConverters.asJava(plans).stream())
        .flatMap(RunningStatement::tablesIn);
  }
}
