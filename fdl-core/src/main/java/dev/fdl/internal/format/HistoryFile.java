package dev.fdl.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.VersionId;
import dev.fdl.common.text.Malformed;
import dev.fdl.common.text.Text;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * One file of the history index. Its gzip checksum shows damage.
 *
 * @param records each as JSON on one line
 * @param sweep the id that {@code sweep.json} had when {@code expired} was listed; empty if there
 *     was no such file
 */
public record HistoryFile(
    NavigableMap<VersionId, String> records, Set<VersionId> expired, String sweep) {
  public static final int MAX_BYTES = 16 << 20;
  private static final int MAX_TEXT = 48 << 20;
  private static final int MAX_RECORD = 64 << 10;

  public static HistoryFile empty() {
    return new HistoryFile(new TreeMap<>(), Set.of(), "");
  }

  /** A damaged file reads as an empty one. */
  public static HistoryFile parse(byte[] bytes) {
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
      byte[] text = in.readNBytes(MAX_TEXT + 1);
      return text.length > MAX_TEXT ? empty() : parse(Text.utf8(text, Layout.HISTORY.path()));
    } catch (IOException | Malformed damaged) {
      return empty();
    }
  }

  private static HistoryFile parse(String text) {
    NavigableMap<VersionId, String> records = new TreeMap<>();
    Set<VersionId> expired = new TreeSet<>();
    String sweep = "";
    for (String line : (Iterable<String>) text.lines()::iterator) {
      String[] words = line.split(" ", 3);
      if (words.length == 2 && words[0].equals("sweep")) {
        sweep = words[1];
      } else if (words.length == 3
          && (words[0].equals("live") || words[0].equals("expired"))
          && VersionId.isValid(words[1])) {
        VersionId id = new VersionId(words[1]);
        records.put(id, words[2]);
        if (words[0].equals("expired")) {
          expired.add(id);
        }
      }
    }
    return new HistoryFile(records, expired, sweep);
  }

  /** A record on one line. Empty if it is too long for the index. */
  public static Optional<String> lineOf(VersionRecord record) {
    return Optional.of(record.toJson().replaceAll("\n *", ""))
        .filter(line -> line.length() <= MAX_RECORD);
  }

  /** The file's content. If the records exceed the size limit, the oldest are left out. */
  public byte[] toBytes() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write((sweep.isEmpty() ? "" : "sweep " + sweep + "\n").getBytes(UTF_8));
      long size = 0;
      for (Map.Entry<VersionId, String> record : records.descendingMap().entrySet()) {
        String state = expired.contains(record.getKey()) ? "expired " : "live ";
        byte[] line = (state + record.getKey() + " " + record.getValue() + "\n").getBytes(UTF_8);
        size += line.length;
        if (size > MAX_TEXT - 1024 || bytes.size() > MAX_BYTES - (1 << 20)) {
          break;
        }
        out.write(line);
      }
    }
    return bytes.toByteArray();
  }
}
