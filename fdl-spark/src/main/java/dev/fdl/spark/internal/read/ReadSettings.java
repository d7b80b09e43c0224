package dev.fdl.spark.internal.read;

import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.parquet.hadoop.ParquetInputFormat;
import org.apache.parquet.hadoop.api.InitContext;
import org.apache.parquet.hadoop.api.ReadSupport;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/**
 * The Hadoop settings for one read of one file. It is a {@code JobConf} because Hadoop then hands
 * this very object, fields and all, to the classes that it makes by name.
 */
public final class ReadSettings extends JobConf {
  private final StoredFile file;
  private final MessageType requested;

  ReadSettings(StoredFile file, List<Type> fields) {
    // Hadoop's defaults are XML, which would be parsed again for each file.
    super(false);
    this.file = file;
    this.requested = new MessageType("fdl", fields);
    setClassLoader(ReadSettings.class.getClassLoader());
    set("fs.fdl.impl", StoredFileSystem.class.getName());
    setBoolean("fs.fdl.impl.disable.cache", true);
    set(ParquetInputFormat.READ_SUPPORT_CLASS, Requested.class.getName());
    // Each of these costs more requests than it tends to save.
    setBoolean(ParquetInputFormat.DICTIONARY_FILTERING_ENABLED, false);
    setBoolean(ParquetInputFormat.BLOOM_FILTERING_ENABLED, false);
    setBoolean("parquet.hadoop.vectored.io.enabled", false);
    // The session's values must not change what a file means.
    setBoolean("spark.sql.caseSensitive", true);
    setBoolean("spark.sql.parquet.binaryAsString", false);
    setBoolean("spark.sql.parquet.int96AsTimestamp", true);
    setBoolean("spark.sql.parquet.inferTimestampNTZ.enabled", true);
    setBoolean("spark.sql.parquet.fieldId.read.enabled", false);
    setBoolean("spark.sql.legacy.parquet.nanosAsLong", false);
  }

  StoredFile file() {
    return file;
  }

  MessageType requested() {
    return requested;
  }

  /** Tells the reader which fields to read, and with which annotations. */
  public static final class Requested extends ReadSupport<Void> {
    @Override
    @SuppressWarnings("deprecation") // The newer accessor hides the object that Hadoop was given.
    public ReadContext init(InitContext context) {
      return new ReadContext(((ReadSettings) context.getConfiguration()).requested);
    }

    @Override
    @SuppressWarnings("deprecation") // It is deprecated, but abstract.
    public org.apache.parquet.io.api.RecordMaterializer<Void> prepareForRead(
        Configuration settings,
        Map<String, String> metadata,
        MessageType schema,
        ReadContext read) {
      throw new UnsupportedOperationException("The vectorized reader makes no records");
    }
  }
}
