package dev.fdl.spark;

import static java.util.Objects.requireNonNull;

import dev.fdl.common.text.Text;
import dev.fdl.spark.internal.QueryFailure;
import dev.fdl.spark.internal.lake.LakeTable;
import dev.fdl.spark.internal.lake.LakeVersion;
import dev.fdl.spark.internal.lake.VersionFinder;
import dev.fdl.spark.internal.publish.Change;
import dev.fdl.spark.internal.publish.RunningStatement;
import dev.fdl.spark.internal.publish.Target;
import dev.fdl.spark.internal.scan.DataTable;
import dev.fdl.spark.internal.scan.VersionsTable;
import dev.fdl.spark.internal.write.Partitioner;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.catalyst.analysis.NoSuchFunctionException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.FunctionCatalog;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.NamespaceChange;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.StagingTableCatalog;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.TableWritePrivilege;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * A Spark catalog over an fdl repository. Each statement that writes becomes one version.
 *
 * <pre>
 * spark.sql.catalog.lake      = dev.fdl.spark.FdlCatalog
 * spark.sql.catalog.lake.repo = s3://my-bucket/towns/
 * </pre>
 *
 * <p>The option {@code ref} picks another default than {@code HEAD}. {@code VERSION AS OF} takes
 * any revision, and {@code lake.fdl.versions} lists history.
 */
public final class FdlCatalog implements StagingTableCatalog, SupportsNamespaces, FunctionCatalog {
  private String name = "fdl";
  private @Nullable VersionFinder versions;

  /** Spark calls this, then {@link #initialize}. */
  public FdlCatalog() {}

  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {
    this.name = name;
    this.versions = QueryFailure.call(() -> VersionFinder.configured(name, options));
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public String[] defaultNamespace() {
    return new String[] {"main"};
  }

  @Override
  public String[][] listNamespaces() {
    return namespaces().stream().map(schema -> new String[] {schema}).toArray(String[][]::new);
  }

  @Override
  public String[][] listNamespaces(String[] namespace) throws NoSuchNamespaceException {
    if (namespace.length == 0) {
      return listNamespaces();
    }
    requireNamespace(namespace);
    return new String[0][];
  }

  @Override
  public Map<String, String> loadNamespaceMetadata(String[] namespace)
      throws NoSuchNamespaceException {
    requireNamespace(namespace);
    return Map.of();
  }

  @Override
  public Identifier[] listTables(String[] namespace) throws NoSuchNamespaceException {
    String schema = requireNamespace(namespace);
    Set<String> names = new TreeSet<>();
    current().ifPresent(version -> names.addAll(version.tableNames(schema)));
    if (schema.equalsIgnoreCase(VersionsTable.SCHEMA)) {
      names.add(VersionsTable.NAME);
    }
    return names.stream()
        .map(table -> Identifier.of(new String[] {schema}, table))
        .toArray(Identifier[]::new);
  }

  @Override
  public Table loadTable(Identifier table) throws NoSuchTableException {
    return load(table, current());
  }

  @Override
  public Table loadTable(Identifier table, String version) throws NoSuchTableException {
    return load(table, Optional.of(versions().named(version)));
  }

  @Override
  public Table loadTable(Identifier table, long micros) throws NoSuchTableException {
    return load(table, Optional.of(versions().at(Instant.EPOCH.plus(micros, ChronoUnit.MICROS))));
  }

  @Override
  public Table loadTable(Identifier table, Set<TableWritePrivilege> privileges)
      throws NoSuchTableException {
    LakeTable found = writable(table);
    return Target.of(new Change(versions(), Optional.of(found.lake())), found);
  }

  @Override
  public boolean tableExists(Identifier table) {
    return find(table, current()).isPresent();
  }

  @Override
  public Table createTable(
      Identifier table, Column[] columns, Transform[] partitions, Map<String, String> properties) {
    StagedTable made = stageCreate(table, columns, partitions, properties);
    made.commitStagedChanges();
    return made;
  }

  @Override
  public StagedTable stageCreate(
      Identifier table, Column[] columns, Transform[] partitions, Map<String, String> properties) {
    return Target.create(
        new Change(versions(), current()),
        schemaFor(table),
        table.name(),
        Optional.empty(),
        columns,
        partitions,
        properties);
  }

  @Override
  public StagedTable stageReplace(
      Identifier table, Column[] columns, Transform[] partitions, Map<String, String> properties)
      throws NoSuchTableException {
    writable(table);
    return stageCreateOrReplace(table, columns, partitions, properties);
  }

  @Override
  public StagedTable stageCreateOrReplace(
      Identifier table, Column[] columns, Transform[] partitions, Map<String, String> properties) {
    String schema = schemaFor(table);
    Optional<LakeVersion> read =
        RunningStatement.versionRead(versions().location(), schema + "." + table.name())
            .or(this::current);
    return Target.create(
        new Change(versions(), read),
        schema,
        table.name(),
        read.flatMap(lake -> lake.table(schema, table.name())),
        columns,
        partitions,
        properties);
  }

  @Override
  public Table alterTable(Identifier table, TableChange... changes) {
    throw QueryFailure.unsupported();
  }

  @Override
  public boolean dropTable(Identifier table) {
    try {
      LakeTable found = writable(table);
      new Change(versions(), Optional.of(found.lake()))
          .publishOnly("Drop " + found.name(), edits -> edits.dropTable(found.definition()));
      return true;
    } catch (NoSuchTableException e) {
      return false;
    }
  }

  @Override
  public boolean purgeTable(Identifier table) {
    throw QueryFailure.unsupported();
  }

  @Override
  public void renameTable(Identifier from, Identifier to) {
    throw QueryFailure.unsupported();
  }

  @Override
  public void createNamespace(String[] namespace, Map<String, String> metadata) {
    String schema = schemaOf(namespace);
    if (!Set.of(SupportsNamespaces.PROP_OWNER).containsAll(metadata.keySet())) {
      throw new QueryFailure(
          "A namespace of fdl has only a name", "Leave out COMMENT, LOCATION and PROPERTIES.");
    }
    new Change(versions(), current())
        .publishOnly("Create schema " + schema, edits -> edits.createSchema(schema));
  }

  @Override
  public void alterNamespace(String[] namespace, NamespaceChange... changes) {
    throw QueryFailure.unsupported();
  }

  @Override
  public boolean dropNamespace(String[] namespace, boolean cascade) {
    throw QueryFailure.unsupported();
  }

  /** The only functions are those by which Spark groups the rows of a write. */
  @Override
  public Identifier[] listFunctions(String[] namespace) {
    return new Identifier[0];
  }

  @Override
  public UnboundFunction loadFunction(Identifier function) throws NoSuchFunctionException {
    return Partitioner.named(function.name())
        .orElseThrow(() -> new NoSuchFunctionException(function));
  }

  private LakeTable writable(Identifier table) throws NoSuchTableException {
    if (load(table, versions().currentForWrite()) instanceof DataTable data) {
      return data.table();
    }
    throw new QueryFailure(
        table + " shows the history, and cannot be changed", "Write to another table.");
  }

  /** Spark would not create the history's namespace, since it is listed. */
  private String schemaFor(Identifier table) {
    String schema = schemaOf(table.namespace());
    if (schema.equalsIgnoreCase(VersionsTable.SCHEMA)
        && current().stream()
            .flatMap(lake -> lake.schemaNames().stream())
            .noneMatch(schema::equalsIgnoreCase)) {
      throw new QueryFailure(
          "The namespace " + schema + " only shows the history", "Create the table in another.");
    }
    return schema;
  }

  private static String schemaOf(String[] namespace) {
    if (namespace.length != 1) {
      throw new QueryFailure(
          "A namespace of fdl has one level, unlike " + Text.quote(String.join(".", namespace)),
          "Name a table as CATALOG.SCHEMA.TABLE.");
    }
    return namespace[0];
  }

  private Table load(Identifier table, Optional<LakeVersion> version) throws NoSuchTableException {
    Optional<Table> found = find(table, version);
    if (found.isPresent()) {
      return found.get();
    }
    if (table.namespace().length == 1
        && version.isPresent()
        && version.get().hasView(table.namespace()[0], table.name())) {
      throw new QueryFailure(
          table + " is a view, written in DuckDB's SQL, which Spark cannot run",
          "Query the tables behind it.");
    }
    throw new NoSuchTableException(table);
  }

  private Optional<Table> find(Identifier table, Optional<LakeVersion> version) {
    if (table.namespace().length != 1) {
      return Optional.empty();
    }
    String schema = table.namespace()[0];
    Optional<Table> own =
        version.flatMap(lake -> lake.table(schema, table.name())).map(DataTable::new);
    if (own.isEmpty()
        && schema.equalsIgnoreCase(VersionsTable.SCHEMA)
        && table.name().equalsIgnoreCase(VersionsTable.NAME)) {
      return Optional.of(new VersionsTable(version));
    }
    return own;
  }

  private Set<String> namespaces() {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    // The first version starts from a lake that has this one.
    names.addAll(current().map(LakeVersion::schemaNames).orElse(List.of("main")));
    names.add(VersionsTable.SCHEMA);
    return names;
  }

  /** Returns the schema's name as the lake spells it. */
  private String requireNamespace(String[] namespace) throws NoSuchNamespaceException {
    return namespaces().stream()
        .filter(schema -> namespace.length == 1 && schema.equalsIgnoreCase(namespace[0]))
        .findFirst()
        .orElseThrow(() -> new NoSuchNamespaceException(namespace));
  }

  private Optional<LakeVersion> current() {
    return versions().current();
  }

  private VersionFinder versions() {
    return requireNonNull(versions, "Spark has not initialized this catalog");
  }
}
