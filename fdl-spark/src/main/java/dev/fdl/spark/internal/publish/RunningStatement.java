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
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import scala.jdk.javaapi.CollectionConverters;

/** Spark does not tell a catalog what a statement that replaces a table's rows has read. */
public final class RunningStatement {
  private RunningStatement() {}

  /** The oldest version at which the query of the running write found a table on the branch. */
  public static Optional<LakeVersion> versionRead(Location location, String table) {
    String id =
        SparkSession.active().sparkContext().getLocalProperty(SQLExecution.EXECUTION_ID_KEY());
    QueryExecution running = id == null ? null : SQLExecution.getQueryExecution(Long.parseLong(id));
    LogicalPlan statement = running == null ? null : running.logical();
    LogicalPlan query =
        statement instanceof V2CreateTableAsSelectPlan create
            ? create.query()
            : statement instanceof V2WriteCommand write ? write.query() : null;
    if (query == null) {
      return Optional.empty();
    }
    return tablesIn(query)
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
