package dev.fdl.internal.publish;

import dev.fdl.common.Parallel;
import dev.fdl.internal.ducklake.statistics.Footers;
import dev.fdl.internal.repo.Storage;
import dev.fdl.store.ByteRange;
import dev.fdl.store.Key;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Reads the ends of data files, several at a time.
 *
 * @param drafts gives the path of a file that is not in the repository yet
 */
record Tails(Storage repo, Function<Key, Optional<Path>> drafts) implements Footers.Source {
  @Override
  public void readTails(List<Footers.File> files, Footers.Sink sink) throws IOException {
    Parallel.forEach(
        files,
        repo.store().concurrency(),
        repo.progress(),
        "Checking statistics",
        file -> {
          try (InputStream tail = open(file).orElse(null)) {
            if (tail != null) {
              sink.accept(file, tail);
            }
          }
        });
  }

  private Optional<InputStream> open(Footers.File file) throws IOException {
    ByteRange range = new ByteRange(file.tailStart(), Math.max(1, file.bytes() - file.tailStart()));
    Optional<Path> draft = drafts.apply(file.key());
    return draft.isPresent()
        ? Optional.of(range.of(Files.newInputStream(draft.get())))
        : repo.store().openRange(file.key(), range.offset(), range.length());
  }
}
