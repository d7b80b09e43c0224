package dev.fdl.iceberg.internal;

import dev.fdl.store.Key;
import java.util.List;

/** All the pieces that one table of one version needs. */
public record ExportedTable(List<Piece> pieces) {
  public Key metadata() {
    return pieces.stream()
        .filter(piece -> piece.is(Piece.Kind.METADATA))
        .findFirst()
        .orElseThrow()
        .key();
  }

  public boolean hasConvertedFiles() {
    return pieces.stream().anyMatch(piece -> piece.is(Piece.Kind.ROWS));
  }
}
