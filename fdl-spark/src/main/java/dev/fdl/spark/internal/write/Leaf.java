package dev.fdl.spark.internal.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.parquet.schema.LogicalTypeAnnotation.dateType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.decimalType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.intType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.jsonType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.stringType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.timestampType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.uuidType;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import dev.fdl.common.text.Text;
import dev.fdl.spark.internal.Buckets;
import dev.fdl.spark.internal.Kind;
import dev.fdl.spark.internal.LakeColumn;
import dev.fdl.spark.internal.QueryFailure;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.unsafe.types.UTF8String;

/** How the values of a column with no fields are stored in Parquet, as DuckDB stores them. */
final class Leaf {
  private enum Form {
    BOOLEAN,
    INT8,
    INT16,
    INT32,
    INT64,
    UINT8,
    UINT16,
    UINT32,
    UINT64,
    FLOAT32,
    FLOAT64,
    DECIMAL,
    DATE,
    TIMESTAMP,
    TIMESTAMP_US,
    TIMESTAMPTZ,
    TIMESTAMP_S,
    TIMESTAMP_MS,
    TIMESTAMP_NS,
    VARCHAR,
    JSON,
    UUID,
    BLOB
  }

  private static final JsonFactory JSON = new JsonFactory();
  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  private static final int WIDE_BYTES = 16;

  private final LakeColumn column;
  private final Form form;
  private final int precision;
  private final int scale;
  private final PrimitiveTypeName physical;
  private boolean hadNan;

  Leaf(LakeColumn column) {
    this.column = column;
    String name = column.type().name().replaceFirst("\\(.*", "");
    this.form =
        Stream.of(Form.values())
            .filter(known -> known.name().equalsIgnoreCase(name))
            .findFirst()
            .orElseThrow(
                () ->
                    new QueryFailure(
                        "Spark cannot write column %s, of type %s"
                            .formatted(Text.quote(column.path()), column.type().name()),
                        "Write this table with DuckDB, and commit."));
    this.precision = column.type().spark() instanceof DecimalType digits ? digits.precision() : 0;
    this.scale = column.type().spark() instanceof DecimalType digits ? digits.scale() : 0;
    this.physical =
        switch (form) {
          case BOOLEAN -> PrimitiveTypeName.BOOLEAN;
          case INT8, INT16, INT32, UINT8, UINT16, UINT32, DATE -> PrimitiveTypeName.INT32;
          case FLOAT32 -> PrimitiveTypeName.FLOAT;
          case FLOAT64 -> PrimitiveTypeName.DOUBLE;
          case DECIMAL ->
              precision <= 9
                  ? PrimitiveTypeName.INT32
                  : precision <= 18
                      ? PrimitiveTypeName.INT64
                      : PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
          case VARCHAR, JSON, BLOB -> PrimitiveTypeName.BINARY;
          case UUID -> PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
          default -> PrimitiveTypeName.INT64;
        };
  }

  LakeColumn column() {
    return column;
  }

  boolean hadNan() {
    return hadNan;
  }

  Type parquetType(Type.Repetition repetition, String name) {
    LogicalTypeAnnotation meaning =
        switch (form) {
          case BOOLEAN, FLOAT32, FLOAT64, BLOB -> null;
          case INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64 ->
              intType(Integer.parseInt(form.name().replaceAll("\\D", "")), !isUnsigned());
          case DECIMAL -> decimalType(scale, precision);
          case DATE -> dateType();
          case TIMESTAMP, TIMESTAMP_US, TIMESTAMP_S, TIMESTAMPTZ ->
              timestampType(form == Form.TIMESTAMPTZ, TimeUnit.MICROS);
          case TIMESTAMP_MS -> timestampType(false, TimeUnit.MILLIS);
          case TIMESTAMP_NS -> timestampType(false, TimeUnit.NANOS);
          case VARCHAR -> stringType();
          case JSON -> jsonType();
          case UUID -> uuidType();
        };
    return Types.primitive(physical, repetition)
        .length(physical == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY ? WIDE_BYTES : 0)
        .as(meaning)
        .id((int) column.id())
        .named(name);
  }

  private boolean isUnsigned() {
    return form == Form.UINT8 || form == Form.UINT16 || form == Form.UINT32 || form == Form.UINT64;
  }

  void write(RecordConsumer out, SpecializedGetters row, int at) {
    switch (physical) {
      case BOOLEAN -> out.addBoolean(row.getBoolean(at));
      case INT32 -> out.addInteger((int) number(row, at));
      case INT64 -> out.addLong(number(row, at));
      case FLOAT -> {
        hadNan |= Float.isNaN(row.getFloat(at));
        out.addFloat(row.getFloat(at));
      }
      case DOUBLE -> {
        hadNan |= Double.isNaN(row.getDouble(at));
        out.addDouble(row.getDouble(at));
      }
      default -> out.addBinary(bytes(row, at));
    }
  }

  /** The value as Parquet's statistics would hold it. Both zeros are one value. */
  Object stored(SpecializedGetters row, int at) {
    return switch (physical) {
      case BOOLEAN -> row.getBoolean(at);
      case INT32 -> (int) number(row, at);
      case INT64 -> number(row, at);
      case FLOAT -> row.getFloat(at) + 0f;
      case DOUBLE -> row.getDouble(at) + 0d;
      default -> bytes(row, at).copy();
    };
  }

  private long number(SpecializedGetters row, int at) {
    return switch (form) {
      case INT8 -> row.getByte(at);
      case INT16 -> row.getShort(at);
      case INT32, DATE -> row.getInt(at);
      case UINT8 -> unsigned(row.getShort(at), 8);
      case UINT16 -> unsigned(row.getInt(at), 16);
      case UINT32 -> unsigned(row.getLong(at), 32);
      case UINT64 -> {
        BigInteger value = row.getDecimal(at, precision, scale).toJavaBigInteger();
        require(value.signum() >= 0 && value.bitLength() <= 64, value);
        yield value.longValue();
      }
      case DECIMAL -> row.getDecimal(at, precision, scale).toUnscaledLong();
      case TIMESTAMP_S, TIMESTAMP_MS, TIMESTAMP_NS -> inOwnUnit(row.getLong(at));
      default -> row.getLong(at);
    };
  }

  private long unsigned(long value, int bits) {
    if (value >>> bits != 0) {
      throw misfit(value);
    }
    return value;
  }

  /** Nothing is rounded: a time that the column cannot hold exactly is refused. */
  private long inOwnUnit(long micros) {
    if (Math.abs(micros) == Long.MAX_VALUE) {
      return micros;
    }
    if (form == Form.TIMESTAMP_NS
        ? Math.abs(micros) > Long.MAX_VALUE / 1000
        : micros % (form == Form.TIMESTAMP_S ? 1_000_000 : 1000) != 0) {
      throw misfit(DuckText.of(Instant.EPOCH.plus(micros, ChronoUnit.MICROS)));
    }
    return form == Form.TIMESTAMP_NS
        ? micros * 1000
        : form == Form.TIMESTAMP_MS ? micros / 1000 : micros;
  }

  private Binary bytes(SpecializedGetters row, int at) {
    if (form == Form.BLOB) {
      return Binary.fromReusedByteArray(row.getBinary(at));
    }
    if (form == Form.DECIMAL) {
      BigInteger digits = row.getDecimal(at, precision, scale).toJavaBigDecimal().unscaledValue();
      return wide(digits.shiftRight(64).longValue(), digits.longValue());
    }
    UTF8String text = row.getUTF8String(at);
    // DuckDB could not read the file at all.
    require(text.isValid(), "bytes that are not UTF-8");
    if (form == Form.UUID) {
      require(UUID_TEXT.matcher(text.toString()).matches(), "a text that is no UUID");
      UUID id = UUID.fromString(text.toString());
      return wide(id.getMostSignificantBits(), id.getLeastSignificantBits());
    }
    require(form != Form.JSON || isJson(text.toString()), "a text that is not JSON");
    return Binary.fromReusedByteArray(text.getBytes());
  }

  private static Binary wide(long high, long low) {
    return Binary.fromConstantByteArray(
        ByteBuffer.allocate(WIDE_BYTES).putLong(high).putLong(low).array());
  }

  private static boolean isJson(String text) {
    try (JsonParser parser = JSON.createParser(text)) {
      return parser.nextToken() != null && parser.skipChildren().nextToken() == null;
    } catch (IOException malformed) {
      return false;
    }
  }

  private void require(boolean fits, Object value) {
    if (!fits) {
      throw misfit(value);
    }
  }

  private QueryFailure misfit(Object value) {
    return new QueryFailure(
        "Column %s (%s) cannot hold %s"
            .formatted(Text.quote(column.path()), column.type().name(), value),
        "Correct the rows, or give the column another type.");
  }

  /** A stored value as DuckDB prints it. */
  String text(Object stored) {
    return switch (form) {
      case UINT32 -> Integer.toUnsignedString((Integer) stored);
      case UINT64 -> Long.toUnsignedString((Long) stored);
      case DECIMAL ->
          new BigDecimal(
                  stored instanceof Binary wide
                      ? new BigInteger(wide.getBytes())
                      : BigInteger.valueOf(((Number) stored).longValue()),
                  scale)
              .toPlainString()
              .replaceFirst("^(-?)0\\.", scale == precision ? "$1." : "$0");
      case DATE, TIMESTAMP, TIMESTAMP_US, TIMESTAMPTZ, TIMESTAMP_S, TIMESTAMP_MS, TIMESTAMP_NS ->
          time(stored)
              .map(
                  time ->
                      form == Form.DATE
                          ? DuckText.ofDay(time)
                          : DuckText.of(time) + (form == Form.TIMESTAMPTZ ? "+00" : ""))
              .orElse(((Number) stored).longValue() < 0 ? "-infinity" : "infinity");
      case VARCHAR, JSON -> ((Binary) stored).toStringUsingUTF8();
      case BLOB -> DuckText.of(((Binary) stored).getBytes());
      case UUID -> {
        ByteBuffer bits = ((Binary) stored).toByteBuffer();
        yield new UUID(bits.getLong(), bits.getLong()).toString();
      }
      default -> stored.toString();
    };
  }

  /** A stored date or timestamp. Empty if it is infinite. */
  Optional<Instant> time(Object stored) {
    long count = ((Number) stored).longValue();
    ChronoUnit unit =
        switch (form) {
          case DATE -> ChronoUnit.DAYS;
          case TIMESTAMP_MS -> ChronoUnit.MILLIS;
          case TIMESTAMP_NS -> ChronoUnit.NANOS;
          default -> ChronoUnit.MICROS;
        };
    return Math.abs(count) == (form == Form.DATE ? Integer.MAX_VALUE : Long.MAX_VALUE)
        ? Optional.empty()
        : Optional.of(Instant.EPOCH.plus(count, unit));
  }

  /** The bytes that DuckLake hashes to find a stored value's bucket. */
  byte[] hashed(Object stored) {
    if (form == Form.BLOB || column.type().isVarchar()) {
      return ((Binary) stored).getBytes();
    }
    if (stored instanceof Binary || isUnsigned()) {
      return text(stored).getBytes(UTF_8);
    }
    long bits =
        stored instanceof Boolean flag
            ? (flag ? 1 : 0)
            : column.kind() == Kind.FLOATING
                ? Double.doubleToLongBits(((Number) stored).doubleValue())
                : ((Number) stored).longValue();
    return Buckets.bytesOf(
        form == Form.TIMESTAMP_S && time(stored).isPresent() ? bits / 1_000_000 : bits);
  }
}
