package dev.fdl.internal.format;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.store.Key;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The hash of a version's catalog and of each file it names, as {@code sha256sum} writes them. It
 * stays as its sorted text, so that a small change to a long manifest makes no object for each
 * line.
 */
public final class Manifest {
  public static final int MAX_BYTES = 1 << 30;

  private final byte[] text;

  /** Where each line starts, and where the last one ends. */
  private final int[] starts;

  /** A key's UTF-8 bytes, in place unless the line escapes them. */
  @SuppressWarnings("ArrayRecordComponent") // Compared by compareTo alone.
  private record Name(byte[] bytes, int from, int to) implements Comparable<Name> {
    static Name of(String path) {
      byte[] bytes = path.getBytes(UTF_8);
      return new Name(bytes, 0, bytes.length);
    }

    Key toKey() {
      return new Key(new String(bytes, from, to - from, UTF_8));
    }

    @Override
    public int compareTo(Name other) {
      return Arrays.compareUnsigned(bytes, from, to, other.bytes, other.from, other.to);
    }
  }

  public Manifest(Map<Key, String> hashes) {
    this(ManifestText.write(hashes));
  }

  private Manifest(byte[] text) {
    this(text, ManifestText.lineStarts(text));
  }

  private Manifest(byte[] text, int[] starts) {
    this.text = text;
    this.starts = starts;
  }

  public static Manifest parse(byte[] bytes, String source) {
    return ManifestText.plainLineStarts(bytes, source)
        .map(starts -> new Manifest(bytes, starts))
        .filter(Manifest::isSorted)
        .orElseGet(() -> new Manifest(ManifestText.read(bytes, source)));
  }

  private boolean isSorted() {
    for (int line = 1; line < size(); line++) {
      if (name(line - 1).compareTo(name(line)) >= 0) {
        return false;
      }
    }
    return true;
  }

  public int size() {
    return starts.length - 1;
  }

  /** A new set of all the keys, in order. */
  public Set<Key> keys() {
    return keysNotIn(new Manifest(Map.of()));
  }

  public Set<Key> keysNotIn(Manifest other) {
    Set<Key> keys = new LinkedHashSet<>();
    int theirs = 0;
    for (int line = 0; line < size(); line++) {
      Name name = name(line);
      int order = 1;
      while (theirs < other.size() && (order = name.compareTo(other.name(theirs))) > 0) {
        theirs++;
      }
      if (order == 0) {
        theirs++;
      } else {
        keys.add(name.toKey());
      }
    }
    return keys;
  }

  public @Nullable String hashOf(Key key) {
    int line = find(key);
    return line < 0 ? null : new String(text, hashStart(line), 64, US_ASCII);
  }

  /** A copy without the removed keys, and with the added ones. */
  public Manifest edit(Collection<Key> removed, Map<Key, String> added) {
    SortedSet<Key> touched = new TreeSet<>(removed);
    touched.addAll(added.keySet());
    int length = text.length;
    for (Key key : touched) {
      int found = find(key);
      length -= found < 0 ? 0 : starts[found + 1] - starts[found];
    }
    Map<Key, byte[]> lines = new HashMap<>();
    added.forEach((key, hash) -> lines.put(key, ManifestText.line(key, hash)));
    for (byte[] line : lines.values()) {
      length = Math.addExact(length, line.length);
    }
    ByteBuffer out = ByteBuffer.allocate(length);
    IntStream.Builder edited = IntStream.builder();
    int next = 0;
    for (Key key : touched) {
      int found = find(key);
      copyLines(next, found < 0 ? -found - 1 : found, out, edited);
      next = found < 0 ? -found - 1 : found + 1;
      byte[] line = lines.get(key);
      if (line != null) {
        edited.add(out.position());
        out.put(line);
      }
    }
    copyLines(next, size(), out, edited);
    return new Manifest(out.array(), edited.add(length).build().toArray());
  }

  private void copyLines(int from, int to, ByteBuffer out, IntStream.Builder edited) {
    int shift = out.position() - starts[from];
    for (int line = from; line < to; line++) {
      edited.add(starts[line] + shift);
    }
    out.put(text, starts[from], starts[to] - starts[from]);
  }

  /** The text itself, which must not be changed. */
  public byte[] toBytes() {
    return text;
  }

  /** The key's line, or {@code -(where it would go) - 1}, as in a binary search of the JDK. */
  private int find(Key key) {
    Name wanted = Name.of(key.path());
    int low = 0;
    for (int high = size(); low < high; ) {
      int middle = (low + high) >>> 1;
      int order = name(middle).compareTo(wanted);
      if (order == 0) {
        return middle;
      } else if (order < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return -low - 1;
  }

  private int hashStart(int line) {
    return text[starts[line]] == '\\' ? starts[line] + 1 : starts[line];
  }

  private Name name(int line) {
    int from = hashStart(line) + ManifestText.KEY_OFFSET;
    int to = starts[line + 1] - 1;
    return hashStart(line) == starts[line]
        ? new Name(text, from, to)
        : Name.of(Lines.unescape(new String(text, from, to - from, UTF_8)));
  }
}
