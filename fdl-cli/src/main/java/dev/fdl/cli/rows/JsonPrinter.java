package dev.fdl.cli.rows;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.fdl.FdlException;
import dev.fdl.cli.output.Terminal;
import dev.fdl.common.json.Json;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prints rows as an array of objects. DuckDB gives each row as one JSON text. */
public final class JsonPrinter extends RowPrinter {
  private static final JsonFactory DUCKDB_JSON =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private final Terminal terminal;
  private boolean hasElement;

  public JsonPrinter(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  String formatting() {
    return "CAST(to_json(fdl_row) AS VARCHAR)";
  }

  @Override
  public void begin(List<String> names) {
    hasElement = false;
  }

  @Override
  public void row(List<? extends @Nullable String> values) {
    element(standard(requireNonNull(values.get(0))));
  }

  @Override
  public void end() {
    terminal.result(hasElement ? "\n]" : "[]");
  }

  /** Prints fdl's own values as an array, without holding them all. */
  public static void array(Terminal terminal, Stream<?> values) {
    JsonPrinter printer = new JsonPrinter(terminal);
    values.forEachOrdered(value -> printer.element(Json.text(value)));
    printer.end();
  }

  private void element(String json) {
    terminal.data((hasElement ? ",\n  " : "[\n  ") + Terminal.safe(json.replace("\n", "\n  ")));
    hasElement = true;
  }

  /** An object of texts, with no white space. */
  public static String oneLine(Map<String, ? extends @Nullable String> members) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = DUCKDB_JSON.createGenerator(text)) {
      out.writeStartObject();
      for (Map.Entry<String, ? extends @Nullable String> member : members.entrySet()) {
        out.writeStringField(member.getKey(), member.getValue());
      }
      out.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  @Override
  List<@Nullable String> textsOf(ResultSet row, List<String> names) throws SQLException {
    Map<String, Object> members = new LinkedHashMap<>();
    for (int i = 0; i < names.size(); i++) {
      String name = names.get(i);
      for (int copy = 1; members.containsKey(name); copy++) {
        name = names.get(i) + "_" + copy;
      }
      members.put(name, Values.json(row, i + 1));
    }
    return Collections.<@Nullable String>singletonList(Json.text(members));
  }

  /** Indents DuckDB's JSON, keeping every digit, and quotes its NaN and Infinity. */
  private static String standard(String json) {
    StringWriter text = new StringWriter();
    try (JsonParser in = DUCKDB_JSON.createParser(json);
        JsonGenerator out = DUCKDB_JSON.createGenerator(text)) {
      out.setPrettyPrinter(Json.indentation());
      for (JsonToken token; (token = in.nextToken()) != null; ) {
        if (!token.isNumeric()) {
          out.copyCurrentEvent(in);
        } else if (in.getText().endsWith("NaN") || in.getText().endsWith("Infinity")) {
          out.writeString(in.getText());
        } else {
          out.writeNumber(in.getText());
        }
      }
    } catch (IOException e) {
      throw new FdlException("A row cannot be written as JSON", "Cast its values to VARCHAR.", e);
    }
    return text.toString();
  }
}
