package dev.fdl.vgi.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.fdl.vgi.internal.protocol.Bytes;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.SmallIntVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Holds records of one class as an Arrow batch. */
final class RecordWriter implements AutoCloseable {
  private final VectorSchemaRoot rows;
  private final DictionaryProvider.MapDictionaryProvider dictionaries =
      new DictionaryProvider.MapDictionaryProvider();

  RecordWriter(Class<?> type, List<? extends Record> values, BufferAllocator allocator) {
    RecordLayout layout = RecordLayout.of(type);
    rows = VectorSchemaRoot.create(layout.schema(), allocator);
    // Arrow would otherwise clear room for some 4,000 values in each field.
    rows.getFieldVectors().forEach(vector -> vector.setInitialCapacity(values.size()));
    rows.allocateNew();
    for (int row = 0; row < values.size(); row++) {
      setMembers(rows.getFieldVectors(), row, values.get(row));
    }
    rows.setRowCount(values.size());
    for (int id = 0; id < layout.enums().size(); id++) {
      VarCharVector names = new VarCharVector("names", allocator);
      Object[] constants = requireNonNull(layout.enums().get(id).getEnumConstants());
      for (int i = 0; i < constants.length; i++) {
        set(names, i, constants[i].toString());
      }
      names.setValueCount(constants.length);
      dictionaries.put(new Dictionary(names, RecordLayout.encoding(id)));
    }
  }

  VectorSchemaRoot rows() {
    return rows;
  }

  DictionaryProvider dictionaries() {
    return dictionaries;
  }

  private static void setMembers(List<FieldVector> vectors, int row, Object owner) {
    List<RecordLayout.Member> members = RecordLayout.of(owner.getClass()).members();
    for (int i = 0; i < members.size(); i++) {
      set(vectors.get(i), row, members.get(i).valueIn(owner));
    }
  }

  private static void set(FieldVector vector, int row, @Nullable Object value) {
    if (value == null) {
      vector.setNull(row);
    } else if (value instanceof String text) {
      ((VarCharVector) vector).setSafe(row, text.getBytes(UTF_8));
    } else if (value instanceof Boolean flag) {
      ((BitVector) vector).setSafe(row, flag ? 1 : 0);
    } else if (value instanceof Number number) {
      ((BaseIntVector) vector).setWithPossibleTruncate(row, number.longValue());
    } else if (value instanceof Instant time) {
      ((TimeStampVector) vector)
          .setSafe(row, time.getEpochSecond() * 1_000_000 + time.getNano() / 1000);
    } else if (value instanceof Enum<?> constant) {
      int index = List.of(constant.getDeclaringClass().getEnumConstants()).indexOf(constant);
      ((SmallIntVector) vector).setSafe(row, index);
    } else if (value instanceof List<?> items) {
      setList((ListVector) vector, row, items);
    } else if (value instanceof Map<?, ?> map) {
      setList((ListVector) vector, row, map.entrySet());
    } else if (vector instanceof StructVector struct) {
      setStruct(struct, row, value);
    } else {
      ((VarBinaryVector) vector).setSafe(row, binary(value));
    }
  }

  private static void setList(ListVector list, int row, Collection<?> items) {
    int next = list.startNewValue(row);
    for (Object item : items) {
      set(list.getDataVector(), next++, item);
    }
    list.endValue(row, items.size());
  }

  private static void setStruct(StructVector struct, int row, Object value) {
    struct.setIndexDefined(row);
    List<FieldVector> children = struct.getChildrenFromFields();
    if (value instanceof Map.Entry<?, ?> entry) {
      set(children.get(0), row, entry.getKey());
      set(children.get(1), row, entry.getValue());
    } else {
      setMembers(children, row, value);
    }
  }

  private static byte[] binary(Object value) {
    if (value instanceof Schema schema) {
      return schema.serializeAsMessage();
    }
    return (value instanceof Bytes bytes ? bytes : Records.encode((Record) value)).array();
  }

  @Override
  public void close() {
    rows.close();
    dictionaries.close();
  }
}
