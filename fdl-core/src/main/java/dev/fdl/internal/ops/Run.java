package dev.fdl.internal.ops;

import dev.fdl.CheckoutOptions;
import dev.fdl.CheckoutResult;
import dev.fdl.CommitOptions;
import dev.fdl.CommitResult;
import dev.fdl.ConflictException;
import dev.fdl.FdlException;
import dev.fdl.Job;
import dev.fdl.NoBranchException;
import dev.fdl.OutcomeUnknownException;
import dev.fdl.PushOptions;
import dev.fdl.PushResult;
import dev.fdl.Ref;
import dev.fdl.RefusedException;
import dev.fdl.Revision;
import dev.fdl.RunOptions;
import dev.fdl.RunResult;
import dev.fdl.StaleBaseException;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.Errors;
import dev.fdl.common.Scratch;
import dev.fdl.common.Sql;
import dev.fdl.internal.ducklake.state.DeclaredToml;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.repo.Refs;
import dev.fdl.internal.repo.Storage;
import dev.fdl.internal.repo.Versions;
import dev.fdl.internal.work.UnpushedFiles;
import dev.fdl.internal.work.WorkState;
import dev.fdl.internal.work.WorkingCatalog;
import dev.fdl.store.Key;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Checks out, runs a job, commits what it changed, and deletes the files that it wrote in vain. */
public final class Run {
  private final Storage repo;
  private final RunOptions options;
  private final CommitOptions commit;
  private final Path path;

  /** The files that this run wrote, if no other command can have published them. */
  private final Set<Key> written = new HashSet<>();

  /** The files of the version as it was first built. */
  private final Set<Key> committed = new HashSet<>();

  private Run(Storage repo, RunOptions options, CommitOptions commit, Path path) {
    this.commit = commit;
    this.repo = repo;
    this.options = options;
    this.path = path;
  }

  public static RunResult run(Storage repo, RunOptions options, Job job)
      throws IOException, SQLException {
    return run(repo, options, options.commit(), job);
  }

  /** The same, committing in another way than a run does. */
  static RunResult run(Storage repo, RunOptions options, CommitOptions commit, Job job)
      throws IOException, SQLException {
    commit.requireValid();
    options
        .declarations()
        .ifPresent(toml -> DeclaredToml.parse(toml, LakeState.empty(), note -> {}));
    requireFreeNames(repo, options);
    if (options.work().isPresent()) {
      return new Run(repo, options, commit, options.work().get()).run(job);
    }
    Scratch scratch = Scratch.create();
    boolean mustStay = false;
    try {
      return new Run(repo, options, commit, scratch.resolve("work.sqlite")).run(job);
    } catch (OutcomeUnknownException e) {
      mustStay = e.work().isPresent();
      throw e;
    } catch (StaleBaseException e) {
      throw new StaleBaseException(
          String.valueOf(e.getMessage()),
          "Nothing was published. Run the job again. With a rebase, it lands beside other writers.");
    } catch (ConflictException e) {
      throw new ConflictException(
          "The job's work conflicts with a version that was published meanwhile",
          e.conflicts(),
          "Nothing was published. Run the job again, so that it starts from that version.");
    } finally {
      if (!mustStay) {
        discard(repo, scratch);
      }
    }
  }

  private static void discard(Storage repo, Scratch scratch) {
    try (scratch) {
      UnpushedFiles.release(repo, scratch.resolve("work.sqlite"));
    } catch (IOException | FdlException e) {
      repo.progress().note("A temporary folder is left behind: " + e.getMessage());
    }
  }

  /** A job can take hours, so what would refuse its result is looked at first. */
  private static void requireFreeNames(Storage repo, RunOptions options) throws IOException {
    List<RefName> wanted =
        Stream.concat(
                options
                    .commit()
                    .push()
                    .flatMap(PushOptions::newBranch)
                    .map(RefName::branch)
                    .stream(),
                options.tag().map(RefName::tag).stream())
            .toList();
    if (wanted.isEmpty()) {
      return;
    }
    List<RefName> existing = repo.refs().names();
    for (RefName ref : wanted) {
      if (ref.isBranch() && existing.contains(ref)) {
        throw new RefusedException(
            "The " + ref + " already exists",
            "Choose another name, or run the job on that branch.");
      }
      for (RefName other : Stream.concat(existing.stream(), wanted.stream()).toList()) {
        if (!other.equals(ref) && ref.clashesWith(other)) {
          throw new RefusedException(
              "The " + ref + " cannot exist beside the " + other, "Choose another name.");
        }
      }
    }
  }

  private RunResult run(Job job) throws IOException, SQLException {
    CheckoutResult start = Checkout.run(repo, path, CheckoutOptions.of(options.revision()));
    if (start.branch().isEmpty()
        && options.commit().push().flatMap(PushOptions::newBranch).isEmpty()) {
      throw new NoBranchException();
    }
    repo.requireWritable(start.version().stream().map(VersionRecord.class::cast).toList());
    CommitResult done;
    try {
      watch(job, new Job.Workspace(path.toAbsolutePath(), start.attach(), repo.dataPath()));
      if (options.declarations().isPresent()) {
        Declare.set(repo, path, options.declarations().get());
      }
      done =
          Commit.run(
              repo,
              path,
              commit,
              (versions, version, patches) -> {
                written.addAll(patches);
                committed.addAll(versions.files(version));
              });
    } catch (OutcomeUnknownException e) {
      throw new OutcomeUnknownException(e, path.toAbsolutePath());
    } catch (IOException | SQLException | RuntimeException e) {
      if (options.work().isEmpty()) {
        deleteUnpublished();
      }
      throw e;
    }
    PushResult push = done.push().orElseThrow();
    // A try that lost its race may have uploaded a version that names them, though the rebased one
    // does not.
    written.removeAll(committed);
    if (push.note().isEmpty()) {
      deleteUnpublished();
    }
    Optional<Version> tip =
        push.published().isEmpty()
            ? checkedOut()
            : Optional.of(push.published().get(push.published().size() - 1));
    return new RunResult(
        done.version(),
        tip,
        push,
        tip.flatMap(version -> options.tag().map(name -> tag(RefName.tag(name), version))));
  }

  /** Not always where the run began, since a job may commit by itself. */
  private Optional<Version> checkedOut() throws IOException, SQLException {
    try (WorkingCatalog work = WorkingCatalog.open(repo, path)) {
      Optional<VersionId> base = work.state().base();
      return base.isEmpty() ? Optional.empty() : Optional.of(work.versions().get(base.get()));
    }
  }

  private void watch(Job job, Job.Workspace workspace) throws IOException, SQLException {
    long mark;
    WorkState before;
    try (WorkingCatalog work = WorkingCatalog.open(repo, path)) {
      mark = work.watchFiles();
      before = work.state();
    }
    try {
      job.run(workspace);
    } catch (SQLException e) {
      throw new FdlException(
          "The job failed: " + Sql.reason(e),
          "Nothing was published. Correct it, and run it again.",
          e);
    } finally {
      noteWrittenFiles(before, mark);
    }
  }

  private void noteWrittenFiles(WorkState before, long mark) {
    try (WorkingCatalog work = WorkingCatalog.open(repo, path)) {
      WorkState now = work.state();
      // A job that commits by itself may have published any of them.
      if (now.token() == before.token() && now.head().equals(before.head())) {
        written.addAll(work.filesWrittenSince(mark));
      }
    } catch (IOException | SQLException | FdlException leftForPrune) {
      // The commit reports a working catalog that the job broke.
    }
  }

  /** In doubt, a file stays until a prune. */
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
      repo.tidy(written);
    } catch (IOException | SQLException | FdlException e) {
      repo.progress()
          .note(
              "Files that the job wrote and nothing needs are left for a prune: "
                  + Sql.withoutTrace(String.valueOf(e.getMessage())));
    }
  }

  private Ref tag(RefName tag, Version tip) {
    try {
      return Errors.call(
          () -> {
            Optional<Refs.Tip> existing = repo.refs().read(tag);
            try {
              return existing.isPresent()
                  ? tag.at(existing.get().id())
                  : RefChanges.create(repo, tag, Revision.of(tip.id()));
            } catch (RefusedException e) {
              return tag.at(repo.refs().read(tag).orElseThrow(() -> e).id());
            }
          });
    } catch (FdlException e) {
      // Any other failure would tell the caller that nothing was published.
      throw new OutcomeUnknownException(
          "The job's result is published as %s, but the %s may be missing: %s"
              .formatted(tip.id().abbreviated(), tag, e.getMessage()),
          "Do not run the job again. Create the tag at " + tip.id() + ".",
          e);
    }
  }
}
