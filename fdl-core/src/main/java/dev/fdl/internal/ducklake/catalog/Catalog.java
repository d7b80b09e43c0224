package dev.fdl.internal.ducklake.catalog;

import static dev.fdl.common.sql.Sql.literal;
import static java.util.Objects.requireNonNullElse;

import dev.fdl.common.sql.Db;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A frozen catalog. Its tables need no prefix here; from another catalog, use {@link #alias}. */
public final class Catalog extends Db {
  private final Catalogs owner;
  private final String alias;
  private final Path file;
  private boolean writable;
  private @Nullable String dataPath;

  Catalog(Catalogs owner, Connection connection, String alias, Path file) {
    super(connection);
    this.owner = owner;
    this.alias = alias;
    this.file = file;
  }

  /** The DuckDB that has it open. */
  public Catalogs owner() {
    return owner;
  }

  public String alias() {
    return alias;
  }

  public Path file() {
    return file;
  }

  boolean isOpen() throws SQLException {
    return !connection().isClosed();
  }

  /** A setting of the whole lake. */
  public Optional<String> setting(String key) throws SQLException {
    return text("SELECT value FROM ducklake_metadata WHERE key = ? AND scope IS NULL", key);
  }

  /** The folder that the catalog's relative paths start from. */
  public String dataPath() throws SQLException {
    if (dataPath == null) {
      dataPath = setting("data_path").orElse(null);
    }
    return requireNonNullElse(dataPath, "");
  }

  public void setDataPath(String dataPath) throws SQLException {
    this.dataPath = dataPath;
    execute(
        "UPDATE ducklake_metadata SET value = ? WHERE key = 'data_path' AND scope IS NULL",
        dataPath);
  }

  /** Whether its data path is this one, and new files need no encryption. */
  public boolean takesPlainFilesAt(String dataPath) throws SQLException {
    return list(
            "SELECT value FROM ducklake_metadata WHERE key IN ('data_path', 'encrypted') AND scope IS NULL ORDER BY key",
            row -> row.getString(1))
        .equals(List.of(dataPath, "false"));
  }

  public boolean isEncrypted() throws SQLException {
    return setting("encrypted").filter("true"::equalsIgnoreCase).isPresent()
        || exists(
            "SELECT 1 FROM ducklake_data_file WHERE encryption_key <> ''"
                + " UNION ALL SELECT 1 FROM ducklake_delete_file WHERE encryption_key <> ''");
  }

  /** Whether both hold the same rows, apart from the data path, the guards and statistics. */
  public boolean sameAs(Catalog other) throws SQLException {
    // Nearly every change shows in the first two tables.
    for (CatalogTable table : CatalogTable.values()) {
      if (table.isVersioned() && !table.isStatistics() && !sameRows(table, other)) {
        return false;
      }
    }
    return true;
  }

  public boolean sameRows(CatalogTable table, Catalog other) throws SQLException {
    String ours = versionedRows(table);
    String theirs = other.versionedRows(table);
    long count = number("SELECT count(*) FROM (" + ours + ")");
    return count == number("SELECT count(*) FROM (" + theirs + ")")
        && (count == 0 || !exists(ours + " EXCEPT ALL " + theirs));
  }

  /** A query for the rows of a table that are part of a version's contents. */
  public String versionedRows(CatalogTable table) {
    return "SELECT %s FROM %s.%s%s"
        .formatted(table.columnList(), alias, table.sqlName(), Guards.versionedOnly(table));
  }

  /** Gives the file its final bytes, so that it can be hashed while it is still read. */
  public void seal() throws SQLException {
    if (writable) {
      detach();
      attach("READ_ONLY");
    }
  }

  /** Lets a private catalog be changed again. */
  public void unseal() throws SQLException {
    if (!writable) {
      String options = Catalogs.forChanging(Catalogs.hasSmallGroups(this));
      detach();
      attach(options);
    }
  }

  /** Leaves the file whole, with no lock or log beside it, so that it can be hashed or moved. */
  public void finish() throws SQLException {
    detach();
    close();
  }

  void attach(String options) throws SQLException {
    String path = literal(file.toAbsolutePath().toString());
    execute("ATTACH %s AS %s (TYPE duckdb, %s); USE %2$s".formatted(path, alias, options));
    writable = !options.equals("READ_ONLY");
  }

  private void detach() throws SQLException {
    if (writable) {
      Listings.detach(this, "CHECKPOINT " + alias);
    }
    Listings.detach(this, "USE memory; DETACH " + alias);
  }
}
