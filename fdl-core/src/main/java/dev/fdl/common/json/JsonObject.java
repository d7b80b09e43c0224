package dev.fdl.common.json;

import dev.fdl.VersionId;
import dev.fdl.common.text.Malformed;
import dev.fdl.common.text.Text;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A JSON object's members in their order, including those that fdl does not know.
 *
 * @param source the file's name, for errors
 */
public record JsonObject(Map<String, Object> members, String source) implements Json.Backed {
  /** The members of a record, or of a {@link Json.Backed} value. */
  public static JsonObject of(Object value) {
    if (value instanceof Json.Backed backed) {
      return backed.json();
    }
    if (value instanceof Record record) {
      return new JsonObject(RecordType.of(record.getClass()).members(record), "");
    }
    throw new IllegalArgumentException(value.getClass() + " has no JSON form");
  }

  /** An object with one member, to which {@link #with} adds more. */
  public static JsonObject of(String name, @Nullable Object value) {
    return new JsonObject(Map.of(), "").with(name, value);
  }

  /** A copy with one more member, unless the value is an empty {@link Optional}. */
  public JsonObject with(String name, @Nullable Object value) {
    Map<String, Object> all = new LinkedHashMap<>(members);
    put(all, name, value);
    return new JsonObject(all, source);
  }

  /** A copy that also has the members of {@code more}, which replace any of the same name. */
  public JsonObject with(Record more) {
    Map<String, Object> all = new LinkedHashMap<>(members);
    all.putAll(of(more).members);
    return new JsonObject(all, source);
  }

  static void put(Map<String, Object> members, String name, @Nullable Object value) {
    if (value instanceof Optional<?> optional) {
      optional.ifPresent(present -> members.put(name, present));
    } else {
      members.put(name, value == null ? Json.Null.NULL : value);
    }
  }

  @Override
  public JsonObject json() {
    return this;
  }

  public boolean has(String name) {
    return members.getOrDefault(name, Json.Null.NULL) != Json.Null.NULL;
  }

  /**
   * Reads the members that a record names. Its components may be text, longs, booleans, version
   * ids, objects, records, and lists or optionals of these. An absent boolean is false and an
   * absent list is empty.
   *
   * @throws Malformed if a member is missing or of the wrong type
   */
  public <T extends Record> T as(Class<T> type) {
    return type.cast(toRecord(type, false));
  }

  /** Like {@link #as}, but skips members and items of the wrong type. An absent number is 0. */
  public <T extends Record> T asLenient(Class<T> type) {
    return type.cast(toRecord(type, true));
  }

  /** Reads one required member, as {@link #as} would. */
  public <T> T get(String name, Class<T> type) {
    return type.cast(member(name, type, false));
  }

  public Malformed malformed(String name, String problem) {
    return Malformed.file(source, Text.quote(name) + " " + problem);
  }

  private Object toRecord(Class<?> type, boolean lenient) {
    return RecordType.of(type).create((name, memberType) -> member(name, memberType, lenient));
  }

  private Object member(String name, Type type, boolean lenient) {
    Object absent = whenAbsent(type, lenient);
    if (absent != null && !has(name)) {
      return absent;
    }
    Object value = members.get(name);
    if (value == null) {
      throw malformed(name, "is missing");
    }
    try {
      return convert(name, value, type, lenient);
    } catch (Malformed e) {
      if (lenient && absent != null) {
        return absent;
      }
      throw e;
    }
  }

  /** Null if a member of this type is required. */
  private static @Nullable Object whenAbsent(Type type, boolean lenient) {
    if (type instanceof ParameterizedType generic) {
      return generic.getRawType() == Optional.class ? Optional.empty() : List.of();
    } else if (type == boolean.class) {
      return false;
    }
    return lenient && type == long.class ? 0L : null;
  }

  private Object convert(String name, Object value, Type type, boolean lenient) {
    if (type instanceof ParameterizedType generic) {
      Type inner = generic.getActualTypeArguments()[0];
      return generic.getRawType() == Optional.class
          ? Optional.of(convert(name, value, inner, lenient))
          : items(name, value, inner, lenient);
    } else if (type == String.class) {
      return require(name, value, String.class, "text");
    } else if (type == long.class || type == Long.class) {
      return require(name, value, Long.class, "a whole number");
    } else if (type == boolean.class || type == Boolean.class) {
      return require(name, value, Boolean.class, "true or false");
    } else if (type == VersionId.class) {
      if (value instanceof String text && VersionId.isValid(text)) {
        return new VersionId(text);
      }
      throw malformed(name, "does not hold a version id");
    }
    @SuppressWarnings("unchecked") // The parser makes no other kind of map.
    Map<String, Object> inner = require(name, value, Map.class, "an object");
    JsonObject object = new JsonObject(inner, source);
    return type == JsonObject.class ? object : object.toRecord((Class<?>) type, lenient);
  }

  private List<Object> items(String name, Object array, Type type, boolean lenient) {
    List<Object> items = new ArrayList<>();
    for (Object item : require(name, array, List.class, "an array")) {
      try {
        items.add(convert(name, item, type, lenient));
      } catch (Malformed e) {
        if (!lenient) {
          throw e;
        }
      }
    }
    return List.copyOf(items);
  }

  private <T> T require(String name, Object value, Class<T> type, String expected) {
    if (!type.isInstance(value)) {
      throw malformed(name, "is not " + expected);
    }
    return type.cast(value);
  }
}
