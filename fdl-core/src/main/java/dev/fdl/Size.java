package dev.fdl;

/**
 * How much a table or a lake holds at its last snapshot.
 *
 * @param rows without the deleted ones
 * @param files data files
 * @param bytes of the data files and their delete files
 */
public record Size(long rows, long files, long bytes) {
  public static final Size NONE = new Size(0, 0, 0);

  public Size plus(Size other) {
    return new Size(rows + other.rows, files + other.files, bytes + other.bytes);
  }
}
