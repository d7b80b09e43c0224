package dev.fdl.iceberg;

import dev.fdl.Version;
import java.util.List;
import java.util.Map;

/**
 * A version as it was exported.
 *
 * @param catalog the address of its REST catalog or, with no base, the folder that a web server
 *     must give for that
 * @param settings what a reader needs to open a metadata file without the catalog, beside its own
 *     keys
 */
public record IcebergExport(
    String catalog,
    Version version,
    List<Table> tables,
    List<Omission> leftOut,
    Map<String, String> settings) {
  /** Whether a table's data files are all the version's own, or some are converted copies. */
  public enum Mode {
    DIRECT,
    CONVERTED
  }

  /** A table by its qualified name, and the location of its metadata file. */
  public record Table(String table, String metadata, Mode mode) {}

  /** A table or a view that Iceberg cannot show rightly. */
  public record Omission(String table, String reason) {}
}
