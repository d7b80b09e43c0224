package dev.fdl;

import java.nio.file.Path;
import org.immutables.value.Value;

/** Which table {@link Repo#exportTable} writes where. */
@Value.Immutable
public abstract class ExportOptions implements WithExportOptions {
  /** Exports from the default branch. */
  public static ExportOptions of(String table, Path file) {
    return ImmutableExportOptions.of(table, file);
  }

  @Value.Parameter
  public abstract String table();

  /** Its name ends in {@code .xlsx}, {@code .csv} or {@code .parquet}. */
  @Value.Parameter
  public abstract Path file();

  @Value.Default
  public Revision revision() {
    return Revision.head();
  }

  /** Replaces a file that is there, with any edits that it holds. */
  @Value.Default.Boolean(false)
  public abstract boolean force();
}
