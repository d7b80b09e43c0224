package dev.fdl.internal.rows;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.fdl.common.sql.Sql;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.Shape;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The top-level columns under which rows are compared, called {@code c0}, {@code c1} and so on in
 * SQL. Values are compared exactly: NULL equals NULL and NaN equals NaN, but 0.0 is not -0.0, and
 * one month is not 30 days, at any depth.
 */
public final class Cells {
  private final Shape shape;
  private final List<Shape.Field> columns;
  private final List<Set<String>> types;

  public Cells(Shape shape) {
    this.shape = shape;
    this.columns = shape.children(Shape.TOP);
    this.types =
        columns.stream()
            .map(column -> shape.tree(column).stream().map(Shape.Field::type).collect(toSet()))
            .toList();
  }

  Shape shape() {
    return shape;
  }

  public Shape.Field column(int index) {
    return columns.get(index);
  }

  public List<Integer> all() {
    return IntStream.range(0, columns.size()).boxed().toList();
  }

  /** Joins what a function gives for some of the columns. */
  public static String each(
      Collection<Integer> indexes, String separator, IntFunction<String> sql) {
    return indexes.stream().map(sql::apply).collect(joining(separator));
  }

  /**
   * SQL for whether a condition holds for any of these columns. It uses a list, since DuckDB limits
   * how deep an OR may nest.
   */
  public static String any(Collection<Integer> indexes, IntFunction<String> condition) {
    return indexes.isEmpty()
        ? "false"
        : "list_contains([" + each(indexes, ", ", condition) + "], true)";
  }

  /** The expressions that are all equal for two values only if the values are. */
  private List<String> exact(int index, String value) {
    Set<String> inside = types.get(index);
    if (inside.contains("variant")) {
      // Only the encoding tells an INTEGER from a BIGINT, or a date from its text.
      String typed =
          column(index).isNested()
              ? value + "::JSON::VARCHAR"
              : "variant_to_parquet_variant(" + value + ")";
      return List.of(value + "::VARCHAR", typed);
    } else if (column(index).type().startsWith("float")) {
      return List.of(value, "(%1$s = 0 AND signbit(%1$s))".formatted(value));
    } else if (Stream.of("float32", "float64", "interval", "timetz").anyMatch(inside::contains)) {
      return List.of(value, "replace(%s::VARCHAR, '-nan', 'nan')".formatted(value));
    }
    return List.of(value);
  }

  /** A condition, never NULL, that two values of a column differ. */
  public String differ(int index, String one, String other) {
    List<String> left = exact(index, one);
    List<String> right = exact(index, other);
    return IntStream.range(0, left.size())
        .mapToObj(i -> left.get(i) + " IS DISTINCT FROM " + right.get(i))
        .collect(joining(" OR ", "(", ")"));
  }

  /**
   * One value to group or join by, made of these cells. Their names start with the prefix, as
   * {@code o.c} does for {@code o.c0}.
   */
  public String combined(List<Integer> indexes, String prefix) {
    List<String> parts = indexes.stream().flatMap(i -> exact(i, prefix + i).stream()).toList();
    return parts.size() == 1
        ? parts.get(0)
        : IntStream.range(0, parts.size())
            .mapToObj(i -> "p" + i + ": " + parts.get(i))
            .collect(joining(", ", "{", "}"));
  }

  /**
   * Bytes that sort as these columns do, and are equal only if the values are. DuckDB groups and
   * sorts one such value much faster than many columns.
   */
  String sortKey(List<Integer> indexes, String prefix) {
    return indexes.stream()
        .flatMap(i -> exact(i, prefix + i).stream())
        .map(part -> part + ", 'ASC NULLS LAST'")
        .collect(joining(", ", "create_sort_key(", ")"));
  }

  /** The list of all the values that one row has for a column, or for a field nested in one. */
  String valuesOf(Shape.Field field) {
    if (field.parent() == Shape.TOP) {
      return "[c" + columns.indexOf(field) + "]";
    }
    Shape.Field parent = shape.field(field.parent()).orElseThrow();
    String outer = valuesOf(parent);
    return switch (parent.type()) {
      case "list" -> "flatten(%s)".formatted(outer);
      case "map" ->
          "flatten(list_transform(%s, lambda m: map_%ss(m)))".formatted(outer, field.name());
      default -> "list_transform(%s, lambda s: s[%s])".formatted(outer, Sql.literal(field.name()));
    };
  }

  /** A list of the values of these columns, as text. */
  static String texts(List<Integer> indexes, String prefix) {
    return "[" + each(indexes, ", ", i -> prefix + i + "::VARCHAR") + "]";
  }

  /** A list that says for each column whether the rows {@code o} and {@code n} differ there. */
  String differences() {
    return "[" + each(all(), ", ", i -> differ(i, "o.c" + i, "n.c" + i)) + "]";
  }

  /** The indexes of the columns with these names; none if any is missing. */
  public List<Integer> named(List<String> names) {
    return shape.named(names).stream().map(columns::indexOf).toList();
  }

  /** A word, with as many underscores before it as it takes for no column to have that name. */
  String unusedName(String word) {
    return shape.child(Shape.TOP, word).isPresent() ? unusedName("_" + word) : word;
  }

  /** Gives each text the name of its column. */
  Map<String, @Nullable String> byName(List<Integer> indexes, List<@Nullable String> texts) {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    for (int i = 0; i < indexes.size(); i++) {
      values.put(column(indexes.get(i)).name(), texts.get(i));
    }
    return Collections.unmodifiableMap(values);
  }

  /**
   * The columns that a scratch table needs, to read some table's files as these cells.
   *
   * @param own that table's shape
   * @param ownIds its id for each of these columns. One that it never had reads as its default.
   */
  public List<Shape.Field> readAs(Shape own, IdMap ownIds) {
    IdMap ids =
        ownIds
            .or(IdMap.of(Shape.TOP, Shape.TOP))
            .filled(shape.highestColumnId() + 1, own.highestColumnId() + 1);
    Map<Long, Shape.Field> known =
        own.columns().stream().collect(toMap(Shape.Field::id, field -> field));
    List<Shape.Field> read = new ArrayList<>();
    for (int index : all()) {
      for (Shape.Field field : shape.tree(column(index))) {
        long id = ids.apply(field.id()).orElseThrow();
        String name = field.parent() == Shape.TOP ? "c" + index : field.name();
        read.add(
            known
                .getOrDefault(id, field)
                .at(id, ids.apply(field.parent()).orElseThrow(), read.size() + 1L)
                .with(name, field.type(), true));
      }
    }
    return read;
  }
}
