package dev.fdl.common.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import dev.fdl.VersionId;
import dev.fdl.common.text.Malformed;
import dev.fdl.common.text.Text;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes JSON through records. A component {@code dataDir} is the member {@code
 * data_dir}. An empty {@link Optional} is left out, and a null is written as null. Jackson's own
 * data binding is too slow to load for a short command.
 */
public final class Json {
  public static final int MAX_BYTES = 16 << 20;
  private static final int MAX_DEPTH = 64;

  /** Stands for JSON's null. */
  public enum Null {
    NULL
  }

  /** A value that is written as the object it was read from, with the members fdl does not know. */
  public interface Backed {
    JsonObject json();
  }

  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
          .build();

  private Json() {}

  /**
   * Reads one object.
   *
   * @param source the file's name, for errors
   */
  public static JsonObject parse(byte[] bytes, String source) {
    if (bytes.length > MAX_BYTES) {
      throw Malformed.file(source, "it is larger than the limit of 16 MB");
    }
    return parse(Text.utf8(bytes, source), source);
  }

  public static JsonObject parse(String text, String source) {
    try (JsonParser parser = FACTORY.createParser(text)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw Malformed.file(source, "it is not a JSON object");
      }
      Map<String, Object> members = readObject(parser);
      if (parser.nextToken() != null) {
        throw Malformed.file(source, "text follows the JSON object");
      }
      return new JsonObject(members, source);
    } catch (StreamConstraintsException e) {
      throw Malformed.file(
          source, "its JSON is nested deeper than the limit of 64, or has an oversized value");
    } catch (JsonProcessingException e) {
      String line = e.getLocation() == null ? "" : " at line " + e.getLocation().getLineNr();
      throw Malformed.file(source, "it is not valid JSON" + line);
    } catch (IOException | NumberFormatException e) {
      throw Malformed.file(source, "it is not valid JSON");
    }
  }

  private static Map<String, Object> readObject(JsonParser parser) throws IOException {
    Map<String, Object> members = new LinkedHashMap<>();
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      String name = parser.currentName();
      parser.nextToken();
      members.put(name, readValue(parser));
    }
    return members;
  }

  private static Object readValue(JsonParser parser) throws IOException {
    return switch (parser.currentToken()) {
      case START_OBJECT -> readObject(parser);
      case START_ARRAY -> {
        List<Object> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          items.add(readValue(parser));
        }
        yield items;
      }
      case VALUE_STRING -> parser.getText();
      case VALUE_NUMBER_INT ->
          parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER
              ? (Object) parser.getDecimalValue()
              : (Object) parser.getLongValue();
      case VALUE_NUMBER_FLOAT -> parser.getDecimalValue();
      case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
      default -> Null.NULL;
    };
  }

  /** A whole file's content. */
  public static byte[] bytes(Object value) {
    return (text(value) + "\n").getBytes(UTF_8);
  }

  /** Indented JSON. A value of a type that has no JSON form is an IllegalArgumentException. */
  public static String text(Object value) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = FACTORY.createGenerator(text)) {
      out.setPrettyPrinter(indentation());
      write(out, value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  /** The layout of all JSON that fdl writes. One instance serves one generator. */
  public static DefaultPrettyPrinter indentation() {
    DefaultIndenter indenter = new DefaultIndenter("  ", "\n");
    return new DefaultPrettyPrinter(
            Separators.createDefaultInstance()
                .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                .withObjectEmptySeparator("")
                .withArrayEmptySeparator(""))
        .withObjectIndenter(indenter)
        .withArrayIndenter(indenter);
  }

  private static void write(JsonGenerator out, @Nullable Object value) throws IOException {
    if (value instanceof Map<?, ?> members) {
      out.writeStartObject();
      for (Map.Entry<?, ?> member : members.entrySet()) {
        out.writeFieldName((String) member.getKey());
        write(out, member.getValue());
      }
      out.writeEndObject();
    } else if (value instanceof Collection<?> items) {
      out.writeStartArray();
      for (Object item : items) {
        write(out, item);
      }
      out.writeEndArray();
    } else if (value instanceof Number number) {
      out.writeNumber(number.toString());
    } else if (value instanceof Boolean flag) {
      out.writeBoolean(flag);
    } else if (value == null || value == Null.NULL) {
      out.writeNull();
    } else if (value instanceof String || value instanceof VersionId || value instanceof Instant) {
      out.writeString(value.toString());
    } else if (value instanceof Enum<?> constant) {
      out.writeString(constant.name().toLowerCase(Locale.ROOT));
    } else {
      write(out, JsonObject.of(value).members());
    }
  }
}
