package dev.fdl.spark.internal.publish;

import static java.util.Objects.requireNonNull;

import dev.fdl.common.text.Text;
import dev.fdl.lake.EngineEdits;
import dev.fdl.lake.Table;
import dev.fdl.spark.internal.QueryFailure;
import dev.fdl.spark.internal.write.FileWritten;
import dev.fdl.spark.internal.write.Partitioner;
import dev.fdl.store.Key;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.spark.sql.connector.distributions.Distribution;
import org.apache.spark.sql.connector.distributions.Distributions;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.SortDirection;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.RequiresDistributionAndOrdering;
import org.apache.spark.sql.connector.write.SupportsDynamicOverwrite;
import org.apache.spark.sql.connector.write.SupportsOverwriteV2;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** One job that writes rows. Its files, and those that it replaces, make one version. */
final class TableWrite
    implements SupportsOverwriteV2,
        SupportsDynamicOverwrite,
        RequiresDistributionAndOrdering,
        BatchWrite {
  private static final Map<String, CompressionCodecName> CODECS =
      Map.of(
          "snappy",
          CompressionCodecName.SNAPPY,
          "zstd",
          CompressionCodecName.ZSTD,
          "gzip",
          CompressionCodecName.GZIP,
          "none",
          CompressionCodecName.UNCOMPRESSED,
          "uncompressed",
          CompressionCodecName.UNCOMPRESSED);

  private static final Set<String> OPTIONS =
      Set.of("message", "author", "compression", "maxrecordsperfile");

  private final Target target;
  private final CaseInsensitiveStringMap options;
  private Optional<Set<Key>> replaced = Optional.empty();
  private boolean replacesPartitions;
  private @Nullable Table table;

  TableWrite(Target target, CaseInsensitiveStringMap options) {
    for (String option : options.keySet()) {
      // To ignore one such as replaceWhere would overwrite more than was meant. Spark's own start
      // with __.
      if (!OPTIONS.contains(option) && !option.startsWith("__")) {
        throw new QueryFailure(
            "A write to fdl has no option " + Text.quote(option),
            "Use message, author, compression or maxRecordsPerFile. To replace only some rows, use writeTo(...).overwrite(condition) or overwritePartitions().");
      }
    }

    this.target = target;
    this.options = options;
  }

  @Override
  public WriteBuilder overwrite(Predicate[] filters) {
    replaced = target.existing().map(old -> Overwrite.matching(old, filters));
    return this;
  }

  @Override
  public WriteBuilder overwriteDynamicPartitions() {
    if (target.partitioners().isEmpty()) {
      return truncate();
    }
    if (!target.partitioners().stream().allMatch(Partitioner::isIdentity)) {
      throw new QueryFailure(
          "Spark can overwrite the partitions of "
              + target.name()
              + " only if they are whole columns",
          "Say which rows to replace, with writeTo(...).overwrite(condition).");
    }
    target.existing().ifPresent(Overwrite::requireTrueStatistics);
    replacesPartitions = true;
    return this;
  }

  @Override
  public Write build() {
    return this;
  }

  @Override
  public BatchWrite toBatch() {
    return this;
  }

  @Override
  public String description() {
    return "fdl " + target.name();
  }

  @Override
  public Distribution requiredDistribution() {
    return target.partitioners().isEmpty()
        ? Distributions.unspecified()
        : Distributions.clustered(keys().toArray(Expression[]::new));
  }

  /** Lets Spark share a large partition among tasks. */
  @Override
  public boolean distributionStrictlyRequired() {
    return false;
  }

  @Override
  public SortOrder[] requiredOrdering() {
    return keys()
        .map(key -> Expressions.sort(key, SortDirection.ASCENDING))
        .toArray(SortOrder[]::new);
  }

  private Stream<Expression> keys() {
    return target.partitioners().stream().map(Partitioner::expression);
  }

  @Override
  public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
    SQLConf session = SQLConf.get();
    String compression = options.getOrDefault("compression", session.parquetCompressionCodec());
    CompressionCodecName codec = CODECS.get(compression.toLowerCase(Locale.ROOT));
    if (codec == null) {
      throw new QueryFailure(
          "fdl does not write the compression " + Text.quote(compression),
          "Use snappy, zstd, gzip or none.");
    }
    long rowsPerFile = options.getLong("maxRecordsPerFile", session.maxRecordsPerFile());
    // A mistake should show before a long job, not after it.
    target.change().describe("Write", options);
    if (replacesPartitions || replaced.isPresent()) {
      target.existing().ifPresent(Overwrite::requireAsRead);
    }
    Table defined = target.define();
    table = defined;
    return target.job(target.change().step(edits -> edits.keyStart(defined)), codec, rowsPerFile);
  }

  @Override
  public void commit(WriterCommitMessage[] tasks) {
    List<EngineEdits.WrittenFile> files =
        Stream.of(tasks)
            .flatMap(task -> ((FileWritten.OfTask) task).files().stream())
            .map(FileWritten::describe)
            .toList();
    if (replacesPartitions) {
      replaced =
          target.existing().map(old -> Overwrite.partitionsOf(old, target.partitioners(), files));
    }
    Table into = requireNonNull(table);
    target
        .change()
        .step(
            edits -> {
              replaced.ifPresent(keys -> edits.removeFiles(into, keys));
              edits.addFiles(into, files);
              return true;
            });
    target.publish(replaced.isPresent(), options);
  }

  @Override
  public void abort(WriterCommitMessage[] tasks) {
    target.change().close();
  }
}
