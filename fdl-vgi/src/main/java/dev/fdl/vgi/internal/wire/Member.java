package dev.fdl.vgi.internal.wire;

import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A component of a record class, under the name of its Arrow field. */
record Member(String name, Type type, boolean nullable, Method accessor) {
  private static final ClassValue<List<Member>> ALL =
      new ClassValue<>() {
        @Override
        protected List<Member> computeValue(Class<?> type) {
          return Stream.of(type.getRecordComponents()).map(Member::of).toList();
        }
      };

  static List<Member> allOf(Class<?> type) {
    return ALL.get(type);
  }

  private static Member of(RecordComponent component) {
    component.getAccessor().setAccessible(true);
    return new Member(
        component.getName().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT),
        component.getGenericType(),
        component.getAnnotatedType().isAnnotationPresent(Nullable.class),
        component.getAccessor());
  }

  @Nullable Object valueIn(Object owner) {
    try {
      return accessor.invoke(owner);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
