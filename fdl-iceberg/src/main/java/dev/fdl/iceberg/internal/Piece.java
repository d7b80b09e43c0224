package dev.fdl.iceberg.internal;

import dev.fdl.common.exports.ExportedFile;
import dev.fdl.common.json.Json;
import dev.fdl.store.Key;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * A file that an export made.
 *
 * @param recipe a hash of all that its content follows from. A later export with the same recipe
 *     takes this file.
 * @param owner the recipe of the group of files, or of the table, that needs it
 * @param files how many a manifest lists
 * @param rows how many the file has, or those that a manifest lists have
 */
public record Piece(Key key, long bytes, String recipe, String owner, long files, long rows) {
  private static final Pattern NOTE = Pattern.compile("(\\w+) (\\w+) (\\d{1,18}) (\\d{1,18})");

  /** The end of a piece's name tells its kind. */
  public enum Kind {
    ROWS(".rows.parquet"),
    DELETES(".deletes.parquet"),
    DATA_MANIFEST(".data.avro"),
    DELETE_MANIFEST(".deletes.avro"),
    MANIFEST_LIST(".list.avro"),
    METADATA(".metadata.json");

    final String suffix;

    Kind(String suffix) {
      this.suffix = suffix;
    }
  }

  /** Raise the number when the same parts come to give another file. */
  static String recipe(Object... parts) {
    return DigestUtils.sha256Hex(
            Json.text(List.of(1, Stream.of(parts).map(String::valueOf).toList())))
        .substring(0, 32);
  }

  public static Optional<Piece> of(ExportedFile file) {
    return Optional.of(NOTE.matcher(file.note()))
        .filter(Matcher::matches)
        .map(
            note ->
                new Piece(
                    file.key(),
                    file.bytes(),
                    note.group(1),
                    note.group(2),
                    Long.parseLong(note.group(3)),
                    Long.parseLong(note.group(4))));
  }

  public ExportedFile listed() {
    return new ExportedFile(key, bytes, recipe + " " + owner + " " + files + " " + rows);
  }

  public boolean is(Kind kind) {
    return key.path().endsWith(kind.suffix);
  }

  Piece ownedBy(String other) {
    return new Piece(key, bytes, recipe, other, files, rows);
  }
}
