package dev.fdl.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.fdl.common.json.Json;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Streams a result as an array of objects. */
final class JsonRows implements RowPrinter {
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

  JsonRows(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public String formatting() {
    return "CAST(to_json(fdl_row) AS VARCHAR)";
  }

  @Override
  public void printFormatted(TextRows rows) throws SQLException {
    array(rows, () -> standard(requireNonNull(rows.get(0))));
  }

  @Override
  public void print(ResultSet rows) throws SQLException {
    TextRows text = TextRows.of(rows);
    array(text, () -> Json.text(members(rows, text.names())));
  }

  private interface CurrentRow {
    String asJson() throws SQLException;
  }

  private void array(TextRows rows, CurrentRow row) throws SQLException {
    String before = "[\n";
    while (rows.next()) {
      element(terminal, before, row.asJson());
      before = ",\n";
    }
    end(terminal, before);
  }

  /** Prints an array without holding it. */
  static void array(Terminal terminal, Stream<?> values) {
    String before = "[\n";
    for (Iterator<?> next = values.iterator(); next.hasNext(); before = ",\n") {
      element(terminal, before, Json.text(next.next()));
    }
    end(terminal, before);
  }

  private static void element(Terminal terminal, String before, String json) {
    terminal.data(before + Terminal.safe("  " + json.replace("\n", "\n  ")));
  }

  private static void end(Terminal terminal, String before) {
    terminal.result(before.startsWith("[") ? "[]" : "\n]");
  }

  /** An object of texts, with no white space. */
  static String oneLine(Map<String, ? extends @Nullable String> members) {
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

  private static Map<String, Object> members(ResultSet row, List<String> names)
      throws SQLException {
    Map<String, Object> members = new LinkedHashMap<>();
    for (int i = 0; i < names.size(); i++) {
      String name = names.get(i);
      for (int copy = 1; members.containsKey(name); copy++) {
        name = names.get(i) + "_" + copy;
      }
      members.put(name, Values.json(row, i + 1));
    }
    return members;
  }

  /** Indents DuckDB's JSON, keeping every digit, and quotes its NaN and Infinity. */
  private static String standard(String json) throws SQLException {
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
      throw new SQLException("A row cannot be written as JSON: cast its values to VARCHAR", e);
    }
    return text.toString();
  }
}
