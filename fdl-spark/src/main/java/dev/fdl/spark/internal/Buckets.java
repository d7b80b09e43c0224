package dev.fdl.spark.internal;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.MurmurHash3;

/** DuckLake's partition transform {@code bucket(N)}. */
public final class Buckets {
  private static final Pattern TRANSFORM = Pattern.compile("bucket\\(([1-9]\\d{0,8})\\)");

  private Buckets() {}

  /** How many buckets a transform has; zero if it is another. */
  public static int countOf(String transform) {
    Matcher count = TRANSFORM.matcher(transform);
    return count.matches() ? Integer.parseInt(count.group(1)) : 0;
  }

  public static int of(byte[] value, int count) {
    return (MurmurHash3.hash32x86(value) & Integer.MAX_VALUE) % count;
  }

  public static byte[] bytesOf(long value) {
    return ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putLong(value).array();
  }
}
