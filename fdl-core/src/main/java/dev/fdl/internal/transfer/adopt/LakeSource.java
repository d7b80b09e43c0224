package dev.fdl.internal.transfer.adopt;

import dev.fdl.internal.ducklake.adopt.CatalogCopy;
import dev.fdl.internal.ducklake.adopt.Relocation;
import dev.fdl.internal.transfer.Original;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What an adoption copies: a plain DuckLake, or the tip of a repository. It only reads. */
interface LakeSource extends Closeable {
  CatalogCopy catalog();

  /** The folder that the catalog's relative paths start from. */
  String dataPath();

  /** Where the data is now, as a URL or a path with no link in it. */
  String folder() throws IOException;

  /** Where a path of the catalog leads now. */
  default String moved(String location) {
    return location;
  }

  /** Empty if the file is missing. */
  Optional<Original> find(Relocation.Move move) throws IOException;

  /** What to do about missing files. */
  String hintForMissing();

  /** Keys that are kept outside the catalog, by {@code schema.table}. */
  default Map<String, List<String>> keys() throws IOException {
    return Map.of();
  }
}
