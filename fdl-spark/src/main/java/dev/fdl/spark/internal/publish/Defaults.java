package dev.fdl.spark.internal.publish;

import dev.fdl.lake.Field;
import dev.fdl.spark.internal.ColumnType;
import dev.fdl.spark.internal.LakeColumn;
import dev.fdl.spark.internal.OutOfRange;
import dev.fdl.spark.internal.lake.Literals;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.ColumnDefaultValue;
import org.apache.spark.sql.connector.expressions.LiteralValue;
import org.apache.spark.unsafe.types.UTF8String;

/** Gives Spark the columns' defaults, since it fills in for those that an INSERT leaves out. */
final class Defaults {
  /** Spark fails on this name, and shows it, only if it needs the default. */
  private static final String REFUSAL =
      "`Only DuckDB can compute this default, so give the column a value`";

  /** How DuckLake stores a constant such as {@code true} or {@code DATE '2026-01-01'}. */
  private static final Pattern TYPED = Pattern.compile("CAST\\('([^']*)' AS \"?(\\w+)\"?\\)");

  private Defaults() {}

  static Column describe(LakeColumn column, Optional<Field.Default> given) {
    return given.isEmpty()
        ? Column.create(column.name(), column.sparkType())
        : Column.create(
            column.name(),
            column.sparkType(),
            true,
            null,
            new ColumnDefaultValue(
                sql(column.type(), given.get()), new LiteralValue<>(null, column.sparkType())),
            null);
  }

  private static String sql(ColumnType type, Field.Default given) {
    Matcher typed = TYPED.matcher(given.text());
    String text =
        given.isConstant()
            ? given.text()
            : typed.matches() && typed.group(2).equals(type.duckDb()) ? typed.group(1) : null;
    Object value = text == null ? null : Literals.parse(type, Set.of(text)).get(text);
    if (value == null || value instanceof OutOfRange) {
      return REFUSAL;
    }
    String exact =
        switch (type.kind()) {
          case TEXT -> "X'" + HexFormat.of().formatHex(((UTF8String) value).getBytes()) + "'";
          case BLOB -> "X'" + HexFormat.of().formatHex((byte[]) value) + "'";
          case DATE -> "date_from_unix_date(" + value + ")";
          case TIMESTAMP -> "'" + Instant.EPOCH.plus((Long) value, ChronoUnit.MICROS) + "'";
          default -> "'" + value + "'";
        };
    return "CAST(%s AS %s)".formatted(exact, type.spark().sql());
  }
}
