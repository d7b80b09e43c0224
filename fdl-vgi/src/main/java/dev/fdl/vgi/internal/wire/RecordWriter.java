package dev.fdl.vgi.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.fdl.vgi.internal.protocol.Bytes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Holds records of one class as an Arrow batch. */
final class RecordWriter implements AutoCloseable {
  private final Dialect dialect;
  private final VectorSchemaRoot rows;
  private final DictionaryProvider.MapDictionaryProvider dictionaries =
      new DictionaryProvider.MapDictionaryProvider();

  RecordWriter(
      Dialect dialect, Class<?> type, List<? extends Record> values, BufferAllocator allocator) {
    this.dialect = dialect;
    List<Field> fields = new ArrayList<>();
    for (Layouts.Slot slot : Layouts.of(type, dialect)) {
      Field field = slot.field();
      fields.add(field.getDictionary() == null ? field : indexesOf(field, allocator));
    }
    rows = VectorSchemaRoot.create(new Schema(fields), allocator);
    // Arrow would otherwise clear room for some 4,000 values in each field.
    rows.getFieldVectors().forEach(vector -> vector.setInitialCapacity(values.size()));
    rows.allocateNew();
    for (int row = 0; row < values.size(); row++) {
      setMembers(rows.getFieldVectors(), row, values.get(row));
    }
    rows.setRowCount(values.size());
  }

  /** Makes the field's dictionary, and returns the field that points into it. */
  private Field indexesOf(Field field, BufferAllocator allocator) {
    ArrowType.Int index = field.getDictionary().getIndexType();
    var encoding = new DictionaryEncoding(dictionaries.getDictionaryIds().size(), false, index);
    FieldVector entries = Field.nullable("entries", field.getType()).createVector(allocator);
    entries.setInitialCapacity(1);
    entries.allocateNew();
    dictionaries.put(new Dictionary(entries, encoding));
    return new Field(
        field.getName(), new FieldType(field.isNullable(), index, encoding), List.of());
  }

  VectorSchemaRoot rows() {
    return rows;
  }

  DictionaryProvider dictionaries() {
    return dictionaries;
  }

  private void setMembers(List<FieldVector> vectors, int row, Object owner) {
    Map<String, @Nullable Object> given = new HashMap<>();
    Member.allOf(owner.getClass())
        .forEach(member -> given.put(member.name(), member.valueIn(owner)));
    List<Layouts.Slot> slots = Layouts.of(owner.getClass(), dialect);
    for (int i = 0; i < slots.size(); i++) {
      Object value = given.get(slots.get(i).field().getName());
      if (value == null) {
        setPreset(vectors.get(i), row, slots.get(i).preset());
      } else {
        set(vectors.get(i), row, value);
      }
    }
  }

  private void setPreset(FieldVector vector, int row, @Nullable String preset) {
    if (vector instanceof StructVector struct) {
      // Even under a null struct, a reader may refuse a null in a field that is not nullable.
      struct.setIndexDefined(row);
      struct.getChildrenFromFields().forEach(member -> setPreset(member, row, null));
    }
    if (preset == null && vector.getField().isNullable()) {
      vector.setNull(row);
      return;
    }
    switch (vector.getMinorType()) {
      case STRUCT -> {}
      case LIST, MAP -> set(vector, row, List.of());
      case BIT -> set(vector, row, Boolean.parseBoolean(preset));
      case INT, BIGINT -> set(vector, row, preset == null ? 0 : Long.parseLong(preset));
      case VARBINARY -> set(vector, row, Bytes.EMPTY);
      default -> set(vector, row, requireNonNullElse(preset, ""));
    }
  }

  private void set(FieldVector vector, int row, Object value) {
    if (vector.getField().getDictionary() != null) {
      setInDictionary(vector, row, value);
    } else if (value instanceof String text) {
      ((VarCharVector) vector).setSafe(row, text.getBytes(UTF_8));
    } else if (value instanceof Boolean flag) {
      ((BitVector) vector).setSafe(row, flag ? 1 : 0);
    } else if (value instanceof Number number) {
      ((BaseIntVector) vector).setWithPossibleTruncate(row, number.longValue());
    } else if (value instanceof Instant time) {
      ((TimeStampVector) vector)
          .setSafe(row, time.getEpochSecond() * 1_000_000 + time.getNano() / 1000);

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

  private void setInDictionary(FieldVector indexes, int row, Object value) {
    FieldVector entries =
        dictionaries.lookup(indexes.getField().getDictionary().getId()).getVector();
    int index = entries.getValueCount();
    set(entries, index, value);
    entries.setValueCount(index + 1);
    ((BaseIntVector) indexes).setWithPossibleTruncate(row, index);
  }

  private void setList(ListVector list, int row, Collection<?> items) {
    int next = list.startNewValue(row);
    for (Object item : items) {
      set(list.getDataVector(), next++, item);
    }
    list.endValue(row, items.size());
  }

  private void setStruct(StructVector struct, int row, Object value) {
    struct.setIndexDefined(row);
    List<FieldVector> children = struct.getChildrenFromFields();
    if (value instanceof Map.Entry<?, ?> entry) {
      set(children.get(0), row, entry.getKey());
      set(children.get(1), row, entry.getValue());
    } else {
      setMembers(children, row, value);
    }
  }

  private byte[] binary(Object value) {
    if (value instanceof Schema schema) {
      return schema.serializeAsMessage();
    }
    return (value instanceof Bytes bytes ? bytes : Records.encode(dialect, (Record) value)).array();
  }

  @Override
  public void close() {
    rows.close();
    dictionaries.close();
  }
}
