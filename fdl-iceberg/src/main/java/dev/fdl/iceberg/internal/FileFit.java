package dev.fdl.iceberg.internal;

import dev.fdl.lake.DataFile;
import dev.fdl.lake.DataFile.SourceName;
import dev.fdl.lake.Field;
import dev.fdl.lake.LakeType;
import dev.fdl.lake.LakeType.Scalar;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Decides whether a data file can be used as it is. It can if Iceberg's readers will find each
 * field in the same column as DuckLake does, and stored in a form that all of them read rightly.
 */
record FileFit(DataFile file, ParquetColumn root) {
  private static final Pattern DECIMAL = Pattern.compile("DECIMAL\\((\\d+),(\\d+)\\)");

  /** Spark fails on the unsigned ones, in a table that has a nested column. */
  private static final Set<String> INTS = Set.of("TINYINT", "SMALLINT", "INTEGER");

  boolean fits(List<Field> fields) {
    return fits(fields, root.children());
  }

  /** Those of a table's columns that are not just null in the file; all, if none is. */
  List<Field> columnsWithValues(List<Field> fields) {
    List<Field> some =
        fields.stream()
            .filter(
                field ->
                    field.initialDefault().isPresent()
                        || (file.names().isPresent()
                            ? file.names().get().containsKey(field.id())
                            : !root.hasIds() || byId(field, root.children()).isPresent()))
            .toList();
    return some.isEmpty() ? fields : some;
  }

  private boolean fits(List<Field> fields, List<ParquetColumn> columns) {
    int found = 0;
    for (Field field : fields) {
      Optional<ParquetColumn> column =
          root.hasIds() ? byId(field, columns) : byName(field.name(), columns);
      Optional<SourceName> source = file.names().map(names -> names.get(field.id()));
      Optional<ParquetColumn> inDuckLake =
          file.names().isEmpty()
              ? byId(field, columns)
              : source.flatMap(name -> byName(name.name(), columns));
      if (!column.equals(inDuckLake)
          || source.filter(name -> name.inPath() || column.isEmpty()).isPresent()
          || (column.isEmpty()
              ? field.initialDefault().isPresent()
              : !holds(field.type(), column.get()))) {
        return false;
      }
      found += column.isPresent() ? 1 : 0;
    }
    // Readers lose count of the rows if they read no column, and fail on one that has no id at all.
    return found > 0
        && (root.hasIds()
            ? columns.stream().allMatch(column -> column.id().isPresent())
            : found == columns.size());
  }

  private boolean holds(LakeType type, ParquetColumn column) {
    if (column.isRepeated()) {
      return false;
    } else if (type instanceof LakeType.Struct) {
      return column.stored().isEmpty() && fits(type.children(), column.children());
    } else if (type.children().isEmpty()) {
      return column.children().isEmpty() && holdsValues(type, column);
    }
    List<ParquetColumn> items =
        column.children().size() == 1 && column.children().get(0).isRepeated()
            ? column.children().get(0).children()
            : List.of();
    // A map's fields and a list's have the names that the specification gives, or else readers
    // disagree.
    return column.stored().startsWith(type instanceof LakeType.ListOf ? "LIST" : "MAP")
        && items.stream()
            .map(ParquetColumn::name)
            .toList()
            .equals(type.children().stream().map(Field::name).toList())
        && column
            .children()
            .get(0)
            .name()
            .equals(type instanceof LakeType.ListOf ? "list" : "key_value")
        && type.children().stream()
            .allMatch(field -> !root.hasIds() || byId(field, items).isPresent())
        && fits(type.children(), items);
  }

  private boolean holdsValues(LakeType type, ParquetColumn column) {
    LakeType shown = Types.shown(type);
    String stored = column.stored();
    if (shown instanceof LakeType.Decimal decimal) {
      Matcher digits = DECIMAL.matcher(column.type());
      return digits.matches()
          && Integer.parseInt(digits.group(1)) <= decimal.precision()
          && Integer.parseInt(digits.group(2)) == decimal.scale()
          && !stored.startsWith("BYTE_ARRAY");
    }
    return switch ((Scalar) shown) {
      case INT32 -> INTS.contains(column.type());
      case INT64 -> INTS.contains(column.type()) || column.type().equals("BIGINT");
      case FLOAT32 -> stored.equals("FLOAT");
      case FLOAT64 -> stored.equals("FLOAT") || stored.equals("DOUBLE");
      case BLOB -> stored.equals("BYTE_ARRAY");
      case VARCHAR ->
          stored.startsWith("BYTE_ARRAY UTF8") && (type == Scalar.VARCHAR || type == Scalar.JSON);
      // DuckLake rounds the values of an added file to the column's unit.
      case TIMESTAMP ->
          column.type().equals("TIMESTAMP")
              && stored.contains("MicroSeconds")
              && (file.names().isEmpty() || type.sql().equals("TIMESTAMP"));
      case TIMESTAMPTZ ->
          column.type().equals("TIMESTAMP WITH TIME ZONE") && stored.contains("MicroSeconds");
      default -> column.type().equals(shown.sql());
    };
  }

  private static Optional<ParquetColumn> byId(Field field, List<ParquetColumn> columns) {
    return columns.stream()
        .filter(column -> column.id().equals(OptionalLong.of(field.id())))
        .findFirst();
  }

  private static Optional<ParquetColumn> byName(String name, List<ParquetColumn> columns) {
    return columns.stream().filter(column -> column.name().equals(name)).findFirst();
  }
}
