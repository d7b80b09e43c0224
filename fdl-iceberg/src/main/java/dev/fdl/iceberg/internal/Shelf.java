package dev.fdl.iceberg.internal;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;

import dev.fdl.common.exports.ExportedFile;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.commons.codec.digest.DigestUtils;

/** Where pieces are kept, and those of earlier exports that can be used again. */
public final class Shelf {
  /** Stores a file, unless one with that key and size is there. */
  @FunctionalInterface
  public interface Writer {
    void write(Key key, Body body) throws IOException;
  }

  private final Writer writer;
  private final Map<String, Piece> byRecipe = new HashMap<>();
  private final Map<String, Set<Piece>> byOwner = new HashMap<>();

  public Shelf(Writer writer) {
    this.writer = writer;
  }

  /** Learns of the pieces of one earlier export, some of which may have been lost since. */
  public void remember(Collection<Piece> pieces, Predicate<Piece> isThere) {
    pieces.stream().filter(isThere).forEach(piece -> byRecipe.putIfAbsent(piece.recipe(), piece));
    pieces.stream()
        .collect(groupingBy(Piece::owner, toCollection(LinkedHashSet::new)))
        .forEach(
            (owner, own) -> {
              if (own.stream().allMatch(isThere)) {
                byOwner.putIfAbsent(owner, own);
              }
            });
  }

  Optional<Piece> find(String recipe) {
    return Optional.ofNullable(byRecipe.get(recipe));
  }

  /** All that a group of files or a table needs, or else nothing. */
  List<Piece> ownedBy(String owner) {
    return List.copyOf(byOwner.getOrDefault(owner, Set.of()));
  }

  /** The piece is its own owner. */
  Piece put(Piece.Kind kind, Body body, String recipe, long files, long rows) throws IOException {
    try (InputStream in = body.open()) {
      // ClickHouse takes a metadata file with no number for an unfinished one.
      String number = kind == Piece.Kind.METADATA ? "1-" : "";
      Key key = new Key(ExportedFile.SHARED + number + DigestUtils.sha256Hex(in) + kind.suffix);
      writer.write(key, body);
      return new Piece(key, body.size(), recipe, recipe, files, rows);
    }
  }
}
