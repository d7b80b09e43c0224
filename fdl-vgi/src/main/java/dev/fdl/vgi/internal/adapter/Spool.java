package dev.fdl.vgi.internal.adapter;

import dev.fdl.FdlException;
import dev.fdl.common.files.ExclusiveLock;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.vgi.internal.protocol.Bytes;
import dev.fdl.vgi.internal.wire.JoinedStreams;
import dev.fdl.vgi.internal.wire.ProtocolException;
import dev.fdl.vgi.internal.wire.Records;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * A private temporary folder with one {@code COPY}'s order and rows. The client's worker processes
 * find it by the execution id.
 */
final class Spool {
  private static final String PREFIX = "fdl-copy-";
  private static final Duration ABANDONED_AFTER = Duration.ofDays(1);

  /** How far the commit has come. Each mark is an empty file. */
  enum Mark {
    TRIED,
    PUBLISHED
  }

  private final String id;
  private final Path folder;

  private Spool(String id) {
    this.id = id;
    this.folder = temporaryFolder().resolve(PREFIX + id);
  }

  private static Path temporaryFolder() {
    return Path.of(System.getProperty("java.io.tmpdir"));
  }

  static Spool create(CopyOrder order, Schema columns) throws IOException {
    removeAbandoned();
    String name = Files.createTempDirectory(PREFIX).getFileName().toString();
    Spool spool = new Spool(name.substring(PREFIX.length()));
    Files.write(spool.folder.resolve("order"), Records.encode(order).array());
    // So that a query with no rows still has columns.
    Files.write(spool.rows(), JoinedStreams.empty(columns).array());
    return spool;
  }

  static Spool of(Bytes executionId) {
    if (!executionId.text().matches("\\w{1,64}")) {
      throw new ProtocolException("That is not the id of a COPY");
    }
    return new Spool(executionId.text());
  }

  /** A client that is killed never asks for its spool to be removed. */
  private static void removeAbandoned() throws IOException {
    Instant cutoff = Instant.now().minus(ABANDONED_AFTER);
    try (DirectoryStream<Path> spools = Files.newDirectoryStream(temporaryFolder(), PREFIX + "*")) {
      for (Path spool : spools) {
        try {
          if (Files.isDirectory(spool, LinkOption.NOFOLLOW_LINKS)
              && Files.getOwner(spool).getName().equals(System.getProperty("user.name"))
              && Files.getLastModifiedTime(spool.resolve("rows")).toInstant().isBefore(cutoff)) {
            LocalFiles.deleteTree(spool);
          }
        } catch (IOException justMadeOrRemoved) {
          // It is another process's to look after.
        }
      }
    }
  }

  Bytes id() {
    return Bytes.of(id);
  }

  /** Excludes the other threads and processes of this {@code COPY}. */
  ExclusiveLock lock() throws IOException {
    if (!Files.isDirectory(folder)) {
      throw new FdlException(
          "This COPY has already ended, or its temporary files were removed",
          "See the log before you run it again.");
    }
    return ExclusiveLock.acquire(folder, "lock", Duration.ofHours(1));
  }

  CopyOrder order() throws IOException {
    return Records.decode(CopyOrder.class, new Bytes(Files.readAllBytes(folder.resolve("order"))));
  }

  /** IPC streams, laid end to end. */
  Path rows() {
    return folder.resolve("rows");
  }

  void append(Bytes stream) throws IOException {
    try (ExclusiveLock unused = lock()) {
      Files.write(rows(), stream.array(), StandardOpenOption.APPEND);
    }
  }

  boolean has(Mark mark) {
    return Files.exists(folder.resolve(mark.name()));
  }

  void mark(Mark mark) throws IOException {
    Files.createFile(folder.resolve(mark.name()));
  }

  void delete() throws IOException {
    LocalFiles.deleteTree(folder);
  }
}
