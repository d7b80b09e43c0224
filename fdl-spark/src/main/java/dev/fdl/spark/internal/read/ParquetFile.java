package dev.fdl.spark.internal.read;

import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetInputFormat;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.execution.datasources.parquet.ParquetReadSupport;
import org.apache.spark.sql.execution.datasources.parquet.ParquetToSparkSchemaConverter;
import org.apache.spark.sql.execution.datasources.parquet.VectorizedParquetRecordReader;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Runs Spark's vectorized reader on a stored file, by the calls that every Spark 4 has. */
record ParquetFile(StoredFile file, MessageType schema) {
  static ParquetFile open(StoredFile file) throws IOException {
    ReadSettings settings = new ReadSettings(file, List.of());
    try (ParquetFileReader footer =
        ParquetFileReader.open(
            HadoopInputFile.fromPath(StoredFileSystem.FILE, settings),
            HadoopReadOptions.builder(settings)
                .withMetadataFilter(ParquetMetadataConverter.SKIP_ROW_GROUPS)
                .build())) {
      return new ParquetFile(file, footer.getFileMetaData().getSchema());
    }
  }

  /**
   * Reads a range of row groups.
   *
   * @param fields their annotations may differ from the file's, and decide the vectors' types
   */
  Batches read(
      List<Type> fields, @Nullable FilterPredicate filter, long start, long length, int batchRows)
      throws IOException {
    ReadSettings settings = new ReadSettings(file, fields);
    settings.set(
        ParquetReadSupport.SPARK_ROW_REQUESTED_SCHEMA(),
        new ParquetToSparkSchemaConverter(settings).convert(settings.requested()).json());
    if (filter != null) {
      ParquetInputFormat.setFilterPredicate(settings, filter);
    }
    // This constructor takes dates as they are, as DuckDB does, with no change of calendar.
    VectorizedParquetRecordReader reader = new VectorizedParquetRecordReader(false, batchRows);
    try {
      reader.initialize(
          new FileSplit(StoredFileSystem.FILE, start, length, new String[0]),
          new TaskAttemptContextImpl(settings, new TaskAttemptID()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
    ColumnarBatch batch = reader.resultBatch();
    return new Batches(reader, IntStream.range(0, fields.size()).mapToObj(batch::column).toList());
  }

  /** Vectors that are filled anew for each batch. */
  record Batches(VectorizedParquetRecordReader reader, List<ColumnVector> columns)
      implements Closeable {
    /** Returns the number of rows, which is 0 at the end. */
    int next() throws IOException {
      while (reader.nextBatch()) {
        if (reader.resultBatch().numRows() > 0) {
          return reader.resultBatch().numRows();
        }
      }
      return 0;
    }

    @Override
    public void close() throws IOException {
      reader.close();
    }
  }
}
