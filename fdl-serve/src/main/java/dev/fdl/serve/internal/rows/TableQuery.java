package dev.fdl.serve.internal.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.Text;
import dev.fdl.lake.Field;
import dev.fdl.lake.Table;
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
public record TableQuery(List<Filter> filters, Optional<Field> sort, boolean descending, int page) {
  public static final int PAGE_ROWS = 100;
  public static final TableQuery FIRST_ROWS = new TableQuery(List.of(), Optional.empty(), false, 1);

  private static final int MAX_FILTERS = 20;

  /** A way to compare. Its name in an address is in lower case. */
  public enum Operator {
    EQ("=", "="),
    NE("≠", "IS DISTINCT FROM"),
    CONTAINS("contains", ""),
    LT("<", "<"),
    LE("≤", "<="),
    GT(">", ">"),
    GE("≥", ">="),
    NULL("is null", "IS NULL"),
    NOTNULL("is not null", "IS NOT NULL");

    private final String label;
    private final String sql;

    Operator(String label, String sql) {
      this.label = label;
      this.sql = sql;
    }

    String label() {
      return label;
    }

    String word() {
      return name().toLowerCase(Locale.ROOT);
    }

    boolean takesValue() {
      return this != NULL && this != NOTNULL;
    }
  }

  /** One condition. A row must meet them all. */
  public record Filter(Field column, Operator operator, String value) {
    String sql(Db db) throws SQLException {
      String cell = TableQuery.cell(column);
      if (!operator.takesValue()) {
        return cell + " " + operator.sql;
      }
      if (operator == Operator.CONTAINS) {
        return "contains(lower(%s::VARCHAR), lower(%s))".formatted(cell, Sql.literal(value));
      }
      return ColumnKind.of(column) == ColumnKind.OTHER
          ? cell + "::VARCHAR " + operator.sql + " " + Sql.literal(value)
          : cell + " " + operator.sql + " " + typedValue(db);
    }

    private String typedValue(Db db) throws SQLException {
      String typed = "TRY_CAST(%s AS %s)".formatted(Sql.literal(value), column.type().sql());
      String number = "TRY_CAST(%s AS DOUBLE)".formatted(Sql.literal(value));
      // A cast to the column's type would round 1.5 to 2, and fail for a number past its range.
      boolean inexact =
          ColumnKind.of(column) == ColumnKind.NUMBER
              && !ColumnKind.isFloat(column)
              && db.exists(
                  "SELECT 1 WHERE %s::DOUBLE IS DISTINCT FROM %s".formatted(typed, number));
      String sql = inexact ? number : typed;
      if (db.exists("SELECT 1 WHERE " + sql + " IS NULL")) {
        throw bad(
            "%s is not a value of %s, whose type is %s. Change the filter, or use “contains”."
                .formatted(Text.quote(value), Text.quote(column.name()), column.type().sql()));
      }
      return sql;
    }
  }

  /**
   * Reads what follows the {@code ?} of an address, and passes over the words that it does not
   * know.
   */
  public static TableQuery parse(String query, Table table) {
    Fields words = decode(query);
    List<String> columns = words.getValuesOrEmpty("column");
    List<String> operators = words.getValuesOrEmpty("is");
    List<String> values = words.getValuesOrEmpty("value");
    if (columns.size() != operators.size()
        || columns.size() != values.size()
        || columns.size() > MAX_FILTERS) {
      throw bad(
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
      throw bad("Pages are numbered from 1, and " + Text.quote(page) + " is not one.");
    }
    return new TableQuery(
        filters,
        words.getValuesOrEmpty("sort").stream().findFirst().map(name -> column(table, name)),
        words.getValuesOrEmpty("order").contains("desc"),
        Integer.parseInt(page));
  }

  private static Fields decode(String query) {
    Fields words = new Fields(true);
    try {
      UrlEncoded.decodeTo(query, words::add, UTF_8);
    } catch (IllegalArgumentException e) {
      throw new Refusal(HttpStatus.BAD_REQUEST_400, "The address is not escaped as UTF-8.", e);
    }
    if (query.contains("%00")) {
      throw bad("A filter cannot hold the character NUL.");
    }
    return words;
  }

  private static Field column(Table table, String name) {
    return table.fields().stream()
        .filter(field -> field.name().equals(name))
        .findFirst()
        .orElseThrow(
            () -> bad("The table has no column " + Text.quote(name) + " in this version."));
  }

  private static Operator operator(String word) {
    List<String> known = Stream.of(Operator.values()).map(Operator::word).toList();
    if (!known.contains(word)) {
      throw bad(Text.quote(word) + " is not one of " + String.join(", ", known) + ".");
    }
    return Operator.valueOf(word.toUpperCase(Locale.ROOT));
  }

  private static Refusal bad(String message) {
    return new Refusal(HttpStatus.BAD_REQUEST_400, message);
  }

  public TableQuery onPage(int number) {
    return new TableQuery(filters, sort, descending, number);
  }

  /** Sorts by a column: descending if it is ascending now, and otherwise ascending. */
  public TableQuery sortedBy(Field column) {
    return new TableQuery(
        filters, Optional.of(column), sort.equals(Optional.of(column)) && !descending, 1);
  }

  public TableQuery without(Filter filter) {
    return new TableQuery(
        filters.stream().filter(other -> !other.equals(filter)).toList(), sort, descending, 1);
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
  String from(Db db, Table table) throws SQLException {
    StringJoiner where = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
    for (Filter filter : filters) {
      where.add(filter.sql(db));
    }
    String name = Sql.identifier(table.schema()) + "." + Sql.identifier(table.name());
    return " FROM lake." + name + " AS t" + where;
  }

  /** The ORDER BY clause. Equal values keep one order, so that no row is on two pages. */
  String orderBy() {
    String rest = (descending ? " DESC" : "") + " NULLS LAST, t.rowid, t.file_row_number";
    return sort.map(column -> " ORDER BY " + cell(column) + rest).orElse("");
  }
}
