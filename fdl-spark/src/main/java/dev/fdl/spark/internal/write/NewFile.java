package dev.fdl.spark.internal.write;

import dev.fdl.spark.internal.Kind;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.output.CountingOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * One Parquet file that is being written and hashed: in place in a folder, or as a draft to upload.
 */
final class NewFile {
  /** DuckDB reads a row group on one thread. */
  private static final long GROUP_BYTES = 32 << 20;

  /** Longer bounds would swell the catalog. */
  private static final int LONGEST_BOUND = 256;

  private final Store store;
  private final Key key;
  private final Path path;
  private final MessageDigest digest = DigestUtils.getSha256Digest();
  private final OutputStream out;
  private final RowWriter columns;
  private final Set<Long> notNull;
  private final ParquetWriter<InternalRow> parquet;
  private long rows;

  NewFile(WriteJob job, Key key) throws IOException {
    this.store = job.location().store();
    this.key = key;
    this.notNull = job.notNull();
    Optional<Path> root = store.folder();
    this.path =
        root.isPresent()
            ? root.get().resolve(key.path())
            : Files.createTempFile("fdl-", ".parquet");
    this.out =
        new BufferedOutputStream(
            new DigestOutputStream(Files.newOutputStream(path), digest), 1 << 16);
    this.columns = new RowWriter(job.columns(), job.notNull());
    this.parquet =
        new Builder()
            .withConf(new Configuration(false))
            .withCompressionCodec(job.codec())
            .withRowGroupSize(GROUP_BYTES)
            .build();
  }

  private final class Builder extends ParquetWriter.Builder<InternalRow, Builder> {
    Builder() {
      super(new Target(out));
    }

    @Override
    protected Builder self() {
      return this;
    }

    @Override
    @SuppressWarnings("deprecation") // Parquet still requires it.
    protected WriteSupport<InternalRow> getWriteSupport(Configuration unused) {
      return columns;
    }
  }

  private record Target(OutputStream out) implements OutputFile {
    @Override
    public PositionOutputStream create(long blockSize) {
      CountingOutputStream counted = new CountingOutputStream(out);
      return new DelegatingPositionOutputStream(counted) {
        @Override
        public long getPos() {
          return counted.getByteCount();
        }
      };
    }

    @Override
    public PositionOutputStream createOrOverwrite(long blockSize) {
      return create(blockSize);
    }

    @Override
    public boolean supportsBlockSize() {
      return false;
    }

    @Override
    public long defaultBlockSize() {
      return 0;
    }
  }

  void write(InternalRow row) throws IOException {
    parquet.write(row);
    rows++;
  }

  long rows() {
    return rows;
  }

  long bytesSoFar() {
    return parquet.getDataSize();
  }

  /** Makes the file whole and durable in the store. */
  FileWritten finish(List<@Nullable String> partition) throws IOException {
    parquet.close();
    long bytes = Files.size(path);
    int footerBytes;
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
      file.seek(bytes - 8);
      footerBytes = Integer.reverseBytes(file.readInt());
    }
    if (store.folder().isPresent()) {
      store.sync(List.of(key));
    } else if (store.write(key, Body.of(path), new Store.Expect.Any())
        instanceof Store.Outcome.Unknown unknown) {
      throw unknown.cause();
    } else {
      Files.delete(path);
    }
    Map<Long, FileWritten.Column> statistics = new HashMap<>();
    for (int i = 0; i < columns.leaves().size(); i++) {
      statistics.put(columns.leaves().get(i).column().id(), describe(i));
    }
    // Parquet counts no nulls for a nested column, but the writer has refused them.
    notNull.forEach(id -> statistics.putIfAbsent(id, new FileWritten.Column(null, null, 0, null)));
    return new FileWritten(
        key.path(),
        bytes,
        footerBytes,
        rows,
        HexFormat.of().formatHex(digest.digest()),
        partition,
        statistics);
  }

  private FileWritten.Column describe(int index) {
    Leaf leaf = columns.leaves().get(index);
    List<ColumnChunkMetaData> chunks =
        parquet.getFooter().getBlocks().stream()
            .map(group -> group.getColumns().get(index))
            .toList();
    Statistics<?> all = Statistics.createStats(chunks.get(0).getPrimitiveType());
    chunks.forEach(chunk -> all.mergeStatistics(chunk.getStatistics()));
    Kind kind = leaf.column().kind();
    boolean isBounded =
        kind.isOrdered()
            && all.hasNonNullValue()
            && !leaf.hadNan()
            && Math.max(all.getMinBytes().length, all.getMaxBytes().length) <= LONGEST_BOUND;
    return new FileWritten.Column(
        isBounded ? leaf.text(all.genericGetMin()) : null,
        isBounded ? leaf.text(all.genericGetMax()) : null,
        all.getNumNulls(),
        kind == Kind.FLOATING ? (Boolean) leaf.hadNan() : null);
  }

  void discard() throws IOException {
    try (out) {
      Files.deleteIfExists(path);
    }
  }
}
