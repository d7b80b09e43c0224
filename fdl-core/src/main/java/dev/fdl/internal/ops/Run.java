package dev.fdl.internal.ops;

import dev.fdl.Change;
import dev.fdl.CheckFailedException;
import dev.fdl.CheckResult;
import dev.fdl.CommitOptions;
import dev.fdl.CommitResult;
import dev.fdl.ConflictException;
import dev.fdl.FdlException;
import dev.fdl.Job;
import dev.fdl.MergeOptions;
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
import dev.fdl.common.errors.Errors;
import dev.fdl.common.sql.Sql;
import dev.fdl.internal.ducklake.state.Declared;
import dev.fdl.internal.ducklake.state.DeclaredToml;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.history.Resolver;
import dev.fdl.internal.storage.Refs;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.work.WorkingCatalog;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Runs a job on a change of its own, and publishes that. */
public final class Run {
  private Run() {}

  public static RunResult run(Storage repo, RunOptions options, Job job)
      throws IOException, SQLException {
    return run(repo, options, options.commit(), job);
  }

  /** Commits by {@code commit}, and not by the options' own. */
  static RunResult run(Storage repo, RunOptions options, CommitOptions commit, Job job)
      throws IOException, SQLException {
    commit.requireValid();
    Optional<Declared> declared =
        options.declarations().map(toml -> DeclaredToml.parse(toml, LakeState.empty(), note -> {}));
    requireSensible(options);
    requireFreeNames(repo, options);
    Resolver.Target start = new Resolver(repo.versions()).resolveLive(options.revision());
    CommitOptions recording = commit.withInputs(Inputs.of(options.inputs()));
    if (options.ifInputsChanged()
        && start.version().isPresent()
        && Inputs.wereRead(repo.indexedVersions(), start.version().get(), recording)) {
      Version tip = start.version().get();
      return new RunResult(
          Optional.empty(),
          Optional.of(tip),
          nothingPushed(start),
          options
              .tag()
              .filter(name -> !options.dryRun())
              .map(name -> tag(repo, RefName.tag(name), tip)),
          true,
          List.of(),
          List.of());
    }
    try (PendingChange change = PendingChange.begin(repo, start, options.work())) {
      if (change.start().branch().isEmpty()
          && commit.push().flatMap(PushOptions::newBranch).isEmpty()) {
        throw new NoBranchException();
      }
      if (options.merge().isPresent()) {
        try (JobMerge merge = new JobMerge(repo, change.path(), options.merge().get())) {
          merge.begin(
              change,
              MergeOptions.of(options.merge().get())
                  .withResolution(commit.push().orElseThrow().resolution()),
              declared);
          runJob(repo, options, job, change);
          merge.requireSettled();
        }
      } else {
        runJob(repo, options, job, change);
      }
      // Without a version, the next run would find the inputs changed again.
      CommitOptions finishing =
          recording
              .withResolved(commit.resolved() || options.merge().isPresent())
              .withAllowEmpty(commit.allowEmpty() || options.ifInputsChanged());
      return options.dryRun()
          ? rehearse(repo, start, change, finishing)
          : publish(repo, options, change, finishing);
    } catch (StaleBaseException e) {
      throw options.work().isPresent()
          ? e
          : new StaleBaseException(
              String.valueOf(e.getMessage()),
              "Nothing was published. Run the job again. With a rebase, it lands beside other writers.");
    }
  }

  private static void requireSensible(RunOptions options) {
    if (options.dryRun() && options.work().isPresent()) {
      throw new FdlException(
          "A dry run leaves nothing, so it cannot keep a working catalog",
          "Leave one of the two options out.");
    } else if (options.ifInputsChanged()
        && (options.inputs().isEmpty() || options.merge().isPresent())) {
      throw new FdlException(
          "Only a job that has inputs, and merges nothing, can be skipped",
          "Give it an input, or leave that option out.");
    }
  }

  private static void runJob(Storage repo, RunOptions options, Job job, PendingChange change)
      throws IOException, SQLException {
    try {
      job.run(change.workspace(options.inputs()));
    } catch (SQLException e) {
      throw new FdlException(
          "The job failed: " + Sql.reason(e),
          "Nothing was published. Correct it, and run it again.",
          e);
    }
    if (options.declarations().isPresent()) {
      Declare.set(repo, change.path(), options.declarations().get());
    }
  }

  private static RunResult publish(
      Storage repo, RunOptions options, PendingChange change, CommitOptions commit)
      throws IOException, SQLException {
    CommitResult done;
    try {
      done = change.commit(commit);
    } catch (ConflictException e) {
      throw options.work().isPresent()
          ? e
          : new ConflictException(
              "The job's work conflicts with a version that was published meanwhile",
              e.conflicts(),
              "Nothing was published. Run the job again, so that it starts from that version.");
    }
    PushResult push = done.push().orElseThrow();
    Optional<Version> tip =
        push.published().isEmpty()
            ? checkedOut(repo, change.path())
            : Optional.of(push.published().get(push.published().size() - 1));
    return new RunResult(
        done.version(),
        tip,
        push,
        tip.flatMap(version -> options.tag().map(name -> tag(repo, RefName.tag(name), version))),
        false,
        changesOf(done),
        checksOf(done));
  }

  /** Commits, and never pushes. */
  private static RunResult rehearse(
      Storage repo, Resolver.Target start, PendingChange change, CommitOptions commit)
      throws IOException, SQLException {
    List<Change> changes;
    List<CheckResult> checks = new ArrayList<>();
    try {
      CommitResult done = change.commit(commit.withoutPush());
      changes = changesOf(done);
      checks.addAll(checksOf(done));
    } catch (CheckFailedException e) {
      changes = WorkStatus.run(repo, change.path()).changes();
      Check.ofWork(repo, change.path()).stream()
          .filter(check -> check.outcome() != CheckResult.Outcome.FAILED)
          .forEach(checks::add);
      checks.addAll(e.failed());
    }
    return new RunResult(
        Optional.empty(),
        start.version().map(Version.class::cast),
        nothingPushed(start),
        Optional.empty(),
        false,
        changes,
        List.copyOf(checks));
  }

  private static List<Change> changesOf(CommitResult done) {
    return done.version().map(Version::changes).orElse(List.of());
  }

  private static List<CheckResult> checksOf(CommitResult done) {
    return done.version().map(Version::checks).orElse(List.of());
  }

  private static PushResult nothingPushed(Resolver.Target start) {
    return new PushResult(start.branch().map(RefName::name), List.of(), false, 0, Optional.empty());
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

  /** Not always where the run began, since a job may commit by itself. */
  private static Optional<Version> checkedOut(Storage repo, Path path)
      throws IOException, SQLException {
    try (WorkingCatalog work = WorkingCatalog.open(repo, path)) {
      Optional<VersionId> base = work.state().base();
      return base.isEmpty() ? Optional.empty() : Optional.of(work.versions().get(base.get()));
    }
  }

  private static Ref tag(Storage repo, RefName tag, Version tip) {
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
