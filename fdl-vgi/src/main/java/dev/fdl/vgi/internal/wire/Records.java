package dev.fdl.vgi.internal.wire;

import dev.fdl.vgi.internal.protocol.Bytes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Turns Java records into Arrow rows and back. A component is a field of the same name in snake
 * case, and is nullable if it is {@code @Nullable}.
 */
public final class Records {
  private Records() {}

  public static Schema schemaOf(Class<? extends Record> type) {
    return new Schema(Layouts.of(type, Dialect.NEWEST).stream().map(Layouts.Slot::field).toList());
  }

  /** A whole IPC stream of one row. */
  public static Bytes encode(Record value) {
    return encode(Dialect.NEWEST, value);
  }

  static Bytes encode(Dialect dialect, Record value) {
    try (BufferAllocator allocator = new RootAllocator();
        RecordWriter writer =
            new RecordWriter(dialect, value.getClass(), List.of(value), allocator)) {
      return encode(writer.rows(), writer.dictionaries());
    }
  }

  /** A whole IPC stream of one batch. */
  public static Bytes encode(VectorSchemaRoot rows, DictionaryProvider dictionaries) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ArrowStreamWriter stream = new ArrowStreamWriter(rows, dictionaries, bytes)) {
      stream.writeBatch();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Bytes(bytes.toByteArray());
  }

  /** Reads the first row by field name. A nullable component may have no field. */
  public static <T extends Record> T decode(Class<T> type, Bytes stream) {
    try (Envelope envelope = Envelope.of(stream)) {
      return envelope.as(type);
    }
  }
}
