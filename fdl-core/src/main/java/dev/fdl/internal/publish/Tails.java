package dev.fdl.internal.publish;

import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.ducklake.statistics.Footers;
import dev.fdl.internal.reading.DraftFiles;
import dev.fdl.internal.storage.Storage;
import dev.fdl.store.ByteRange;
import dev.fdl.store.Key;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Reads the ends of data files, several at a time. */
record Tails(Storage repo, Opener opener) implements Footers.Source {
  /** Opens part of a file, if the file exists. */
  @FunctionalInterface
  interface Opener {
    Optional<InputStream> open(Key key, ByteRange range) throws IOException;
  }

  /** Asks the store for just the range. */
  static Opener inStore(Storage repo) {
    return (key, range) -> repo.store().openRange(key, range.offset(), range.length());
  }

  /** Looks among some drafts first. */
  static Opener withDrafts(DraftFiles drafts, Opener others) {
    return (key, range) -> {
      Optional<Path> draft = drafts.find(key);
      return draft.isPresent()
          ? Optional.of(range.of(Files.newInputStream(draft.get())))
          : others.open(key, range);
    };
  }

  @Override
  public void readTails(List<Footers.File> files, Footers.Sink sink) throws IOException {
    Parallel.forEach(
        files,
        repo.store().concurrency(),
        repo.progress(),
        "Checking data files",
        file -> {
          ByteRange range =
              new ByteRange(file.tailStart(), Math.max(1, file.bytes() - file.tailStart()));
          try (InputStream tail = opener.open(file.key(), range).orElse(null)) {
            if (tail != null) {
              sink.accept(file, tail);
            }
          }
        });
  }
}
