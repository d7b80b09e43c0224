package dev.fdl.vgi.internal.wire;

import com.google.flatbuffers.FlatBufferBuilder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.util.List;
import java.util.Map;
import org.apache.arrow.flatbuf.KeyValue;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;

/** Writes IPC streams, one after another. */
final class MessageOutput {
  static final Schema NO_FIELDS = new Schema(List.of());

  private final GatheringChannel channel;
  private final WriteChannel out;
  private Schema schema = NO_FIELDS;

  MessageOutput(WritableByteChannel target) {
    channel = new GatheringChannel(target);
    out = new WriteChannel(channel);
  }

  long bytesWritten() {
    return out.getCurrentPosition();
  }

  /** Writes a whole stream of one row. */
  void record(Record value) throws IOException {
    out.write(Records.encode(value).array());
    channel.flush();
  }

  /** Writes the whole stream of a reply that is no scan. */
  void reply(Reply reply) throws IOException {
    if (reply instanceof Reply.Failure failure) {
      failure(failure);
    } else if (reply instanceof Reply.Annotated annotated) {
      try (Envelope value = Envelope.of(Records.encode(annotated.value()))) {
        begin(value.rows().getSchema());
        batch(value.rows(), annotated.metadata());
        end();
      }
    } else {
      record((Record) reply);
    }
  }

  /** Writes a whole stream that reports a failure. */
  void failure(Reply.Failure failure) throws IOException {
    begin(NO_FIELDS);
    signal(failure.metadata());
    end();
  }

  void begin(Schema schema) throws IOException {
    this.schema = schema;
    MessageSerializer.serialize(out, schema);
  }

  void batch(ArrowRecordBatch batch) throws IOException {
    MessageSerializer.serialize(out, batch);
    channel.flush();
  }

  /** Arrow's writer has no call for a batch with metadata. */
  private void batch(VectorSchemaRoot rows, Map<String, String> metadata) throws IOException {
    try (ArrowRecordBatch batch = new VectorUnloader(rows).getRecordBatch()) {
      ByteBuffer header = header(batch, metadata);
      MessageSerializer.writeMessageBuffer(out, header.remaining(), header, IpcOption.DEFAULT);
      MessageSerializer.writeBatchBuffers(out, batch);
    }
  }

  /** Writes a batch of no rows that carries metadata. */
  void signal(Map<String, String> metadata) throws IOException {
    try (BufferAllocator allocator = new RootAllocator();
        VectorSchemaRoot none = VectorSchemaRoot.create(schema, allocator)) {
      none.allocateNew();
      none.setRowCount(0);
      batch(none, metadata);
    }
  }

  private static ByteBuffer header(ArrowRecordBatch batch, Map<String, String> metadata) {
    FlatBufferBuilder builder = new FlatBufferBuilder();
    int[] pairs = new int[metadata.size()];
    int next = 0;
    for (Map.Entry<String, String> pair : metadata.entrySet()) {
      int key = builder.createString(pair.getKey());
      pairs[next++] = KeyValue.createKeyValue(builder, key, builder.createString(pair.getValue()));
    }
    int pairVector = Message.createCustomMetadataVector(builder, pairs);
    int layout = batch.writeTo(builder);
    builder.finish(
        Message.createMessage(
            builder,
            MetadataVersion.V5,
            MessageHeader.RecordBatch,
            layout,
            batch.computeBodyLength(),
            pairVector));
    return builder.dataBuffer();
  }

  void end() throws IOException {
    ArrowStreamWriter.writeEndOfStream(out, IpcOption.DEFAULT);
    channel.flush();
  }
}
