package dev.fdl.spark.internal.scan;

import dev.fdl.spark.internal.LakeColumn;
import dev.fdl.spark.internal.QueryFailure;
import dev.fdl.spark.internal.lake.LakeTable;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TruncatableTable;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** A lake's table, fixed at one version. */
public record DataTable(LakeTable table) implements SupportsRead, TruncatableTable {
  @Override
  public String name() {
    return table.name();
  }

  /** From 4.1 on, Spark reads a cached table in place of any other that has its name and id. */
  public String id() {
    return table.lake().version().id().text() + "/" + table.definition().id();
  }

  @Override
  @SuppressWarnings("deprecation") // Spark 4.0 still requires it.
  public StructType schema() {
    return LakeColumn.schema(table.columns());
  }

  @Override
  public Map<String, String> properties() {
    Map<String, String> properties = new HashMap<>();
    properties.put(TableCatalog.PROP_PROVIDER, "fdl");
    properties.put("fdl.version", table.lake().version().id().text());
    table
        .definition()
        .comment()
        .ifPresent(comment -> properties.put(TableCatalog.PROP_COMMENT, comment));
    return properties;
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return new TableScanBuilder(table);
  }

  @Override
  public boolean truncateTable() {
    throw QueryFailure.unsupported();
  }

  @Override
  public String toString() {
    return table.name() + " at " + table.lake().version().label();
  }
}
