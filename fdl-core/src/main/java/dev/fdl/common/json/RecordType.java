package dev.fdl.common.json;

import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;

/** Takes records of one class apart and builds them, by their components' names in snake case. */
final class RecordType {
  private static final Map<Class<?>, RecordType> KNOWN = new ConcurrentHashMap<>();

  private final Map<String, RecordComponent> components = new LinkedHashMap<>();
  private final Constructor<?> constructor;

  private RecordType(Class<?> type) {
    List<Class<?>> parameters = new ArrayList<>();
    for (RecordComponent component : type.getRecordComponents()) {
      component.getAccessor().setAccessible(true);
      components.put(snakeCase(component.getName()), component);
      parameters.add(component.getType());
    }
    try {
      constructor = type.getDeclaredConstructor(parameters.toArray(new Class<?>[0]));
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException(e);
    }
    constructor.setAccessible(true);
  }

  static RecordType of(Class<?> type) {
    return KNOWN.computeIfAbsent(type, RecordType::new);
  }

  private static String snakeCase(String name) {
    StringBuilder snake = new StringBuilder();
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      snake.append(Character.isUpperCase(c) ? "_" : "").append(Character.toLowerCase(c));
    }
    return snake.toString();
  }

  Map<String, Object> members(Record record) {
    Map<String, Object> members = new LinkedHashMap<>();
    for (Map.Entry<String, RecordComponent> component : components.entrySet()) {
      try {
        JsonObject.put(
            members, component.getKey(), component.getValue().getAccessor().invoke(record));
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    }
    return members;
  }

  /** Asks {@code member} for each component's value, by its name and type. */
  Object create(BiFunction<String, Type, Object> member) {
    List<Object> values = new ArrayList<>();
    components.forEach(
        (name, component) -> values.add(member.apply(name, component.getGenericType())));
    try {
      return constructor.newInstance(values.toArray());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
