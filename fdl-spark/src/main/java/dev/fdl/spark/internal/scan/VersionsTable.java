package dev.fdl.spark.internal.scan;

import dev.fdl.LogEntry;
import dev.fdl.Ref;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.spark.internal.lake.LakeVersion;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * {@code fdl.versions}: the log.
 *
 * @param tip the newest version to list; empty in a repository that has none
 */
public record VersionsTable(Optional<LakeVersion> tip) implements SupportsRead {
  public static final String SCHEMA = "fdl";
  public static final String NAME = "versions";

  private static final StructType COLUMNS =
      StructType.fromDDL(
          "seq BIGINT, id STRING, parents ARRAY<STRING>, created_at TIMESTAMP, author STRING,"
              + " email STRING, message STRING, refs ARRAY<STRING>, expired BOOLEAN");

  @Override
  public String name() {
    return SCHEMA + "." + NAME;
  }

  /** From 4.1 on, Spark reads a cached table in place of any other that has its name and id. */
  public String id() {
    return tip.map(lake -> lake.version().id().text()).orElse("");
  }

  @Override
  @SuppressWarnings("deprecation") // Spark 4.0 still requires it.
  public StructType schema() {
    return COLUMNS;
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return () ->
        new LocalScan() {
          @Override
          public StructType readSchema() {
            return COLUMNS;
          }

          @Override
          public InternalRow[] rows() {
            return tip.map(LakeVersion::history).orElse(List.of()).stream()
                .map(VersionsTable::row)
                .toArray(InternalRow[]::new);
          }
        };
  }

  private static InternalRow row(LogEntry entry) {
    Version version = entry.version();
    return new GenericInternalRow(
        new Object[] {
          version.seq(),
          UTF8String.fromString(version.id().text()),
          texts(version.parents().stream().map(VersionId::text)),
          DateTimeUtils.instantToMicros(version.createdAt()),
          UTF8String.fromString(version.author().name()),
          UTF8String.fromString(version.author().email().orElse(null)),
          UTF8String.fromString(version.message()),
          texts(entry.refs().stream().map(Ref::name)),
          entry.expired()
        });
  }

  private static GenericArrayData texts(Stream<String> texts) {
    return new GenericArrayData(texts.map(UTF8String::fromString).toArray());
  }
}
