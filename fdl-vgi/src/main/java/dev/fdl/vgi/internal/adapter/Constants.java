package dev.fdl.vgi.internal.adapter;

import static dev.fdl.common.sql.Sql.identifier;

import dev.fdl.common.sql.Db;
import dev.fdl.vgi.internal.protocol.Bytes;
import java.io.ByteArrayInputStream;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A filter's constants, as text with a type. DuckDB writes that text and later reads it, which is
 * exact for every type, NaN and infinite dates included.
 */
final class Constants {
  /**
   * One constant.
   *
   * @param text null for NULL
   * @param items those of a list
   */
  record Constant(String type, @Nullable String text, List<Constant> items) {}

  private Constants() {}

  /** Reads the columns of the first row, by name. The stream has been checked. */
  static Map<String, Constant> read(Db db, Bytes row, Schema schema) throws SQLException {
    List<Field> fields = schema.getFields();
    StringJoiner select = new StringJoiner(", ");
    for (Field field : fields) {
      String column = identifier(field.getName());
      String items = field.getType() instanceof ArrowType.List ? column + "::VARCHAR[]" : "NULL";
      select.add("typeof(" + column + "), " + column + "::VARCHAR, " + items);
    }
    Map<String, Constant> constants = new HashMap<>();
    try (BufferAllocator allocator = new RootAllocator();
        ArrowImport unused =
            new ArrowImport(
                db,
                new ArrowStreamReader(new ByteArrayInputStream(row.array()), allocator),
                allocator)) {
      db.forEach(
          "SELECT " + select + " FROM " + ArrowImport.VIEW,
          values -> {
            for (int i = 0; i < fields.size(); i++) {
              constants.put(fields.get(i).getName(), constantAt(values, 3 * i + 1));
            }
          });
    }
    return constants;
  }

  private static Constant constantAt(ResultSet values, int column) throws SQLException {
    String type = values.getString(column);
    List<Constant> items = new ArrayList<>();
    if (values.getObject(column + 2) instanceof java.sql.Array list) {
      String itemType = type.substring(0, type.length() - "[]".length());
      for (Object item : (Object[]) list.getArray()) {
        items.add(new Constant(itemType, (String) item, List.of()));
      }
    }
    return new Constant(type, values.getString(column + 1), items);
  }
}
