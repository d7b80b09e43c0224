package dev.fdl.serve.internal.rows;

import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.Text;
import dev.fdl.lake.Field;
import dev.fdl.lake.LakeType;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;

/** One condition on a table's rows. The visitor's words reach SQL only as literals. */
public record Filter(Field column, Operator operator, String value) {
  /** A way to compare. Its name in an address is in lower case. */
  public enum Operator {
    EQ("=", "="),
    NE("≠", "<>"),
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

  String sql(Db db) throws SQLException {
    String cell = TableQuery.cell(column);
    LakeType type = column.type();
    if (!operator.takesValue()) {
      return cell + " " + operator.sql;
    }
    if (type instanceof LakeType.Unknown
        || type == LakeType.Scalar.VARIANT
        || type == LakeType.Scalar.GEOMETRY) {
      throw notOffered("“is null” or “is not null”");
    }
    if (operator != Operator.CONTAINS) {
      // As hex, since DuckDB can miss a BLOB that it looks up in a file's Bloom filter.
      return (type == LakeType.Scalar.BLOB ? "hex(%s) %s hex(%s)" : "%s %s %s")
          .formatted(cell, operator.sql, valueAs(db, type));
    }
    if (type instanceof LakeType.ListOf list) {
      return "list_contains(%s, %s)".formatted(cell, valueAs(db, list.element().type()));
    }
    if (!type.children().isEmpty()) {
      throw notOffered("“=” with a whole value, as the table shows it");
    }
    return "contains(lower(%s::VARCHAR), lower(%s))".formatted(cell, Sql.literal(value));
  }

  private String valueAs(Db db, LakeType type) throws SQLException {
    // TRY_CAST would put a null in the place of one bad element, and keep the rest.
    String typed = "TRY(%s::%s)".formatted(Sql.literal(value), type.sql());
    // A cast to the column's type would round 1.5 to 2, and fail for a number past its range.
    String wide = withDoubles(type);
    String unrounded = "TRY(%s::%s)".formatted(Sql.literal(value), wide);
    boolean inexact =
        db.exists("SELECT 1 WHERE %s::%s IS DISTINCT FROM %s".formatted(typed, wide, unrounded));
    String sql = inexact ? unrounded : typed;
    // Inside a list or a struct, DuckDB's filter would round it all the same.
    if ((inexact && !type.children().isEmpty())
        || db.exists("SELECT 1 WHERE " + sql + " IS NULL")) {
      throw Refusal.bad(
          "%s is not a value of %s, whose type is %s. Correct the filter."
              .formatted(Text.quote(value), Text.quote(column.name()), column.type().sql()));
    }
    return sql;
  }

  /** The type in SQL, with DOUBLE for each integer and decimal in it. */
  private static String withDoubles(LakeType type) {
    List<String> parts =
        type.children().stream()
            .map(
                field ->
                    (type instanceof LakeType.Struct ? Sql.identifier(field.name()) + " " : "")
                        + withDoubles(field.type()))
            .toList();
    if (parts.isEmpty()) {
      return ColumnKind.of(type) == ColumnKind.NUMBER && type != LakeType.Scalar.FLOAT32
          ? "DOUBLE"
          : type.sql();
    }
    String form =
        type instanceof LakeType.ListOf
            ? "%s[]"
            : type instanceof LakeType.Struct ? "STRUCT(%s)" : "MAP(%s)";
    return form.formatted(String.join(", ", parts));
  }

  private Refusal notOffered(String instead) {
    return Refusal.bad(
        "“%s” is not offered for %s, whose type is %s. Use %s."
            .formatted(
                operator.label, Text.quote(column.name()), Relation.typeOf(column), instead));
  }
}
