package dev.fdl.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.VersionId;
import dev.fdl.common.text.Malformed;
import dev.fdl.common.text.Text;
import dev.fdl.store.Key;
import java.text.Normalizer;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The versions that a sweep will expire and the files that it will delete. */
public record SweepList(Set<VersionId> versions, Set<Key> files) {
  public static final int MAX_BYTES = 1 << 30;
  private static final String VERSION = "version ";
  private static final String FILE = "file ";

  public static SweepList parse(byte[] bytes, String source) {
    if (bytes.length > MAX_BYTES) {
      throw Malformed.file(source, "it is larger than the limit of 1 GB");
    }
    SweepList list = new SweepList(new LinkedHashSet<>(), new LinkedHashSet<>());
    for (Iterator<String> lines = Text.utf8(bytes, source).lines().iterator(); lines.hasNext(); ) {
      String line = lines.next();
      String value = Lines.unescape(line.substring(line.indexOf(' ') + 1));
      if (line.startsWith(VERSION) && VersionId.isValid(value)) {
        list.versions.add(new VersionId(value));
      } else if (line.startsWith(FILE) && Key.isValid(value)) {
        list.files.add(new Key(value));
      } else if (!line.isEmpty()) {
        throw Malformed.file(source, Text.quote(line) + " names no version or file");
      }
    }
    return list;
  }

  /** Normalizes case and accents, since macOS and Windows treat such spellings as one file. */
  public static String fold(String path) {
    return Normalizer.normalize(path, Normalizer.Form.NFC).toLowerCase(Locale.ROOT);
  }

  /** Those of these files that are listed, in any spelling. */
  public List<Key> among(Set<Key> keys) {
    Set<String> listed = new HashSet<>();
    files.forEach(key -> listed.add(fold(key.path())));
    return keys.stream().filter(key -> listed.contains(fold(key.path()))).toList();
  }

  public boolean isEmpty() {
    return versions.isEmpty() && files.isEmpty();
  }

  public byte[] toBytes() {
    StringBuilder text = new StringBuilder();
    versions.forEach(id -> text.append(VERSION).append(id).append('\n'));
    files.forEach(key -> text.append(FILE).append(Lines.escape(key.path())).append('\n'));
    return text.toString().getBytes(UTF_8);
  }
}
