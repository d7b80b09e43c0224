package dev.fdl.spark;

import static java.util.Objects.requireNonNull;

import dev.fdl.spark.internal.QueryFailure;
import dev.fdl.spark.internal.lake.LakeVersion;
import dev.fdl.spark.internal.lake.VersionFinder;
import dev.fdl.spark.internal.scan.DataTable;
import dev.fdl.spark.internal.scan.VersionsTable;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.NamespaceChange;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.TableWritePrivilege;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * A read-only Spark catalog over an fdl repository.
 *
 * <pre>
 * spark.sql.catalog.lake      = dev.fdl.spark.FdlCatalog
 * spark.sql.catalog.lake.repo = s3://my-bucket/towns/
 * </pre>
 *
 * <p>The option {@code ref} picks another default than {@code HEAD}. {@code VERSION AS OF} takes
 * any revision, and {@code lake.fdl.versions} lists history.
 */
public final class FdlCatalog implements TableCatalog, SupportsNamespaces {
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
  public Table loadTable(Identifier table, Set<TableWritePrivilege> privileges) {
    throw QueryFailure.readOnly();
  }

  @Override
  public boolean tableExists(Identifier table) {
    return find(table, current()).isPresent();
  }

  @Override
  public Table createTable(
      Identifier table,
      org.apache.spark.sql.connector.catalog.Column[] columns,
      Transform[] partitions,
      Map<String, String> properties) {
    throw QueryFailure.readOnly();
  }

  @Override
  public Table alterTable(Identifier table, TableChange... changes) {
    throw QueryFailure.readOnly();
  }

  @Override
  public boolean dropTable(Identifier table) {
    throw QueryFailure.readOnly();
  }

  @Override
  public boolean purgeTable(Identifier table) {
    throw QueryFailure.readOnly();
  }

  @Override
  public void renameTable(Identifier from, Identifier to) {
    throw QueryFailure.readOnly();
  }

  @Override
  public void createNamespace(String[] namespace, Map<String, String> metadata) {
    throw QueryFailure.readOnly();
  }

  @Override
  public void alterNamespace(String[] namespace, NamespaceChange... changes) {
    throw QueryFailure.readOnly();
  }

  @Override
  public boolean dropNamespace(String[] namespace, boolean cascade) {
    throw QueryFailure.readOnly();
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
    current().ifPresent(version -> names.addAll(version.schemaNames()));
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
