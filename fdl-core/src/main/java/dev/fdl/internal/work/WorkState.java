package dev.fdl.internal.work;

import dev.fdl.VersionId;
import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import dev.fdl.internal.ducklake.freeze.ChangeLog;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefName;
import dev.fdl.store.Key;
import java.util.List;
import java.util.Optional;
import javax.annotation.processing.Generated;
import org.immutables.value.Value;

/**
 * The content of {@code <work>.fdl/state.json}.
 *
 * @param token also the SQLite file's {@code user_version}, which ties the two together
 * @param base the published version that the work started from
 * @param pending versions committed on top of it and not known to be published, oldest first
 * @param baseline the frozen catalog, below the folder, that the SQLite file equalled when fdl last
 *     wrote or committed it
 * @param uncommitted whether the baseline itself holds work that is not committed
 * @param attempts rebases that have been, or may yet be, published
 * @param merge one whose result is among the uncommitted work
 */
@Value.Builder
@Value.Style(jdkOnly = true, allowedClasspathAnnotations = Generated.class)
public record WorkState(
    Remote remote,
    Optional<RefName> branch,
    int token,
    Optional<VersionId> base,
    List<VersionId> pending,
    String baseline,
    boolean uncommitted,
    List<Attempt> attempts,
    Optional<Checkpoint> checkpoint,
    Optional<Merging> merge)
    implements WithWorkState {

  /** The second parent of the next commit, and the members that its record must have. */
  public record Merging(VersionId source, long conflicts, JsonObject note) {}

  /** Where the change log stood when the SQLite file equalled the baseline, which has this hash. */
  public record Checkpoint(ChangeLog.Mark mark, String sha256) {}

  /** A copy of the pending versions up to {@code original}, made on top of {@code onto}. */
  public record Attempt(VersionId original, VersionId copy, VersionId onto) {}

  /**
   * The repository.
   *
   * @param probed whether its store is known to honour conditional writes
   */
  public record Remote(String location, Optional<String> id, boolean probed) {}

  /**
   * The file's members. {@code carried} is {@code uncommitted}, and {@code rebased} is {@code
   * attempts}.
   */
  private record Stored(
      String fdl,
      String repository,
      Optional<String> repositoryId,
      boolean probed,
      Optional<String> branch,
      long token,
      Optional<VersionId> base,
      List<VersionId> pending,
      String baseline,
      boolean carried,
      List<Attempt> rebased,
      Optional<StoredLog> log,
      Optional<Merging> merge) {}

  private record StoredLog(long entry, long nonce, long schema, long rows, String sha256) {
    static StoredLog of(Checkpoint checkpoint) {
      ChangeLog.Mark mark = checkpoint.mark();
      return new StoredLog(
          mark.entry(), mark.nonce(), mark.schema(), mark.rows(), checkpoint.sha256());
    }

    Checkpoint toCheckpoint() {
      return new Checkpoint(new ChangeLog.Mark(entry, nonce, schema, rows), sha256);
    }
  }

  static WorkState parse(byte[] bytes, String source) {
    JsonObject json = Layout.parseVersioned(bytes, source);
    Stored stored = json.as(Stored.class);
    if (!Key.isValid(stored.baseline())) {
      throw json.malformed("baseline", "leaves the folder");
    }
    return new WorkState(
        new Remote(stored.repository(), stored.repositoryId(), stored.probed()),
        stored.branch().map(RefName::branch),
        (int) stored.token(),
        stored.base(),
        stored.pending(),
        stored.baseline(),
        stored.carried(),
        stored.rebased(),
        stored.log().map(StoredLog::toCheckpoint),
        stored.merge());
  }

  byte[] toBytes() {
    return Json.bytes(
        new Stored(
            Layout.FORMAT,
            remote.location(),
            remote.id(),
            remote.probed(),
            branch.map(RefName::name),
            token,
            base,
            pending,
            baseline,
            uncommitted,
            attempts,
            checkpoint.map(StoredLog::of),
            merge));
  }

  /** The parent of the next commit. */
  public Optional<VersionId> head() {
    return pending.isEmpty() ? base : Optional.of(pending.get(pending.size() - 1));
  }

  /** Forgets the attempts at versions that are no longer pending. */
  public WorkState withHistory(Optional<VersionId> base, List<VersionId> pending) {
    return withBase(base)
        .withPending(pending)
        .withAttempts(attempts.stream().filter(a -> pending.contains(a.original())).toList());
  }

  /** Forgets the checkpoint, which was of the old baseline. */
  public WorkState withBaseline(String baseline, boolean uncommitted) {
    return withBaseline(baseline).withUncommitted(uncommitted).withCheckpoint(Optional.empty());
  }

  /** After the pending versions up to this one were published. */
  public WorkState published(VersionId id) {
    return withHistory(Optional.of(id), pending.subList(pending.indexOf(id) + 1, pending.size()));
  }
}
