package dev.fdl.vgi.internal.wire;

import static java.util.Objects.requireNonNull;

import dev.fdl.vgi.internal.protocol.Bytes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.message.MessageResult;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.arrow.vector.util.ValueVectorUtility;
import org.apache.arrow.vector.validate.ValidateVectorDataVisitor;
import org.jspecify.annotations.Nullable;

/** A checked IPC stream of one batch, with that batch's metadata. Every request is one. */
public final class Envelope implements AutoCloseable {
  private final BufferAllocator allocator;
  private final MessageInput input;
  private final ArrowStreamReader reader;
  private Map<String, String> metadata = Map.of();

  private Envelope(ReadableByteChannel channel, long limit) {
    // Arrow rounds each buffer up, and gives each field a few of its own.
    allocator = new RootAllocator(4 * limit + (16 << 20));
    input = new MessageInput(channel, allocator, limit);
    reader = new ArrowStreamReader(input, allocator);
  }

  /** Reads through the end marker. Empty if the input ends, or is reset, before the first byte. */
  static Optional<Envelope> read(ReadableByteChannel channel, long limit) {
    Envelope envelope = new Envelope(channel, limit);
    try {
      envelope.load();
      return Optional.of(envelope);
    } catch (IOException | RuntimeException e) {
      boolean begun = envelope.input.hasBegun();
      try {
        envelope.close();
      } catch (IllegalStateException leaked) {
        e.addSuppressed(leaked);
      }
      if (begun) {
        throw ProtocolException.malformed(e);
      }
      return Optional.empty();
    }
  }

  /** Reads a stream that is a field of another. */
  public static Envelope of(Bytes stream) {
    return read(channelOf(stream), stream.array().length + (1L << 20))
        .orElseThrow(() -> ProtocolException.malformed("a record in it is empty"));
  }

  static Schema schemaIn(Bytes message) {
    try (BufferAllocator none = new RootAllocator(0)) {
      MessageResult first = new MessageInput(channelOf(message), none, 0).readNext();
      return MessageSerializer.deserializeSchema(requireNonNull(first).getMessage());
    } catch (IOException e) {
      throw ProtocolException.malformed(e);
    }
  }

  private static ReadableByteChannel channelOf(Bytes bytes) {
    return Channels.newChannel(new ByteArrayInputStream(bytes.array()));
  }

  private void load() throws IOException {
    if (!reader.loadNextBatch()) {
      throw ProtocolException.malformed("it has no batch");
    }
    metadata = input.metadata();
    if (input.skip()) {
      throw ProtocolException.malformed("it has more than one batch");
    }
    VectorSchemaRoot rows = reader.getVectorSchemaRoot();
    ValueVectorUtility.validate(rows);
    rows.getFieldVectors().forEach(vector -> vector.accept(new OffsetCheck(), null));
  }

  /**
   * Checks offsets but not numbers, since DuckDB sends a HUGEINT of 39 digits as a decimal of 38.
   */
  private static final class OffsetCheck extends ValidateVectorDataVisitor {
    @Override
    public @Nullable Void visit(BaseFixedWidthVector vector, Void unused) {
      return null;
    }
  }

  Map<String, String> metadata() {
    return metadata;
  }

  /** Reads the first row by field name. */
  public <T extends Record> T as(Class<T> type) {
    try {
      VectorSchemaRoot rows = reader.getVectorSchemaRoot();
      if (rows.getRowCount() != 1 && !rows.getFieldVectors().isEmpty()) {
        throw ProtocolException.malformed("it has " + rows.getRowCount() + " rows, not one");
      }
      return type.cast(new RecordReader(reader).record(type, rows.getFieldVectors(), 0));
    } catch (IOException | RuntimeException e) {
      throw ProtocolException.malformed(e);
    }
  }

  /** Reads a request that is nested in the field {@code request}, as all but the listings are. */
  public <T extends Record> T unwrap(Class<T> type) {
    record Wrapper(Bytes request) {}
    return Records.decode(type, as(Wrapper.class).request());
  }

  /** The batch itself, good until this is closed. */
  public VectorSchemaRoot rows() throws IOException {
    return reader.getVectorSchemaRoot();
  }

  @Override
  public void close() {
    try (allocator) {
      reader.close(false);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
