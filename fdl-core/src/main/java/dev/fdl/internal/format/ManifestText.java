package dev.fdl.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.common.text.Malformed;
import dev.fdl.common.text.Text;
import dev.fdl.store.Key;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Reads and writes the lines of {@code sha256sum}. */
final class ManifestText {
  /** Where a line's key starts: after the hash and two spaces. */
  static final int KEY_OFFSET = 66;

  private static final boolean[] HEX = bytesIn("0123456789abcdef");
  private static final boolean[] ENDS_A_NAME = bytesIn("/\n\r\\\0");

  private ManifestText() {}

  private static boolean[] bytesIn(String members) {
    boolean[] set = new boolean[256];
    members.chars().forEach(member -> set[member] = true);
    return set;
  }

  static byte[] line(Key key, String hash) {
    String path = Lines.escape(key.path());
    return ((path.indexOf('\\') >= 0 ? "\\" : "") + hash + "  " + path + "\n").getBytes(UTF_8);
  }

  static byte[] write(Map<Key, String> hashes) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    new TreeMap<>(hashes).forEach((key, hash) -> out.writeBytes(line(key, hash)));
    return out.toByteArray();
  }

  static int[] lineStarts(byte[] text) {
    return IntStream.rangeClosed(0, text.length)
        .filter(i -> i == 0 || text[i - 1] == '\n')
        .toArray();
  }

  /**
   * The fast path: the starts of the lines, if each is exactly as {@link #line} writes it and needs
   * no escape. Otherwise empty.
   */
  static Optional<int[]> plainLineStarts(byte[] text, String source) {
    IntStream.Builder starts = IntStream.builder().add(0);
    for (int start = 0; start < text.length; ) {
      start = endOfPlainLine(text, start, source);
      if (start < 0) {
        return Optional.empty();
      }
      starts.add(start);
    }
    return Optional.of(starts.build().toArray());
  }

  private static int endOfPlainLine(byte[] text, int start, String source) {
    int key = start + KEY_OFFSET;
    if (key >= text.length || text[key - 2] != ' ' || text[key - 1] != ' ') {
      return -1;
    }
    for (int i = start; i < key - 2; i++) {
      if (!HEX[text[i] & 0xFF]) {
        return -1;
      }
    }
    int highBits = 0;
    int part = key;
    for (int i = key; i < text.length; i++) {
      highBits |= text[i];
      if (ENDS_A_NAME[text[i] & 0xFF]) {
        // Leave to read() a part that is empty, starts with a dot or has an odd character. It may
        // lead outside the repository.

        if (i == part || text[part] == '.' || (text[i] != '/' && text[i] != '\n')) {
          return -1;
        }
        if (text[i] == '\n') {
          if (highBits < 0) {
            // Decoding refuses a bad byte. ASCII lines, the usual case, need no check.
            Text.utf8(Arrays.copyOfRange(text, key, i), source);
          }
          return i + 1;
        }
        part = i + 1;
      }
    }
    return -1;
  }

  /** The slow path: it accepts any order, CRLF, blank lines and escapes. */
  static Map<Key, String> read(byte[] bytes, String source) {
    Map<Key, String> hashes = new HashMap<>();
    int number = 0;
    for (Iterator<String> lines = Text.utf8(bytes, source).lines().iterator(); lines.hasNext(); ) {
      String line = lines.next();
      number++;
      if (line.isEmpty()) {
        continue;
      }
      int start = line.charAt(0) == '\\' ? 1 : 0;
      if (!line.startsWith("  ", start + 64) && !line.startsWith(" *", start + 64)) {
        throw Malformed.file(source, "line " + number + " is not a hash and a path");
      }
      String hash = line.substring(start, start + 64);
      String written = line.substring(start + KEY_OFFSET);
      String path = start == 0 ? written : Lines.unescape(written);
      if (!Digest.isSha256(hash)) {
        throw Malformed.file(source, "line " + number + " does not start with a sha256");
      }
      if (!Key.isValid(path)) {
        throw Malformed.file(source, "the path on line " + number + " leaves the repository");
      }
      String earlier = hashes.put(new Key(path), hash);
      if (earlier != null && !earlier.equals(hash)) {
        throw Malformed.file(source, "line " + number + " gives a file a second hash");
      }
    }
    return hashes;
  }
}
