package dev.fdl.vgi.internal.adapter;

import static dev.fdl.common.sql.Sql.identifier;

import dev.fdl.Author;
import dev.fdl.CheckFailedException;
import dev.fdl.CheckoutOptions;
import dev.fdl.CommitOptions;
import dev.fdl.FdlException;
import dev.fdl.History;
import dev.fdl.Lake;
import dev.fdl.OutcomeUnknownException;
import dev.fdl.PushOptions;
import dev.fdl.Ref;
import dev.fdl.RefusedException;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.files.ExclusiveLock;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.Text;
import dev.fdl.lake.LakeView;
import dev.fdl.vgi.internal.wire.JoinedStreams;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

/** Turns a spool into one version: checkout, a write by the ducklake extension, and commit. */
final class CopyCommit {
  private static final int ATTEMPTS = 3;
  private static final String AFTER_A_RACE =
      "See what has changed in fdl.versions, and run the COPY again.";

  private final Repo repo;
  private final Spool spool;
  private final CopyOrder order;

  private CopyCommit(Repo repo, Spool spool) throws IOException {
    this.repo = repo;
    this.spool = spool;
    this.order = spool.order();
  }

  /**
   * Refuses what would fail only after all the rows had come, and notes the branch's tip.
   *
   * @param seen the version whose tables the client shows as the current ones
   */
  static CopyOrder accept(Repo repo, CopyOrder order, Optional<VersionId> seen) {
    Revision branch = Revision.of(order.branch());
    History history = repo.history();
    if (!order.branch().equals(history.defaultBranch())
        && history.refs().stream()
            .noneMatch(ref -> ref.kind() == Ref.Kind.BRANCH && ref.name().equals(order.branch()))) {
      throw new FdlException(
          Text.quote(order.branch()) + " is not a branch",
          "Copy to a branch, as in 'fdl://main/main.towns'.");
    }
    Optional<Version> tip = repo.find(branch);
    repo.hosting().requireWritable(tip.stream().toList());
    // The query may read the table that it replaces, which then lacks the later commits.
    if (order.replacesOnlyWhatWasSeen() && !tip.map(Version::id).equals(seen)) {
      List<Record> now = tip.map(version -> contents(repo, version, order)).orElse(List.of());
      if (!now.isEmpty()
          && !seen.map(id -> contents(repo, repo.resolve(Revision.of(id)), order))
              .equals(Optional.of(now))) {
        throw new FdlException(
            "Nothing was published: the table on %s is not the one that this session first attached"
                .formatted(order.branch()),
            "If the query reads the table, read it AT (VERSION => %s). Then write mode 'overwrite'."
                .formatted(Sql.literal(order.branch())));
      }
    }
    return order.onto(tip);
  }

  /** The table's definition and its files; nothing if the version lacks it. */
  private static List<Record> contents(Repo repo, Version version, CopyOrder order) {
    List<Record> parts = new ArrayList<>();
    try (LakeView lake = repo.read(version)) {
      lake.table(order.schema(), order.table())
          .ifPresent(
              table -> {
                parts.add(table);
                lake.files(table, List.of()).forEach(parts::add);
              });
    }
    return parts;
  }

  /** Safe to repeat: committing a working catalog again publishes nothing more. */
  static void run(Repo repo, Spool spool) throws IOException, SQLException {
    try (ExclusiveLock unused = spool.lock()) {
      new CopyCommit(repo, spool).publish();
    } catch (OutcomeUnknownException e) {
      throw new FdlException(
          "The store stopped answering, and the COPY may or may not have been published",
          "Look for its message in fdl.versions before you run it again.",
          e);
    }
  }

  private void publish() throws IOException, SQLException {
    CommitOptions options =
        CommitOptions.of(order.message())
            .withAuthor(Author.parse(order.author()))
            // A replace must not undo a commit that its user has not seen.
            .withPush(PushOptions.defaults().withRebase(!order.replaces()));
    for (int attempt = 1; ; attempt++) {
      if (!Files.exists(spool.loadedMark())) {
        load();
        Files.createFile(spool.loadedMark());
      }
      try {
        repo.commit(spool.work(), options);
        return;
      } catch (CheckFailedException e) {
        throw new FdlException(
            "Nothing was published: " + e.getMessage(),
            "Correct the rows, and run the COPY again. To change or skip the checks, commit from a working catalog.",
            e);
      } catch (RefusedException e) {
        if (order.replaces() || attempt == ATTEMPTS) {
          throw new FdlException("Nothing was published: " + e.getMessage(), AFTER_A_RACE, e);
        }
        // Two copies that both create the table conflict. On a new try, this one appends to it.

        Files.delete(spool.loadedMark());
      }
    }
  }

  private void load() throws IOException, SQLException {
    CheckoutOptions tip = CheckoutOptions.of(Revision.of(order.branch())).withForce(true);
    CopyOrder now = order.onto(repo.checkout(spool.work(), tip).version());
    if (order.replaces() && !now.equals(order)) {
      throw new FdlException(
          "Nothing was published: the branch " + order.branch() + " moved while the query ran",
          AFTER_A_RACE);
    }
    try (BufferAllocator allocator = new RootAllocator();
        FileChannel file = FileChannel.open(spool.rows());
        Lake lake = repo.connect(spool.work())) {
      Db db = new Db(lake.connection());
      // With more threads DuckLake shuffles the rows, and readers can skip less of unsorted files.

      db.execute("SET threads = 1");
      String statement = statement(db);
      try (ArrowImport unused =
          new ArrowImport(db, JoinedStreams.read(file, allocator), allocator)) {
        db.execute("BEGIN");
        // A lake may require a message.
        db.execute("CALL ducklake_set_commit_message('lake', 'fdl', 'Copy rows')");
        db.execute("CREATE SCHEMA IF NOT EXISTS lake." + identifier(order.schema()));
        db.execute(statement + " SELECT * FROM " + ArrowImport.VIEW);
        db.execute("COMMIT");
      } catch (SQLException e) {
        throw new FdlException(
            "Nothing was published: " + Sql.reason(e).replaceFirst("(?s)\\s+LINE 1:.*", ""),
            "The query's columns must fit the table's by name. With mode 'replace' the table takes the query's.",
            e);
      }
    }
  }

  private String statement(Db db) throws SQLException {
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
}
