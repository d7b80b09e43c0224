package dev.fdl.internal.publish;

import dev.fdl.common.files.Scratch;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.statistics.Footers;
import dev.fdl.internal.ducklake.statistics.Statistics;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.reading.DraftFiles;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.Key;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** Finds false statistics in stored versions. It fetches a footer once, however many share it. */
public final class StatisticsAudit implements Closeable {
  private final Versions versions;
  private final DraftFiles drafts;
  private final Scratch kept = Scratch.create();
  private final Map<Key, Path> tails = new ConcurrentHashMap<>();

  public StatisticsAudit(Versions versions) throws IOException {
    this(versions, new DraftFiles(versions.repo()));
  }

  /** The versions may name files that are only among these drafts. */
  public StatisticsAudit(Versions versions, DraftFiles drafts) throws IOException {
    this.versions = versions;
    this.drafts = drafts;
  }

  /** The columns in which a version misleads its readers, each with its table's name. */
  public SortedSet<String> falseColumns(VersionRecord version) throws IOException, SQLException {
    try (Scratch scratch = Scratch.create();
        Catalogs catalogs = versions.repo().catalogs()) {
      Path stored = versions.download(version, version.catalog(), scratch.resolve("stored"));
      return Statistics.audit(
          catalogs.read(stored),
          catalogs.copy(stored, scratch.resolve("corrected")),
          versions.repo().config().dataDir(),
          this::readTails);
    }
  }

  private void readTails(List<Footers.File> files, Footers.Sink sink) throws IOException {
    new Tails(versions.repo(), Tails.withDrafts(drafts, Tails.inStore(versions.repo())))
        .readTails(
            files.stream().filter(file -> !tails.containsKey(file.key())).toList(),
            (file, tail) -> {
              Path copy = kept.resolve(UUID.randomUUID().toString());
              Files.copy(tail, copy);
              tails.put(file.key(), copy);
            });
    for (Footers.File file : files) {
      Path copy = tails.get(file.key());
      if (copy != null) {
        try (InputStream tail = Files.newInputStream(copy)) {
          sink.accept(file, tail);
        }
      }
    }
  }

  @Override
  public void close() throws IOException {
    kept.close();
  }
}
