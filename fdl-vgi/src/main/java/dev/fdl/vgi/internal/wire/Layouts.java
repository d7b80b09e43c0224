package dev.fdl.vgi.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/**
 * The Arrow fields in which a record is sent. They are those that {@code layouts.txt} lists under
 * the record's name, or else just its components.
 */
final class Layouts {
  private static final Pattern LINE =
      Pattern.compile(" +(\\w+) +(\\S+)(?: = (\\S+))?(?: +(since|before) (\\S+))?");
  private static final Map<String, List<String>> LISTED = readListed();
  private static final Map<List<Object>, List<Slot>> KNOWN = new ConcurrentHashMap<>();
  private static final Map<Type, String> TYPES =
      Map.of(
          String.class,
          "text",
          boolean.class,
          "bool",
          long.class,
          "int64",
          Long.class,
          "int64",
          Instant.class,
          "time");

  /** A field, and the value that it gets if the record gives none. */
  record Slot(Field field, @Nullable String preset) {}

  private Layouts() {}

  private static Map<String, List<String>> readListed() {
    Map<String, List<String>> listed = new HashMap<>();
    try (InputStream in = requireNonNull(Layouts.class.getResourceAsStream("layouts.txt"))) {
      List<String> lines = new ArrayList<>();
      for (String line : new String(in.readAllBytes(), UTF_8).lines().toList()) {
        if (line.startsWith(" ")) {
          lines.add(line);
        } else if (!line.isEmpty() && !line.startsWith("#")) {
          lines = listed.computeIfAbsent(line, unused -> new ArrayList<>());
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return listed;
  }

  static List<Slot> of(Class<?> type, Dialect dialect) {
    return KNOWN.computeIfAbsent(
        List.of(type, dialect),
        unused ->
            LISTED.containsKey(type.getSimpleName())
                ? listed(type.getSimpleName(), dialect)
                : Member.allOf(type).stream().map(member -> slot(member, dialect)).toList());
  }

  private static List<Slot> listed(String name, Dialect dialect) {
    List<Slot> slots = new ArrayList<>();
    for (String text : requireNonNull(LISTED.get(name), name)) {
      MatchResult line = LINE.matcher(text).results().findFirst().orElseThrow();
      if (line.group(4) == null
          || line.group(4).equals("since") == dialect.isAtLeast(line.group(5))) {
        slots.add(new Slot(field(line.group(1), line.group(2), dialect), line.group(3)));
      }
    }
    return slots;
  }

  private static Slot slot(Member member, Dialect dialect) {
    String type = typeOf(member.type()) + (member.nullable() ? "?" : "");
    return new Slot(field(member.name(), type, dialect), null);
  }

  /** A schema or a record is nested as binary, which holds an IPC message or stream. */
  private static String typeOf(Type type) {
    return type instanceof ParameterizedType list
        ? typeOf(list.getActualTypeArguments()[0]) + "[]"
        : TYPES.getOrDefault(type, "binary");
  }

  /** Takes a type as {@code layouts.txt} writes it. */
  private static Field field(String name, String written, Dialect dialect) {
    String type = written.replace("?", "");
    String item = type.substring(0, type.length() - 2) + "?";
    List<Field> children = List.of();
    ArrowType arrow;
    if (type.endsWith("[]")) {
      arrow = ArrowType.List.INSTANCE;
      children = List.of(field("item", item, dialect));
    } else if (type.endsWith("{}")) {
      List<Field> pair = List.of(field("key", "text", dialect), field("value", item, dialect));
      arrow = new ArrowType.Map(false);
      children =
          List.of(new Field("entries", FieldType.notNullable(ArrowType.Struct.INSTANCE), pair));
    } else if (LISTED.containsKey(type)) {
      arrow = ArrowType.Struct.INSTANCE;
      children = listed(type, dialect).stream().map(Slot::field).toList();
    } else {
      arrow = scalar(type);
    }
    DictionaryEncoding dictionary =
        switch (type) {
          case "enum" -> new DictionaryEncoding(0, false, new ArrowType.Int(16, true));
          case "shared" -> new DictionaryEncoding(0, false, new ArrowType.Int(32, true));
          default -> null;
        };
    return new Field(name, new FieldType(written.endsWith("?"), arrow, dictionary), children);
  }

  private static ArrowType scalar(String type) {
    return switch (type) {
      case "text", "enum" -> ArrowType.Utf8.INSTANCE;
      case "binary", "shared" -> ArrowType.Binary.INSTANCE;
      case "bool" -> ArrowType.Bool.INSTANCE;
      case "int32" -> new ArrowType.Int(32, true);
      case "int64" -> new ArrowType.Int(64, true);
      case "uint64" -> new ArrowType.Int(64, false);
      case "time" -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, "UTC");
      default -> throw new IllegalArgumentException("No Arrow type for " + type);
    };
  }
}
