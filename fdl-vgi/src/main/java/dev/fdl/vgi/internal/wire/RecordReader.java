package dev.fdl.vgi.internal.wire;

import static java.util.Objects.requireNonNull;

import dev.fdl.vgi.internal.protocol.Bytes;
import java.lang.reflect.Constructor;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.arrow.vector.util.ValueVectorUtility;
import org.jspecify.annotations.Nullable;

/** Makes records of Arrow values, finding each field by its name. */
final class RecordReader {
  private final DictionaryProvider dictionaries;

  RecordReader(DictionaryProvider dictionaries) {
    this.dictionaries = dictionaries;
  }

  Object record(Class<?> type, List<FieldVector> vectors, int row) {

    List<@Nullable Object> values = new ArrayList<>();
    for (Member member : Member.allOf(type)) {
      Object value = null;
      for (FieldVector vector : vectors) {
        if (vector.getName().equals(member.name()) && !vector.isNull(row)) {
          value = value(member.type(), vector, row);
        }
      }
      if (value == null && !member.nullable()) {
        throw ProtocolException.malformed("it has no " + member.name());
      }
      values.add(value);
    }
    try {
      // A record that is read has only its canonical constructor.
      Constructor<?> constructor = type.getDeclaredConstructors()[0];
      constructor.setAccessible(true);
      return constructor.newInstance(values.toArray());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  private Object value(Type type, FieldVector vector, int row) {

    DictionaryEncoding encoding = vector.getField().getDictionary();
    if (encoding != null) {
      int index = Math.toIntExact(((BaseIntVector) vector).getValueAsLong(row));
      FieldVector names = dictionaries.lookup(encoding.getId()).getVector();
      ValueVectorUtility.validateFull(names);
      return value(type, names, Objects.checkIndex(index, names.getValueCount()));
    }
    if (type instanceof ParameterizedType listOf) {
      ListVector list = (ListVector) vector;
      List<Object> items = new ArrayList<>();
      for (int i = list.getElementStartIndex(row); i < list.getElementEndIndex(row); i++) {
        items.add(value(listOf.getActualTypeArguments()[0], list.getDataVector(), i));
      }
      return items;
    }
    Class<?> kind = (Class<?>) type;
    if (kind == String.class) {
      return ((org.apache.arrow.vector.util.Text) vector.getObject(row)).toString();
    }
    if (kind == long.class || kind == Long.class) {
      return ((BaseIntVector) vector).getValueAsLong(row);
    }
    if (kind.isRecord() && vector instanceof StructVector struct) {
      return record(kind, struct.getChildrenFromFields(), row);
    }
    Bytes bytes = new Bytes(requireNonNull((byte[]) vector.getObject(row)));
    if (kind == Schema.class) {
      return Envelope.schemaIn(bytes);
    }
    return kind == Bytes.class ? bytes : Records.decode(kind.asSubclass(Record.class), bytes);
  }
}
