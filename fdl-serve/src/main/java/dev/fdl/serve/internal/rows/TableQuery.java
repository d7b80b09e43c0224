package dev.fdl.serve.internal.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.Text;
import dev.fdl.lake.Field;
import java.net.URLEncoder;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.util.Fields;
import org.eclipse.jetty.util.UrlEncoded;

/**
 * The rows that a visitor asks for. Their words reach SQL only as literals; columns and operators
 * are looked up.
 *
 * @param page from 1
 */
public record TableQuery(
    List<Filter> filters,
    Optional<Field> sort,
    boolean descending,
    int page,
    ColumnChoice columns) {
  public static final int PAGE_ROWS = 100;
  public static final TableQuery FIRST_ROWS =
      new TableQuery(List.of(), Optional.empty(), false, 1, ColumnChoice.FIRST);

  private static final int MAX_FILTERS = 20;

  /**
   * Reads what follows the {@code ?} of an address, and passes over the words that it does not
   * know.
   */
  public static TableQuery parse(String query, Relation table) {
    Fields words = decode(query);
    List<String> columns = words.getValuesOrEmpty("column");
    List<String> operators = words.getValuesOrEmpty("is");
    List<String> values = words.getValuesOrEmpty("value");
    if (columns.size() != operators.size()
        || columns.size() != values.size()
        || columns.size() > MAX_FILTERS) {
      throw Refusal.bad(
          "Each filter needs column=, is= and value=, and there can be %d filters."
              .formatted(MAX_FILTERS));
    }
    List<Filter> filters = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      Field column = column(table, columns.get(i));
      filters.add(new Filter(column, operator(operators.get(i)), values.get(i)));
    }
    String page = requireNonNullElse(words.getValue("page"), "1");
    if (!page.matches("[1-9]\\d{0,8}")) {
      throw Refusal.bad("Pages are numbered from 1, and " + Text.quote(page) + " is not one.");
    }
    return new TableQuery(
        filters,
        words.getValuesOrEmpty("sort").stream().findFirst().map(name -> column(table, name)),
        words.getValuesOrEmpty("order").contains("desc"),
        Integer.parseInt(page),
        ColumnChoice.parse(words.getValuesOrEmpty("show"), table.fields().size()));
  }

  private static Fields decode(String query) {
    Fields words = new Fields(true);
    try {
      UrlEncoded.decodeTo(query, words::add, UTF_8);
    } catch (IllegalArgumentException e) {
      throw new Refusal(HttpStatus.BAD_REQUEST_400, "The address is not escaped as UTF-8.", e);
    }
    if (query.contains("%00")) {
      throw Refusal.bad("A filter cannot hold the character NUL.");
    }
    return words;
  }

  private static Field column(Relation table, String name) {
    return table.fields().stream()
        .filter(field -> field.name().equals(name))
        .findFirst()
        .orElseThrow(
            () -> Refusal.bad("The table has no column " + Text.quote(name) + " in this version."));
  }

  private static Filter.Operator operator(String word) {
    List<String> known = Stream.of(Filter.Operator.values()).map(Filter.Operator::word).toList();
    if (!known.contains(word)) {
      throw Refusal.bad(Text.quote(word) + " is not one of " + String.join(", ", known) + ".");
    }
    return Filter.Operator.valueOf(word.toUpperCase(Locale.ROOT));
  }

  public TableQuery onPage(int number) {
    return new TableQuery(filters, sort, descending, number, columns);
  }

  public TableQuery showing(ColumnChoice choice) {
    return new TableQuery(filters, sort, descending, page, choice);
  }

  /** The same rows from the first one on, with no choice of columns. */
  public TableQuery whole() {
    return onPage(1).showing(ColumnChoice.FIRST);
  }

  /** Sorts by a column: descending if it is ascending now, and otherwise ascending. */
  public TableQuery sortedBy(Field column) {
    return new TableQuery(
        filters, Optional.of(column), sort.equals(Optional.of(column)) && !descending, 1, columns);
  }

  public TableQuery without(Filter filter) {
    return new TableQuery(
        filters.stream().filter(other -> !other.equals(filter)).toList(),
        sort,
        descending,
        1,
        columns);
  }

  /** The names and values that {@link #parse} reads back. */
  public List<Map.Entry<String, String>> words() {
    List<Map.Entry<String, String>> words = new ArrayList<>();
    for (Filter filter : filters) {
      words.add(Map.entry("column", filter.column().name()));
      words.add(Map.entry("is", filter.operator().word()));
      words.add(Map.entry("value", filter.value()));
    }
    sort.ifPresent(column -> words.add(Map.entry("sort", column.name())));
    if (descending) {
      words.add(Map.entry("order", "desc"));
    }
    if (!columns.chosen().isEmpty()) {
      words.add(Map.entry("show", columns.word()));
    }
    if (page > 1) {
      words.add(Map.entry("page", String.valueOf(page)));
    }
    return words;
  }

  /**
   * The end of an address that asks for these rows. It starts with {@code ?}, unless it is empty.
   */
  public String address() {
    return words().isEmpty()
        ? ""
        : words().stream()
            .map(word -> word.getKey() + "=" + URLEncoder.encode(word.getValue(), UTF_8))
            .collect(joining("&", "?", ""));
  }

  public long offset() {
    return (page - 1L) * PAGE_ROWS;
  }

  static String cell(Field column) {
    return "t." + Sql.identifier(column.name());
  }

  /** The FROM and WHERE clauses. */
  String from(Db db, Relation table) throws SQLException {
    StringJoiner where = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
    for (Filter filter : filters) {
      where.add(filter.sql(db));
    }
    return " FROM " + Relation.sql(table) + " AS t" + where;
  }

  /** The ORDER BY clause, if any. Equal values keep one order, so that no row is on two pages. */
  String orderBy(Relation table) {
    String rest = (descending ? " DESC" : "") + " NULLS LAST, " + table.place();
    return sort.map(column -> " ORDER BY " + cell(column) + rest).orElse("");
  }
}
