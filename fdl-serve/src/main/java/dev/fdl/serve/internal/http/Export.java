package dev.fdl.serve.internal.http;

import dev.fdl.Version;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.common.files.Scratch;
import dev.fdl.common.sql.Db;
import dev.fdl.common.text.Text;
import dev.fdl.common.threads.Background;
import dev.fdl.serve.internal.pages.PagePaths;
import dev.fdl.serve.internal.pages.TablePage;
import dev.fdl.serve.internal.rows.FileFormat;
import dev.fdl.serve.internal.rows.Refusal;
import dev.fdl.serve.internal.rows.RowWork;
import dev.fdl.serve.internal.rows.TableQuery;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.eclipse.jetty.http.HttpStatus;

/**
 * Sends a table as a file. DuckDB writes it to the temporary folder, and each part goes out as soon
 * as it is there.
 */
record Export(RowWork work) {
  private static final int BUFFER_BYTES = 256 << 10;
  private static final long POLL_NANOS = 10_000_000;

  /** After a failure the answer is left unfinished, so that a part never passes for the whole. */
  void send(TablePage page, TableQuery query, FileFormat format, Reply reply) throws IOException {
    Version version = page.details().version();
    String table = PagePaths.fileName(page.table().name()).replaceFirst("-?~.*", "");
    String name = table + "-" + version.id().abbreviated() + format.ending;
    try (Scratch scratch = Scratch.create()) {
      Path file = Files.createFile(scratch.resolve("rows"));
      work.download(
          version,
          LocalFiles.parent(file),
          db -> {
            String copy = format.copy(db, page.table(), query, file);
            reply.startFile(format.contentType(), name);
            if (!reply.isHead()) {
              stream(db, copy, file, format.start(), reply);
            }
            return true;
          });
    }
  }

  private void stream(Db db, String copy, Path file, byte[] start, Reply reply)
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
        if (!reply.hasChunks() && !reply.isStarted()) {
          if (!whole) {
            LockSupport.parkNanos(POLL_NANOS);
            continue;
          }
          reply.announceLength(start.length + written.size());
        }
        boolean more = written.read(buffer) > 0;
        if (!more && whole) {
          break;
        }
        if (!buffer.hasRemaining()) {
          reply.write(false, buffer.flip());
          buffer.clear();
        } else if (!more) {
          LockSupport.parkNanos(POLL_NANOS);
        }
      }
      reply.write(true, buffer.flip());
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
}
