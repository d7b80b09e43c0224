package dev.fdl.vgi.internal.adapter;

import static dev.fdl.common.sql.Sql.identifier;
import static java.util.Objects.requireNonNull;

import dev.fdl.Author;
import dev.fdl.CheckFailedException;
import dev.fdl.CommitOptions;
import dev.fdl.ConflictException;
import dev.fdl.FdlException;
import dev.fdl.OutcomeUnknownException;
import dev.fdl.RefusedException;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.Transaction;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.files.ExclusiveLock;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.Text;
import dev.fdl.lake.LakeView;
import dev.fdl.lake.Table;
import dev.fdl.vgi.internal.protocol.Bytes;
import dev.fdl.vgi.internal.protocol.Copying.CombineReply;
import dev.fdl.vgi.internal.protocol.Copying.DiscardReply;
import dev.fdl.vgi.internal.protocol.Copying.ExecutionRequest;
import dev.fdl.vgi.internal.protocol.Copying.ProcessReply;
import dev.fdl.vgi.internal.protocol.Copying.ProcessRequest;
import dev.fdl.vgi.internal.protocol.Scanning.BindRequest;
import dev.fdl.vgi.internal.protocol.Scanning.InitRequest;
import dev.fdl.vgi.internal.wire.JoinedStreams;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * The steps of a {@code COPY TO}. Its rows wait in a {@link Spool}, and then go into one
 * transaction.
 */
record CopyTo(WorkerRepo worker, Supplier<Author> defaultAuthor) {
  private static final String AFTER_A_RACE =
      "See what has changed in fdl.versions, and run the COPY again.";

  /**
   * Refuses what would otherwise fail only after all the rows had come, and notes the branch's tip.
   */
  CopyOrder accept(BindRequest request) {
    Repo repo = worker.repo();
    CopyOrder order = CopyOrder.of(request, defaultAuthor, repo);
    Optional<Version> tip = tipOf(order.branch());
    repo.hosting().requireWritable(tip.stream().toList());
    Optional<VersionId> base = tip.map(Version::id);
    Optional<VersionId> seen = AttachState.of(request.attachOpaqueData()).current();
    // The query may read the table that it replaces, which then lacks the later commits.
    if (order.replacesOnlyWhatWasSeen() && !base.equals(seen)) {
      List<Record> now = contents(base, order);
      if (!now.isEmpty() && !now.equals(contents(seen, order))) {
        throw new FdlException(
            "Nothing was published: the table on %s is not the one that this session first attached"
                .formatted(order.branch()),
            "If the query reads the table, read it AT (VERSION => %s). Then write mode 'overwrite'."
                .formatted(Sql.literal(order.branch())));
      }
    }
    return order.onto(tip);
  }

  private Optional<Version> tipOf(String branch) {
    try {
      return worker.repo().find(Revision.of("refs/heads/" + branch));
    } catch (FdlException e) {
      // This fails with a better message if the name is unknown, or the store cannot be read.
      worker.repo().resolve(Revision.of(branch));
      throw new FdlException(
          Text.quote(branch) + " is not a branch",
          "Copy to a branch, as in 'fdl://main/main.towns'.",
          e);
    }
  }

  /** The table's definition and its files. It is empty if the version lacks the table. */
  private List<Record> contents(Optional<VersionId> version, CopyOrder order) {
    List<Record> parts = new ArrayList<>();
    if (version.isPresent()) {
      try (LakeView lake = worker.read(version.get())) {
        for (Table table : lake.table(order.schema(), order.table()).stream().toList()) {
          parts.add(table);
          lake.files(table, List.of()).forEach(parts::add);
        }
      }
    }
    return parts;
  }

  /** Returns the id that later calls bring. A thread that joins a running COPY has it already. */
  Bytes start(InitRequest request) throws IOException {
    BindRequest bind = request.bindCall();
    Bytes id = request.executionId();
    return id != null ? id : Spool.create(accept(bind), requireNonNull(bind.inputSchema())).id();
  }

  ProcessReply take(ProcessRequest request) throws IOException {
    Spool.of(request.executionId()).append(request.inputBatch());
    return new ProcessReply(request.executionId());
  }

  /**
   * Publishes the rows. A client may repeat the call, even to another process, but they are
   * published only once.
   */
  CombineReply finish(ExecutionRequest request) throws IOException, SQLException {
    Spool spool = Spool.of(request.executionId());
    try (ExclusiveLock unused = spool.lock()) {
      if (!spool.has(Spool.Mark.PUBLISHED)) {
        if (spool.has(Spool.Mark.TRIED)) {
          throw inDoubt("An earlier try at this COPY did not finish, and it", null);
        }
        spool.mark(Spool.Mark.TRIED);
        publish(spool, spool.order());
        spool.mark(Spool.Mark.PUBLISHED);
      }
      return new CombineReply(List.of());
    } catch (CheckFailedException e) {
      throw new FdlException(
          "Nothing was published: " + e.getMessage(),
          "Correct the rows, and run the COPY again. To change or skip the checks, commit from a working catalog.",
          e);
    } catch (OutcomeUnknownException e) {
      throw inDoubt("The store stopped answering, and the COPY", e);
    } catch (RefusedException e) {
      throw new FdlException("Nothing was published: " + e.getMessage(), AFTER_A_RACE, e);
    }
  }

  private static FdlException inDoubt(String subject, @Nullable Throwable cause) {
    return new FdlException(
        subject + " may or may not have been published",
        "Look for its message in fdl.versions before you run it again.",
        cause);
  }

  private void publish(Spool spool, CopyOrder order) throws IOException, SQLException {
    try {
      transact(spool, order);
    } catch (ConflictException e) {
      if (order.replaces()) {
        throw e;
      }
      // A rival has just created or replaced the table, so the rows go into the rival's.
      transact(spool, order);
    }
  }

  private void transact(Spool spool, CopyOrder order) throws IOException, SQLException {
    try (Transaction change = worker.repo().begin(order.branch())) {
      // A replace must not undo a commit that its user has not seen.
      if (order.replaces()) {
        if (!order.onto(change.base()).equals(order)) {
          throw new RefusedException(
              "the branch " + order.branch() + " moved while the query ran", AFTER_A_RACE);
        }
        change.requireUnmoved();
      }
      load(new Db(change.connection()), spool, order);
      change.commit(CommitOptions.of(order.message()).withAuthor(Author.parse(order.author())));
    }
  }

  private static void load(Db db, Spool spool, CopyOrder order) throws IOException, SQLException {
    // With more threads DuckLake shuffles the rows, and readers can skip less of unsorted files.
    db.execute("SET threads = 1");
    String statement = statement(db, order);
    try (BufferAllocator allocator = new RootAllocator();
        FileChannel file = FileChannel.open(spool.rows());
        ArrowReader rows = JoinedStreams.read(file, allocator);
        ArrowImport unused = new ArrowImport(db, rows, allocator)) {
      List<Field> fields = rows.getVectorSchemaRoot().getSchema().getFields();
      requireZones(db, order, fields);
      db.execute("BEGIN");
      // A lake may require a message.
      db.execute("CALL ducklake_set_commit_message('lake', 'fdl', 'Copy rows')");
      db.execute("CREATE SCHEMA IF NOT EXISTS lake." + identifier(order.schema()));
      db.execute(
          statement + " SELECT * FROM " + ArrowImport.VIEW + " WHERE " + failUnlessExact(fields));
      db.execute("COMMIT");
    } catch (SQLException e) {
      throw new FdlException(
          "Nothing was published: " + Sql.reason(e).replaceFirst("(?s)\\s+LINE 1:.*", ""),
          "The query's columns must fit the table's by name. With mode 'replace' the table takes the query's.",
          e);
    }
  }

  /** By default the client sends a TIMETZ as a TIME, without its offset. */
  private static void requireZones(Db db, CopyOrder order, List<Field> fields) throws SQLException {
    for (Field field : fields) {
      if (!order.replaces()
          && field.getType() instanceof ArrowType.Time
          && db.exists(
              "FROM duckdb_columns() WHERE database_name = 'lake' AND data_type = 'TIME WITH TIME ZONE'"
                  + " AND lower(schema_name) = lower(?) AND lower(table_name) = lower(?) AND lower(column_name) = lower(?)",
              order.schema(),
              order.table(),
              field.getName())) {
        throw new FdlException(
            "Nothing was published: the times for "
                + Text.quote(field.getName())
                + " came without their zones",
            "Run SET arrow_lossless_conversion = true, and select that column as a TIMETZ.");
      }
    }
  }

  /** A condition that all rows meet. DuckLake would round a 128-bit integer to a DOUBLE. */
  private static String failUnlessExact(List<Field> fields) {
    StringJoiner all = new StringJoiner(" AND ").add("true");
    for (Field field : fields) {
      if (field.getMetadata().getOrDefault("ARROW:extension:metadata", "").contains("hugeint")) {
        all.add(
            "if(TRY(cast_to_type(%s::DOUBLE, %1$s)) IS DISTINCT FROM %1$s, error(%s), true)"
                .formatted(
                    identifier(field.getName()),
                    Sql.literal(
                        "DuckLake would round a value of "
                            + Text.quote(field.getName())
                            + ". Cast it to DECIMAL(38, 0) or to VARCHAR")));
      }
    }
    return all.toString();
  }

  private static String statement(Db db, CopyOrder order) throws SQLException {
    String table = "lake." + identifier(order.schema()) + "." + identifier(order.table());
    if (order.replaces()) {
      return "CREATE OR REPLACE TABLE " + table + " AS";
    }
    boolean exists =
        db.exists(
            "FROM duckdb_tables() WHERE database_name = 'lake' AND lower(schema_name) = lower(?) AND lower(table_name) = lower(?)",
            order.schema(),
            order.table());
    return exists ? "INSERT INTO " + table + " BY NAME" : "CREATE TABLE " + table + " AS";
  }

  DiscardReply discard(ExecutionRequest request) throws IOException {
    Spool.of(request.executionId()).delete();
    return new DiscardReply();
  }
}
