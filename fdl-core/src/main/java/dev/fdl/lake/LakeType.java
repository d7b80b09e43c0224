package dev.fdl.lake;

import static dev.fdl.common.sql.Sql.identifier;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One of DuckLake's types. */
public sealed interface LakeType {
  /** In DuckLake's words, such as {@code int8} or {@code struct<a: int32, b: list<varchar>>}. */
  String duckLake();

  /** In DuckDB's SQL, such as {@code TINYINT}. Field names are quoted, so it is safe to run. */
  String sql();

  /** The fields of a struct, the element of a list, or the key and the value of a map. */
  default List<Field> children() {
    return List.of();
  }

  /**
   * Reads a type as a catalog stores it.
   *
   * @param children the fields directly inside it
   */
  static LakeType of(String stored, List<Field> children) {
    String name = stored.toLowerCase(Locale.ROOT);
    for (Scalar scalar : Scalar.values()) {
      if (scalar.duckLake().equals(name)) {
        return scalar;
      }
    }
    Matcher digits = Decimal.NAME.matcher(name);
    if (digits.matches()) {
      return new Decimal(Integer.parseInt(digits.group(1)), Integer.parseInt(digits.group(2)));
    } else if (name.equals("struct") && !children.isEmpty()) {
      return new Struct(List.copyOf(children));
    } else if (name.equals("list") && children.size() == 1) {
      return new ListOf(children.get(0));
    } else if (name.equals("map") && children.size() == 2) {
      return new MapOf(children.get(0), children.get(1));
    }
    return new Unknown(stored);
  }

  /** A type with no parameters. Later releases may add more. */
  enum Scalar implements LakeType {
    BOOLEAN("BOOLEAN"),
    INT8("TINYINT"),
    INT16("SMALLINT"),
    INT32("INTEGER"),
    INT64("BIGINT"),
    INT128("HUGEINT"),
    UINT8("UTINYINT"),
    UINT16("USMALLINT"),
    UINT32("UINTEGER"),
    UINT64("UBIGINT"),
    UINT128("UHUGEINT"),
    FLOAT32("FLOAT"),
    FLOAT64("DOUBLE"),
    DATE("DATE"),
    TIME("TIME"),
    TIME_NS("TIME_NS"),
    TIMETZ("TIMETZ"),
    TIMESTAMP("TIMESTAMP"),
    TIMESTAMP_S("TIMESTAMP_S"),
    TIMESTAMP_MS("TIMESTAMP_MS"),
    TIMESTAMP_US("TIMESTAMP"),
    TIMESTAMP_NS("TIMESTAMP_NS"),
    TIMESTAMPTZ("TIMESTAMPTZ"),
    INTERVAL("INTERVAL"),
    VARCHAR("VARCHAR"),
    JSON("JSON"),
    BLOB("BLOB"),
    UUID("UUID"),
    GEOMETRY("GEOMETRY"),
    VARIANT("VARIANT");

    private final String sql;

    Scalar(String sql) {
      this.sql = sql;
    }

    @Override
    public String duckLake() {
      return name().toLowerCase(Locale.ROOT);
    }

    @Override
    public String sql() {
      return sql;
    }
  }

  /** A number with {@code precision} digits, of which {@code scale} follow the point. */
  record Decimal(int precision, int scale) implements LakeType {
    private static final Pattern NAME = Pattern.compile("decimal\\((\\d\\d?), ?(\\d\\d?)\\)");

    @Override
    public String duckLake() {
      return "decimal(" + precision + "," + scale + ")";
    }

    @Override
    public String sql() {
      return duckLake().toUpperCase(Locale.ROOT);
    }
  }

  /** Named fields. */
  record Struct(List<Field> children) implements LakeType {
    @Override
    public String duckLake() {
      return children.stream()
          .map(field -> field.name() + ": " + field.type().duckLake())
          .collect(joining(", ", "struct<", ">"));
    }

    @Override
    public String sql() {
      return children.stream()
          .map(field -> identifier(field.name()) + " " + field.type().sql())
          .collect(joining(", ", "STRUCT(", ")"));
    }
  }

  /** Any number of elements. */
  record ListOf(Field element) implements LakeType {
    @Override
    public String duckLake() {
      return "list<" + element.type().duckLake() + ">";
    }

    @Override
    public String sql() {
      return element.type().sql() + "[]";
    }

    @Override
    public List<Field> children() {
      return List.of(element);
    }
  }

  /** Values by key. */
  record MapOf(Field key, Field value) implements LakeType {
    @Override
    public String duckLake() {
      return "map<" + key.type().duckLake() + ", " + value.type().duckLake() + ">";
    }

    @Override
    public String sql() {
      return "MAP(" + key.type().sql() + ", " + value.type().sql() + ")";
    }

    @Override
    public List<Field> children() {
      return List.of(key, value);
    }
  }

  /** A type that DuckLake 1.0 lacks, which another tool wrote. In SQL it stands as text. */
  record Unknown(String duckLake) implements LakeType {
    @Override
    public String sql() {
      return "VARCHAR";
    }
  }
}
