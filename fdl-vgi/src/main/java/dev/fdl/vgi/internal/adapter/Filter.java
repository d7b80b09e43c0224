package dev.fdl.vgi.internal.adapter;

import static dev.fdl.common.sql.Sql.literal;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.fdl.FdlException;
import dev.fdl.common.sql.Db;
import dev.fdl.common.text.Text;
import dev.fdl.vgi.internal.protocol.Bytes;
import dev.fdl.vgi.internal.wire.Envelope;
import dev.fdl.vgi.internal.wire.ProtocolException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Predicate;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The client's filters as a SQL condition, with their constants as parameters. The client does not
 * check a required filter again, so one that is not understood fails the scan.
 */
final class Filter {
  private static final ObjectMapper JSON =
      new ObjectMapper(
          JsonFactory.builder()
              .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(64).build())
              .build());

  private record Spec(String filterSpec) {}

  private static final class Unsupported extends FdlException {
    private static final long serialVersionUID = 1L;

    static final String HINT =
        "Query the version's companion, or filter the result of a MATERIALIZED subquery.";

    Unsupported(String what) {
      super("The query has a filter that fdl cannot apply: " + Text.quote(what), HINT);
    }
  }

  private final ClientTable table;
  private final Map<String, Constants.Constant> constants;
  private final StringJoiner sql = new StringJoiner(" AND ").setEmptyValue("true");
  private final List<String> parameters = new ArrayList<>();

  private Filter(ClientTable table, Map<String, Constants.Constant> constants) {
    this.table = table;
    this.constants = constants;
  }

  static Filter of(Db db, ClientTable table, @Nullable Bytes pushed)
      throws IOException, SQLException {
    if (pushed == null) {
      return new Filter(table, Map.of());
    }
    JsonNode spec;
    Schema schema;
    try (Envelope row = Envelope.of(pushed)) {
      spec = parse(row.as(Spec.class).filterSpec());
      schema = row.rows().getSchema();
    }
    if (!text(spec, "encoding").equals("vgi.filters.v2")) {
      throw new Unsupported(text(spec, "encoding"));
    }
    Filter filter =
        new Filter(
            table, schema.getFields().size() > 1 ? Constants.read(db, pushed, schema) : Map.of());
    objects(spec, "predicates").forEach(filter::add);
    return filter;
  }

  String sql() {
    return sql.toString();
  }

  List<String> parameters() {
    return parameters;
  }

  private void add(JsonNode predicate) {
    int before = parameters.size();
    try {
      sql.add(expression(object(predicate, "expression")));
    } catch (Unsupported e) {
      if (!text(predicate, "mode").equals("advisory")) {
        throw e;
      }
      parameters.subList(before, parameters.size()).clear();
    }
  }

  private String expression(JsonNode node) {
    String kind = text(node, "node");
    return switch (kind) {
      case "column_ref" -> table.expression(number(node, "column_index"));
      case "field_ref" ->
          "struct_extract(" + operand(node) + ", " + literal(text(node, "field_name")) + ")";
      case "literal" -> bind(constant("value_" + number(node, "value_ref")));
      case "comparison" -> comparison(node);
      case "and", "or" -> "(" + all(node, "children", " " + kind + " ") + ")";
      case "not" -> "(NOT " + operand(node) + ")";
      case "is_null" ->
          "(" + operand(node) + (flag(node, "negated") ? " IS NOT NULL)" : " IS NULL)");
      case "in" -> membership(node);
      case "call" -> call(node);
      case "negate" -> "(- " + operand(node) + ")";
      case "cast" ->
          "CAST(%s AS %s)"
              .formatted(operand(node), constant("type_" + number(node, "type_ref")).type());
      case "arithmetic" -> "(" + side(node, "left") + operator(node) + side(node, "right") + ")";
      default -> throw new Unsupported(kind);
    };
  }

  private String operand(JsonNode node) {
    return side(node, "expression");
  }

  private String side(JsonNode node, String name) {
    return expression(object(node, name));
  }

  private String all(JsonNode node, String name, String separator) {
    return objects(node, name).stream().map(this::expression).collect(joining(separator));
  }

  private String comparison(JsonNode node) {
    JsonNode left = object(node, "left");
    JsonNode right = object(node, "right");
    return "("
        + like(right, expression(left))
        + operator(node)
        + like(left, expression(right))
        + ")";
  }

  /** A UUID or a HUGEINT may arrive as a plainer type than that of the column it meets. */
  private String like(JsonNode other, String value) {
    return isColumn(other) ? "cast_to_type(" + value + ", " + expression(other) + ")" : value;
  }

  private String call(JsonNode node) {
    String name = function(node);
    List<JsonNode> arguments = objects(node, "arguments");
    if (name.equals("list_contains") && arguments.size() == 2 && isColumn(arguments.get(0))) {
      // The item may arrive as a plainer type than that of the list's items.
      return "list_contains(%1$s, cast_to_type(%2$s, %1$s[1]))"
          .formatted(expression(arguments.get(0)), expression(arguments.get(1)));
    }
    return name + "(" + all(node, "arguments", ", ") + ")";
  }

  private static boolean isColumn(JsonNode node) {
    String kind = text(node, "node");
    return kind.equals("column_ref")
        || (kind.equals("field_ref") && isColumn(object(node, "expression")));
  }

  private String membership(JsonNode node) {
    JsonNode set = object(node, "set");
    if (!text(set, "kind").equals("literal")) {
      throw new Unsupported("in " + text(set, "kind"));
    }
    List<Constants.Constant> items = constant("value_" + number(set, "value_ref")).items();
    if (items.isEmpty()) {
      throw new Unsupported("in ()");
    }
    String start = "(" + operand(node) + (flag(node, "negated") ? " NOT IN (" : " IN (");
    return items.stream()
        .map(item -> like(object(node, "expression"), bind(item)))
        .collect(joining(", ", start, "))"));
  }

  private static String operator(JsonNode node) {
    return switch (text(node, "op")) {
      case "eq" -> " = ";
      case "ne" -> " <> ";
      case "lt" -> " < ";
      case "le" -> " <= ";
      case "gt" -> " > ";
      case "ge" -> " >= ";
      case "distinct_from" -> " IS DISTINCT FROM ";
      case "not_distinct_from" -> " IS NOT DISTINCT FROM ";
      case "add" -> " + ";
      case "subtract" -> " - ";
      case "multiply" -> " * ";
      default -> throw new Unsupported(text(node, "op"));
    };
  }

  private static String function(JsonNode node) {
    JsonNode function = node.path("function");
    String name = function.isTextual() ? function.textValue() : function.toString();
    return switch (name) {
      case "starts_with", "ends_with", "contains", "list_contains" -> name;
      default -> throw new Unsupported(name);
    };
  }

  private Constants.Constant constant(String name) {
    Constants.Constant constant = constants.get(name);
    if (constant == null) {
      throw new ProtocolException("The client's filter lacks its constant " + name);
    }
    return constant;
  }

  private String bind(Constants.Constant constant) {
    if (constant.text() == null) {
      return "CAST(NULL AS " + constant.type() + ")";
    }
    parameters.add(constant.text());
    // A HUGEINT arrives as this decimal, which cannot hold every one.
    String type = constant.type().equals("DECIMAL(38,0)") ? "HUGEINT" : constant.type();
    return "CAST($" + parameters.size() + " AS " + type + ")";
  }

  private static JsonNode parse(String json) {
    try {
      return JSON.readTree(json);
    } catch (JsonProcessingException e) {
      throw new FdlException(
          "The client's filter is not valid JSON, or is nested deeper than the limit of 64",
          Unsupported.HINT,
          e);
    }
  }

  private static JsonNode member(JsonNode node, String name, Predicate<JsonNode> expected) {
    if (!expected.test(node.path(name))) {
      throw new ProtocolException("The client's filter has no valid " + Text.quote(name));
    }
    return node.path(name);
  }

  private static String text(JsonNode node, String name) {
    return member(node, name, JsonNode::isTextual).textValue();
  }

  private static long number(JsonNode node, String name) {
    return member(node, name, value -> value.isInt() || value.isLong()).longValue();
  }

  private static boolean flag(JsonNode node, String name) {
    return node.hasNonNull(name) && member(node, name, JsonNode::isBoolean).booleanValue();
  }

  private static JsonNode object(JsonNode node, String name) {
    return member(node, name, JsonNode::isObject);
  }

  private static List<JsonNode> objects(JsonNode node, String name) {
    return node.hasNonNull(name)
        ? member(node, name, JsonNode::isArray).valueStream().toList()
        : List.of();
  }
}
