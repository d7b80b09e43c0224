package dev.fdl.serve.internal.http;

import dev.fdl.Version;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.common.files.Scratch;
import dev.fdl.common.sql.Db;
import dev.fdl.common.text.Text;
import dev.fdl.common.threads.Background;
import dev.fdl.serve.internal.rows.FileFormat;
import dev.fdl.serve.internal.rows.Refusal;
import dev.fdl.serve.internal.rows.Relation;
import dev.fdl.serve.internal.rows.RowWork;
import dev.fdl.serve.internal.rows.TableQuery;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.codec.digest.DigestUtils;
import org.eclipse.jetty.http.HttpStatus;

/**
 * Sends a table as a file, which DuckDB writes to the temporary folder. Each part goes out as soon
 * as it is there, unless the client needs the length or a range: then the whole file is kept a
 * while.
 */
final class Export implements Closeable {
  private static final int BUFFER_BYTES = 256 << 10;
  private static final long POLL_NANOS = 10_000_000;

  /** What a file holds. */
  record Wanted(Version version, Relation table, TableQuery query, FileFormat format) {}

  private interface Sink {
    void write(boolean last, ByteBuffer bytes);
  }

  private final RowWork work;
  private final KeptDownloads kept;

  Export(RowWork work) {
    this.work = work;
    this.kept = new KeptDownloads(work.limits().downloadBytes());
  }

  /** After a failure the answer is left unfinished, so that a part never passes for the whole. */
  void send(Wanted wanted, Reply reply) throws IOException {
    FileFormat format = wanted.format();
    String ending = "-" + wanted.version().id().abbreviated() + format.ending;
    if (reply.takesStream()) {
      reply.nameFile(wanted.table().name(), ending);
      reply.startStream(format.contentType());
      try (Scratch scratch = Scratch.create()) {
        write(wanted, scratch.resolve("rows"), reply::write);
      }
      return;
    }
    KeptDownloads.Kept file =
        kept.get(
            List.of(wanted.version().id(), wanted.table(), wanted.query(), format),
            path -> {
              MessageDigest digest = DigestUtils.getSha256Digest();
              write(wanted, path, (last, bytes) -> digest.update(bytes));
              return '"' + HexFormat.of().formatHex(digest.digest(), 0, 16) + '"';
            });
    byte[] start = format.start();
    reply.nameFile(wanted.table().name(), ending);
    reply.send(
        new Download(
            format.contentType(),
            start.length + file.size(),
            file.etag(),
            false,
            (offset, length) -> {
              int skipped = (int) Math.min(offset, start.length);
              InputStream rows =
                  Channels.newInputStream(
                      Files.newByteChannel(file.path()).position(offset - skipped));
              return Optional.of(
                  new SequenceInputStream(
                      new ByteArrayInputStream(start, skipped, start.length), rows));
            }));
  }

  private void write(Wanted wanted, Path file, Sink sink) throws IOException {
    Files.createFile(file);
    work.download(
        wanted.version(),
        LocalFiles.parent(file),
        db -> {
          follow(
              db,
              wanted.format().copy(db, wanted.table(), wanted.query(), file),
              file,
              wanted.format().start(),
              sink);
          return true;
        });
  }

  /** Runs the statement, and passes on the file's bytes as they come. */
  private void follow(Db db, String copy, Path file, byte[] start, Sink sink)
      throws IOException, SQLException {
    AtomicBoolean ended = new AtomicBoolean();
    try (FileChannel written = FileChannel.open(file);
        Background<Boolean, SQLException> writer =
            Background.start(
                () -> {
                  try {
                    db.execute(copy);
                    return true;
                  } finally {
                    ended.set(true);
                  }
                });
        // Closed first, which stops the writer if the reader has gone.
        db) {
      ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES).put(start);
      Instant deadline = Instant.now().plus(work.limits().downloadTime());
      while (true) {
        boolean whole = ended.get() && writer.get();
        if (written.size() > work.limits().downloadBytes() || Instant.now().isAfter(deadline)) {
          throw tooLarge();
        }
        boolean more = written.read(buffer) > 0;
        if (!more && whole) {
          break;
        }
        if (!buffer.hasRemaining()) {
          sink.write(false, buffer.flip());
          buffer.clear();
        } else if (!more) {
          LockSupport.parkNanos(POLL_NANOS);
        }
      }
      sink.write(true, buffer.flip());
    }
  }

  private Refusal tooLarge() {
    return new Refusal(
        HttpStatus.UNPROCESSABLE_ENTITY_422,
        "A download may take up to %s and %s. Filter the rows, or attach the lake in your own DuckDB."
            .formatted(
                Text.size(work.limits().downloadBytes()),
                Text.count(work.limits().downloadTime().toMinutes(), "minute")));
  }

  @Override
  public void close() {
    kept.close();
  }
}
