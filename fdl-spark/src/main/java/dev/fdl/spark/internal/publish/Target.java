package dev.fdl.spark.internal.publish;

import static java.util.stream.Collectors.toSet;

import dev.fdl.lake.EngineEdits;
import dev.fdl.lake.Field;
import dev.fdl.lake.PartitionKey;
import dev.fdl.lake.Table;
import dev.fdl.spark.internal.LakeColumn;
import dev.fdl.spark.internal.QueryFailure;
import dev.fdl.spark.internal.lake.LakeTable;
import dev.fdl.spark.internal.scan.DataTable;
import dev.fdl.spark.internal.write.Partitioner;
import dev.fdl.spark.internal.write.WriteJob;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.SupportsRowLevelOperations;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.RowLevelOperationBuilder;
import org.apache.spark.sql.connector.write.RowLevelOperationInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The table that one statement writes to. If the statement makes it, only its commit does. */
public final class Target
    implements SupportsWrite, SupportsRead, StagedTable, SupportsRowLevelOperations {
  private final Change change;
  private final String name;
  private final List<Field> fields;
  private final List<LakeColumn> columns;
  private final List<Partitioner> partitioning;

  /** Empty for a new table. */
  private final Optional<LakeTable> existing;

  /** The steps that come before any rows. */
  private final Function<EngineEdits, Table> definition;

  private final String verb;
  private boolean isPublished;

  private Target(
      Change change,
      String name,
      List<Field> fields,
      List<PartitionKey> keys,
      Optional<LakeTable> existing,
      String verb,
      Function<EngineEdits, Table> definition) {
    this.change = change;
    this.name = name;
    this.fields = fields;
    this.columns = LakeTable.toColumns(fields, "");
    this.partitioning =
        keys.stream()
            .map(
                key ->
                    new Partitioner(
                        key.transform(),
                        columns.stream()
                            .filter(column -> column.id() == key.field())
                            .findFirst()
                            .orElseThrow(QueryFailure::unsupported)))
            .toList();
    this.existing = existing;
    this.verb = verb;
    this.definition = definition;
  }

  public static Target of(Change change, LakeTable table) {
    Table stored = table.definition();
    return new Target(
        change,
        table.name(),
        stored.fields(),
        stored.partitioning(),
        Optional.of(table),
        "Append to",
        edits -> stored);
  }

  /** A new table, which takes the place of {@code replaced}. */
  public static Target create(
      Change change,
      String schema,
      String name,
      Optional<LakeTable> replaced,
      Column[] columns,
      Transform[] partitions,
      Map<String, String> properties) {
    NewTable table = NewTable.of(columns, partitions, properties);
    return new Target(
        change,
        schema + "." + name,
        table.fields(),
        table.partitioning(),
        Optional.empty(),
        replaced.isEmpty() ? "Create" : "Replace",
        edits -> {
          replaced.ifPresent(old -> edits.dropTable(old.definition()));
          return edits.createTable(
              schema, name, table.comment(), table.fields(), table.partitioning());
        });
  }

  List<Partitioner> partitioners() {
    return partitioning;
  }

  Optional<LakeTable> existing() {
    return existing;
  }

  Change change() {
    return change;
  }

  Table define() {
    return change.step(definition);
  }

  WriteJob job(String keyStart, CompressionCodecName codec, long rowsPerFile) {
    Set<Long> notNull =
        fields.stream().filter(field -> !field.nullable()).map(Field::id).collect(toSet());
    return new WriteJob(
        change.location(), keyStart, columns, notNull, partitioning, codec, rowsPerFile);
  }

  void publish(boolean overwrites, Map<String, String> options) {
    change.publish((overwrites && existing.isPresent() ? "Overwrite" : verb) + " " + name, options);
    isPublished = true;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  @SuppressWarnings("deprecation") // Spark 4.0 still requires it.
  public StructType schema() {
    return LakeColumn.schema(columns);
  }

  @Override
  public Column[] columns() {
    return columns.stream()
        .map(column -> Defaults.describe(column, fields.get(column.position()).newRowDefault()))
        .toArray(Column[]::new);
  }

  /** Without all of them, Spark would turn a dynamic overwrite into one of the whole table. */
  @Override
  public Transform[] partitioning() {
    return partitioning.stream().map(Partitioner::describe).toArray(Transform[]::new);
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(
        TableCapability.BATCH_READ,
        TableCapability.BATCH_WRITE,
        TableCapability.TRUNCATE,
        TableCapability.OVERWRITE_BY_FILTER,
        TableCapability.OVERWRITE_DYNAMIC);
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    WriteJob.requireWritable(columns);
    return new TableWrite(this, info.options());
  }

  @Override
  public RowLevelOperationBuilder newRowLevelOperationBuilder(RowLevelOperationInfo info) {
    throw QueryFailure.unsupported();
  }

  /** Spark may use this for a statement's other mentions of the table too. */
  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return new DataTable(existing.orElseThrow()).newScanBuilder(options);
  }

  @Override
  public void commitStagedChanges() {
    if (!isPublished) {
      define();
      publish(false, Map.of());
    }
  }

  @Override
  public void abortStagedChanges() {
    change.close();
  }
}
