package dev.fdl.common.exports;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.fdl.VersionId;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One line in a version's list of the files that were exported for it. Expiry deletes those that no
 * other version lists.
 *
 * @param note whatever else the exporter needs to know of the file, with no line break
 */
public record ExportedFile(Key key, long bytes, String note) {
  /** All exported files lie below this folder. */
  public static final String FOLDER = "iceberg/";

  /**
   * The files in this folder never change. Each is named by its SHA-256, so versions share them.
   */
  public static final String SHARED = FOLDER + "files/";

  private static final Pattern SHARED_KEY =
      Pattern.compile(SHARED + "(?:1-)?([0-9a-f]{64})\\.[a-z.]+");
  private static final Pattern LINE =
      Pattern.compile("(" + FOLDER + "[^\\t]+)\\t(\\d{1,18})\\t(.*)");
  private static final int MAX_LIST_BYTES = 256 << 20;

  /** The folder of a version's lists. */
  public static String listsOf(VersionId version) {
    return "versions/" + version + "/" + FOLDER;
  }

  /** The hash that a key promises, if it is a shared file's. */
  public static Optional<String> sha256Of(Key key) {
    return Optional.of(SHARED_KEY.matcher(key.path()))
        .filter(Matcher::matches)
        .map(name -> name.group(1));
  }

  /**
   * A list that is absent is empty. A damaged line is left out, since an export can be repeated.
   */
  public static List<ExportedFile> read(Store store, Key list) throws IOException {
    return store.read(list, MAX_LIST_BYTES).stream()
        .flatMap(file -> new String(file.bytes(), UTF_8).lines())
        .map(LINE::matcher)
        .filter(line -> line.matches() && Key.isValid(line.group(1)))
        .map(
            line ->
                new ExportedFile(
                    new Key(line.group(1)), Long.parseLong(line.group(2)), line.group(3)))
        .toList();
  }

  public static byte[] list(Collection<ExportedFile> files) {
    return files.stream()
        .map(file -> file.key + "\t" + file.bytes + "\t" + file.note + "\n")
        .collect(joining())
        .getBytes(UTF_8);
  }
}
