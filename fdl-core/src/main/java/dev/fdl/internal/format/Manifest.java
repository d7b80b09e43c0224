package dev.fdl.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.internal.io.Digest;
import dev.fdl.internal.io.Text;
import dev.fdl.store.Key;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The hash of a version's catalog and of each file it names, as {@code sha256sum} writes them. */
public final class Manifest {
  public static final int MAX_BYTES = 1 << 30;

  private final Map<Key, String> hashes;

  /** Takes over the map. */
  public Manifest(Map<Key, String> hashes) {
    this.hashes = hashes;
  }

  public static Manifest parse(byte[] bytes, String source) {
    Map<Key, String> hashes = new LinkedHashMap<>();
    int number = 0;
    for (Iterator<String> lines = Text.decode(bytes).lines().iterator(); lines.hasNext(); ) {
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
      String path = start == 0 ? line.substring(66) : Lines.unescape(line.substring(67));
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
    return new Manifest(hashes);
  }

  public Set<Key> keys() {
    return Collections.unmodifiableSet(hashes.keySet());
  }

  public @Nullable String hashOf(Key key) {
    return hashes.get(key);
  }

  public byte[] toBytes() {
    List<Map.Entry<Key, String>> entries = new ArrayList<>(hashes.entrySet());
    entries.sort(Map.Entry.comparingByKey());
    StringBuilder text = new StringBuilder(entries.size() * 150);
    for (Map.Entry<Key, String> entry : entries) {
      String path = Lines.escape(entry.getKey().path());
      if (path.indexOf('\\') >= 0) {
        text.append('\\');
      }
      text.append(entry.getValue()).append("  ").append(path).append('\n');
    }
    return text.toString().getBytes(UTF_8);
  }
}
