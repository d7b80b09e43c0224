package dev.fdl.internal.ops;

import dev.fdl.Change;
import dev.fdl.CheckoutResult;
import dev.fdl.CommitOptions;
import dev.fdl.CommitResult;
import dev.fdl.FdlException;
import dev.fdl.Input;
import dev.fdl.Job;
import dev.fdl.OutcomeUnknownException;
import dev.fdl.PushResult;
import dev.fdl.StaleBaseException;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.files.Scratch;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.state.Comparison;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.TableNames;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.Resolver;
import dev.fdl.internal.publish.Stage;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.internal.work.UnpushedFiles;
import dev.fdl.internal.work.WorkState;
import dev.fdl.internal.work.WorkingCatalog;
import dev.fdl.store.Key;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A working catalog for one change, and the data files that were written for it. Closing it deletes
 * those that no version names. In doubt, a file stays.
 */
final class PendingChange implements AutoCloseable {
  private final Storage repo;
  private final Optional<Scratch> scratch;
  private final Path path;
  private final CheckoutResult start;
  private WorkState checkedOut;
  private long mark;

  /** The files that this change wrote, if no other command can have published them. */
  private final Set<Key> written = new HashSet<>();

  /** The files of the version as it was first built. */
  private final Set<Key> committed = new HashSet<>();

  private final Set<String> guarded = new HashSet<>();
  private boolean hasVersion;
  private boolean mayDelete;
  private boolean isOutcomeUnknown;

  private PendingChange(Storage repo, Resolver.Target target, Optional<Scratch> scratch, Path path)
      throws IOException, SQLException {
    this.repo = repo;
    this.scratch = scratch;
    this.path = path;
    // A catalog that the caller keeps goes on naming its files.
    this.mayDelete = scratch.isPresent();
    this.start = Checkout.run(repo, path, target, false);
    repo.requireWritable(start.version().stream().map(VersionRecord.class::cast).toList());
    watchFiles();
  }

  /**
   * Starts to note the files that DuckLake writes. Call it again after fdl has replaced the
   * contents.
   */
  void watchFiles() throws IOException, SQLException {
    try (WorkingCatalog work = WorkingCatalog.open(repo, path)) {
      mark = work.watchFiles();
      checkedOut = work.state();
    }
  }

  /** Checks out into {@code kept}, or else into a temporary working catalog. */
  static PendingChange begin(Storage repo, Resolver.Target target, Optional<Path> kept)
      throws IOException, SQLException {
    if (kept.isPresent()) {
      return new PendingChange(repo, target, Optional.empty(), kept.get());
    }
    Scratch scratch = Scratch.create();
    try {
      return new PendingChange(repo, target, Optional.of(scratch), scratch.resolve("work.sqlite"));
    } catch (IOException | SQLException | RuntimeException e) {
      scratch.close();
      throw e;
    }
  }

  CheckoutResult start() {
    return start;
  }

  Path path() {
    return path;
  }

  Job.Workspace workspace(List<Input.Attached> inputs) {
    String attach =
        start.attach()
            + inputs.stream().map(input -> "\n" + input.attach()).collect(Collectors.joining());
    return new Job.Workspace(path.toAbsolutePath(), attach, repo.dataPath(), inputs);
  }

  /** Whether a commit has made its version, be that published or not. */
  boolean hasVersion() {
    return hasVersion;
  }

  /** Takes over files that were written for this change, though not by DuckLake. */
  void own(Collection<Key> files) {
    written.addAll(files);
  }

  /** Keeps the commit from being carried onto a tip that has changed this table. */
  boolean requireUnchanged(String table) {
    return guarded.add(table);
  }

  private void refuseChanged(Stage stage, VersionRecord tip) throws IOException, SQLException {
    if (guarded.isEmpty()) {
      return;
    }
    Optional<Version> base = start.version();
    Comparison since =
        Comparison.of(
            repo.config().dataDir(),
            base.isEmpty()
                ? Optional.empty()
                : Optional.of(stage.open().catalog(stage.versions().recordOf(base.get()))),
            stage.open().catalog(tip));
    Set<String> changed =
        since.changes().stream()
            .filter(change -> change.scope().equals("table"))
            .map(Change::name)
            .collect(Collectors.toSet());
    LakeState now = since.after().state();
    for (String table : guarded) {
      Optional<String> name = TableNames.find(now, table).flatMap(now::nameOf);
      boolean existed =
          since.before().flatMap(before -> TableNames.find(before.state(), table)).isPresent();
      if (name.map(changed::contains).orElse(existed)) {
        throw new StaleBaseException(
            "The table %s was changed meanwhile, and is now at %s"
                .formatted(Text.quote(table), stage.versions().label(tip)),
            "Nothing was published. Look at the table, and do it again if you still want to.");
      }
    }
  }

  /** Commits and pushes. It may be repeated after a failure. */
  CommitResult commit(CommitOptions options) throws IOException, SQLException {
    noteWrittenFiles();
    try {
      CommitResult done =
          Commit.run(
              repo,
              path,
              options,
              (versions, version, patches) -> {
                if (hasVersion) {
                  throw OpenTransaction.alreadyTried();
                }
                hasVersion = true;
                written.addAll(patches);
                committed.addAll(versions.files(version));
              },
              this::refuseChanged);
      isOutcomeUnknown = false;
      // The working catalog must have followed, since it tells which files are needed.
      mayDelete = done.push().flatMap(PushResult::note).isEmpty();
      return done;
    } catch (OutcomeUnknownException e) {
      isOutcomeUnknown = true;
      throw new OutcomeUnknownException(e, path.toAbsolutePath());
    }
  }

  private void noteWrittenFiles() {
    try (WorkingCatalog work = WorkingCatalog.open(repo, path)) {
      WorkState now = work.state();
      // A job that commits by itself may have published any of them.
      if (now.token() == checkedOut.token() && now.head().equals(checkedOut.head())) {
        written.addAll(work.filesWrittenSince(mark));
      }
    } catch (IOException | SQLException | FdlException leftForPrune) {
      // The commit reports a working catalog that the job broke.
    }
  }

  /** Keeps everything if a commit may have landed, since pushing the catalog settles that. */
  @Override
  public void close() {
    if (isOutcomeUnknown) {
      return;
    }
    if (mayDelete) {
      if (committed.isEmpty()) {
        noteWrittenFiles();
      }
      deleteUnpublished();
    }
    if (scratch.isPresent()) {
      try (Scratch unused = scratch.get()) {
        UnpushedFiles.release(repo, path);
      } catch (IOException | FdlException e) {
        repo.progress().note("A temporary folder is left behind: " + e.getMessage());
      }
    }
  }

  private void deleteUnpublished() {
    if (written.isEmpty()) {
      return;
    }
    try (WorkingCatalog work = WorkingCatalog.open(repo, path)) {
      WorkState state = work.state();
      Versions versions = work.versions();
      List<VersionId> keepers = new ArrayList<>(state.base().stream().toList());
      for (VersionId waiting : state.pending()) {
        if (!state.attempts().isEmpty()
            || repo.store().stat(Layout.inVersion(waiting, Layout.RECORD)).isPresent()) {
          keepers.add(waiting);
        }
      }
      for (VersionId id : keepers) {
        written.removeAll(versions.files(versions.get(id)));
      }
      if (state.pending().isEmpty()) {
        // A try that lost its race may have uploaded a version that names them.
        written.removeAll(committed);
      }
      repo.tidy(written);
    } catch (IOException | SQLException | FdlException e) {
      repo.progress()
          .note(
              "Files that the job wrote and nothing needs are left for a prune: "
                  + Sql.withoutTrace(String.valueOf(e.getMessage())));
    }
  }
}
