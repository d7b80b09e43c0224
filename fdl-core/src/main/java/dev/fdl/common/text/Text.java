package dev.fdl.common.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Collection;
import java.util.Locale;
import java.util.regex.Pattern;

/** Decodes stored text, and formats text for messages. */
public final class Text {
  /** A four-byte UTF-8 character misread as four Latin-1 letters, or as fewer at a cut end. */
  private static final Pattern FOUR_BYTES =
      Pattern.compile("[\\xf0-\\xf4]([\\x80-\\xbf]{3}|[\\x80-\\xbf]{1,2}$)");

  private Text() {}

  /** Mends a message from DuckDB's driver, which decodes only characters of up to three bytes. */
  public static String withEmoji(String message) {
    return FOUR_BYTES
        .matcher(message)
        .replaceAll(bytes -> new String(bytes.group().getBytes(ISO_8859_1), UTF_8));
  }

  /**
   * Decodes strict UTF-8, without its byte order mark if it has one.
   *
   * @param source the file's name, for the error
   */
  public static String utf8(byte[] bytes, String source) {
    try {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      return text.startsWith("\ufeff") ? text.substring(1) : text;
    } catch (CharacterCodingException e) {
      throw Malformed.file(source, "it is not valid UTF-8");
    }
  }

  /** Quotes input for a message, cut short if it is long. */
  public static String quote(String text) {
    return '"' + oneLine(cut(text, 140)) + '"';
  }

  /** Quotes a word for a POSIX shell, if it needs that. */
  public static String shellWord(String text) {
    return text.matches("[A-Za-z0-9_./:@%+=,-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }

  /** The first {@code most} code points, and three dots if there were more. */
  public static String cut(String text, int most) {
    return text.codePointCount(0, text.length()) <= most
        ? text
        : text.substring(0, text.offsetByCodePoints(0, most)) + "...";
  }

  /** The first and the last code points, {@code most} in all, with three dots for any between. */
  public static String cutMiddle(String text, int most) {
    return text.codePointCount(0, text.length()) <= most
        ? text
        : cut(text, most - most / 2)
            + text.substring(text.offsetByCodePoints(text.length(), -(most / 2)));
  }

  /** Escapes line breaks and tabs, so that the text cannot pose as another line of a message. */
  public static String oneLine(String text) {
    return text.replace("\n", "\\n").replace("\t", "\\t");
  }

  /** Gives {@code 1 file} or {@code 1,200 files}. */
  public static String count(long number, String noun) {
    return grouped(number) + " " + noun + (number == 1 ? "" : "s");
  }

  /** Gives {@code 512 bytes} or {@code 1.5 MB}, in powers of 1,000. */
  public static String size(long bytes) {
    if (bytes < 1000) {
      return count(bytes, "byte");
    }
    double amount = bytes / 1000.0;
    int unit = 0;
    for (; amount >= 999.95; unit++) {
      amount /= 1000;
    }
    return String.format(Locale.ROOT, "%.1f %cB", amount, "kMGTPE".charAt(unit));
  }

  public static String grouped(long number) {
    StringBuilder digits = new StringBuilder(Long.toString(number));
    for (int i = digits.length() - 3; i > (number < 0 ? 1 : 0); i -= 3) {
      digits.insert(i, ',');
    }
    return digits.toString();
  }

  /** The first few items, one to an indented line, and how many more there are. */
  public static String indentedList(Collection<?> items) {
    StringBuilder lines = new StringBuilder();
    items.stream()
        .limit(20)
        .forEach(item -> lines.append("\n  ").append(oneLine(String.valueOf(item))));
    if (items.size() > 20) {
      lines.append("\n  and ").append(grouped(items.size() - 20)).append(" more");
    }
    return lines.toString();
  }
}
