package dev.fdl.vgi.internal.wire;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.arrow.flatbuf.DictionaryBatch;
import org.apache.arrow.flatbuf.KeyValue;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.RecordBatch;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a message's header if reading it would take far more memory than it has bytes. Parts of a
 * flatbuffer can point at each other, and its counts can be anything.
 */
final class HeaderCheck {
  private static final int MAX_DEPTH = 64;

  private long allowance;

  private HeaderCheck(int length) {
    this.allowance = 2L * length;
  }

  /** Checks the header, and returns its metadata. */
  static Map<String, String> metadataOf(Message message, int length) {
    HeaderCheck check = new HeaderCheck(length);
    switch (message.headerType()) {
      case MessageHeader.Schema ->
          check.schema(
              (org.apache.arrow.flatbuf.Schema)
                  message.header(new org.apache.arrow.flatbuf.Schema()));
      case MessageHeader.RecordBatch ->
          check.batch((RecordBatch) message.header(new RecordBatch()), message.bodyLength());
      case MessageHeader.DictionaryBatch ->
          check.batch(
              ((DictionaryBatch) message.header(new DictionaryBatch())).data(),
              message.bodyLength());
      default -> throw ProtocolException.malformed("it is neither a schema nor a batch");
    }
    Map<String, String> metadata = new HashMap<>();
    for (int i = 0; i < message.customMetadataLength(); i++) {
      KeyValue pair = check.pair(message.customMetadata(i));
      metadata.put(pair.key(), pair.value());
    }
    return metadata;
  }

  private void schema(org.apache.arrow.flatbuf.Schema schema) {
    for (int i = 0; i < schema.fieldsLength(); i++) {
      field(schema.fields(i), 1);
    }
    for (int i = 0; i < schema.customMetadataLength(); i++) {
      pair(schema.customMetadata(i));
    }
  }

  private void field(org.apache.arrow.flatbuf.Field field, int depth) {
    if (depth > MAX_DEPTH) {
      throw ProtocolException.malformed("a type is nested more than " + MAX_DEPTH + " deep");
    }
    text(field.nameAsByteBuffer());
    if (field.typeType() == org.apache.arrow.flatbuf.Type.Timestamp) {
      var type = new org.apache.arrow.flatbuf.Timestamp();
      field.type(type);
      text(type.timezoneAsByteBuffer());
    } else if (field.typeType() == org.apache.arrow.flatbuf.Type.Union) {
      var type = new org.apache.arrow.flatbuf.Union();
      field.type(type);
      spend(4L * type.typeIdsLength());
    }
    for (int i = 0; i < field.customMetadataLength(); i++) {
      pair(field.customMetadata(i));
    }
    for (int i = 0; i < field.childrenLength(); i++) {
      field(field.children(i), depth + 1);
    }
  }

  private void batch(RecordBatch batch, long bodyLength) {
    spend(16L * batch.nodesLength());
    spend(16L * batch.buffersLength());
    spend(8L * batch.variadicBufferCountsLength());
    // A value takes at least a bit, except in a column of nothing but nulls.
    long mostValues = 8 * bodyLength + (1 << 16);
    for (int i = 0; i < batch.nodesLength(); i++) {
      if (batch.nodes(i).length() < 0 || batch.nodes(i).length() > mostValues) {
        throw ProtocolException.malformed("it claims more values than it holds");
      }
    }
  }

  private KeyValue pair(KeyValue pair) {
    text(pair.keyAsByteBuffer());
    text(pair.valueAsByteBuffer());
    return pair;
  }

  private void text(@Nullable ByteBuffer text) {
    spend(8L + (text == null ? 0 : text.remaining()));
  }

  private void spend(long bytes) {
    allowance -= bytes;
    if (bytes < 0 || allowance < 0) {
      throw ProtocolException.malformed("its header describes more than it holds");
    }
  }
}
