package dev.fdl.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.fdl.Version;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.common.files.Scratch;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.Text;
import dev.fdl.common.threads.Background;
import dev.fdl.lake.Table;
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
final class Export {
  private static final int BUFFER_BYTES = 256 << 10;
  private static final long POLL_NANOS = 10_000_000;

  /**
   * A spreadsheet takes text that starts so for a formula, and an apostrophe before it prevents
   * that.
   */
  private static final String FORMULA = "^([\\t\\r\\n]|\\s*[-=+@－＝＋＠])";

  /** A kind of file. */
  enum Format {
    CSV("CSV", ".csv", "text/csv; charset=utf-8", "FORMAT csv"),
    SPREADSHEET(
        "CSV for spreadsheets",
        ".sheet.csv",
        "text/csv; charset=utf-8",
        "FORMAT csv, FORCE_QUOTE *"),
    PARQUET(
        "Parquet",
        ".parquet",
        "application/vnd.apache.parquet",
        "FORMAT parquet, ROW_GROUP_SIZE_BYTES '32MB'");

    private final String label;
    private final String ending;
    private final String type;
    private final String options;

    Format(String label, String ending, String type, String options) {
      this.label = label;
      this.ending = ending;
      this.type = type;
      this.options = options;
    }

    String label() {
      return label;
    }

    String ending() {
      return ending;
    }
  }

  private final RowWork work;

  Export(RowWork work) {
    this.work = work;
  }

  /** After a failure the answer is left unfinished, so that a part never passes for the whole. */
  void send(Version version, Table table, TableQuery query, Format format, Reply reply)
      throws IOException {
    String name =
        PagePaths.fileName(table.name()).replaceFirst("-?~.*", "")
            + "-"
            + version.id().abbreviated()
            + format.ending;
    try (Scratch scratch = Scratch.create()) {
      Path file = Files.createFile(scratch.resolve("rows"));
      work.download(
          version,
          LocalFiles.parent(file),
          db -> {
            // DuckDB limits a row group's bytes only if it may reorder rows, which one thread never
            // does.
            String copy =
                "COPY (SELECT %s%s%s) TO %s (%s, USE_TMP_FILE false)"
                    .formatted(
                        format == Format.SPREADSHEET ? withoutFormulas(table) : "*",
                        query.from(db, table),
                        query.orderBy(),
                        Sql.literal(file.toString()),
                        format.options);
            reply.startFile(format.type, name);
            if (!reply.isHead()) {
              stream(db, copy, file, format == Format.SPREADSHEET ? "\uFEFF" : "", reply);
            }
            return true;
          });
    }
  }

  private static String withoutFormulas(Table table) {
    return table.fields().stream()
        .map(
            column -> {
              String cell = TableQuery.cell(column);
              String value =
                  ColumnKind.of(column) == ColumnKind.NUMBER
                      ? cell
                      : "regexp_replace(%s::VARCHAR, %s, '''\\1')"
                          .formatted(cell, Sql.literal(FORMULA));
              return value + " AS " + Sql.identifier(column.name().replaceFirst(FORMULA, "'$1"));
            })
        .collect(joining(", "));
  }

  private void stream(Db db, String copy, Path file, String start, Reply reply)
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
      ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES).put(start.getBytes(UTF_8));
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
          reply.announceLength(start.getBytes(UTF_8).length + written.size());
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
