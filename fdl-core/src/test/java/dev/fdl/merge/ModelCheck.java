package dev.fdl.merge;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.merge.Model.Field;
import dev.fdl.testing.Duck;
import java.util.*;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Compares what DuckDB reads from the lake in use with a model. */
final class ModelCheck {
  private ModelCheck() {}

  /** Columns and rows, and the reads that DuckDB shortens by statistics. */
  static void current(Duck duck, Model table, Random random) {
    rows(duck, table, "");
    List<Field> fields =
        table.fields().values().stream()
            .filter(field -> field.type().matches("INTEGER|BIGINT|VARCHAR"))
            .toList();
    Field field = fields.get(random.nextInt(fields.size()));
    Comparator<String> order =
        field.type().equals("VARCHAR")
            ? Comparator.naturalOrder()
            : Comparator.comparing(Long::valueOf);
    List<String> values =
        table.rows().values().stream()
            .map(field::of)
            .filter(Objects::nonNull)
            .sorted(order)
            .toList();
    Map<String, String> expected = new LinkedHashMap<>();
    table.fields().values().stream()
        .filter(odd -> odd.type().equals("DOUBLE"))
        .forEach(odd -> addFiltered(expected, table, odd, "<> 0", "nan"::equals));
    expected.put("SELECT count(*) FROM " + table.name(), String.valueOf(table.rows().size()));
    addFiltered(expected, table, field, "IS NULL", Objects::isNull);
    if (!values.isEmpty()) {
      List<String> bounds = List.of(values.get(0), values.get(values.size() - 1));
      String value =
          random.nextInt(3) == 0
              ? values.get(random.nextInt(values.size()))
              : bounds.get(random.nextInt(2));
      // DuckLake cannot parse a filter with NUL in it, so such a text is found by its start.
      String start = value.split("\0", -1)[0];
      if (start.equals(value)) {
        addFiltered(expected, table, field, "= " + field.literal(value), value::equals);
      } else {
        addFiltered(
            expected,
            table,
            field,
            "> " + field.literal(start),
            other -> other != null && other.compareTo(start) > 0);
      }
      expected.put(
          "SELECT min(%s) || ' ' || max(%1$s) FROM %s".formatted(field.quoted(), table.name()),
          String.join(" ", bounds));
    }
    String query =
        expected.keySet().stream()
            .map(part -> "(" + part + ")::VARCHAR")
            .collect(joining(", ", "SELECT ", ""));
    assertThat(duck.rows(query).get(0)).as(query).containsExactlyElementsOf(expected.values());
  }

  /** {@code at} may name a snapshot. */
  static void rows(Duck duck, Model table, String at) {
    assertThat(read(duck, table.name() + at))
        .as(table.name() + at)
        .containsExactlyInAnyOrderElementsOf(
            table.rows().values().stream().map(table::shown).toList());
  }

  /** Each row's values as text, by the names of their columns. */
  static List<Map<String, String>> read(Duck duck, String table) {
    List<Map<String, String>> rows = new ArrayList<>();
    for (List<String> cells :
        duck.rows(
            "SELECT alias(COLUMNS(*)) || '=' || coalesce(COLUMNS(*)::VARCHAR, 'null') FROM "
                + table)) {
      Map<String, String> row = new TreeMap<>();
      cells.stream().map(cell -> cell.split("=", 2)).forEach(cell -> row.put(cell[0], cell[1]));
      rows.add(row);
    }
    return rows;
  }

  private static void addFiltered(
      Map<String, String> expected,
      Model table,
      Field field,
      String condition,
      Predicate<String> holds) {
    expected.put(
        "SELECT coalesce(list(u ORDER BY u), []) FROM %s WHERE %s %s"
            .formatted(table.name(), field.quoted(), condition),
        table.rows().values().stream()
            .filter(row -> holds.test(field.of(row)))
            .map(row -> Long.valueOf(row.get("u")))
            .sorted()
            .toList()
            .toString());
  }
}
