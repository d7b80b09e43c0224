package dev.fdl.internal.ops;

import dev.fdl.RefusedException;
import dev.fdl.RevertOptions;
import dev.fdl.Revision;
import dev.fdl.StaleBaseException;
import dev.fdl.Version;
import dev.fdl.internal.catalog.Catalog;
import dev.fdl.internal.catalog.Snapshot;
import dev.fdl.internal.format.Draft;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.repo.Probe;
import dev.fdl.internal.repo.Repository;
import dev.fdl.internal.repo.Resolver;
import dev.fdl.internal.repo.Staged;
import dev.fdl.internal.repo.Versions;
import dev.fdl.internal.state.CatalogState;
import dev.fdl.internal.state.LakeState;
import dev.fdl.internal.state.Shape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Publishes an old version's contents as a new version. The two share all their files. */
public final class Revert {
  private Revert() {}

  /** Returns nothing if the branch already has those contents, as it does when this is repeated. */
  public static Optional<Version> run(Repository repo, RevertOptions options)
      throws IOException, SQLException {
    Versions versions = repo.versions();
    RefName branch =
        options.branch().isPresent() ? RefName.branch(options.branch().get()) : repo.refs().head();
    Revision line = Revision.of(branch.key().path());
    Resolver resolver = new Resolver(versions, line);
    VersionRecord tip = resolver.version(line);
    VersionRecord old = resolver.liveVersion(options.target());
    String message = options.message().orElse("Revert to " + old.label());
    Draft.check(options.author(), message);
    repo.requireWritable(List.of(tip, old));
    try (Inspection inspection = Inspection.start(versions)) {
      List<CatalogState> states = inspection.states(tip, old);
      if (haveSameContents(states.get(0).state(), states.get(1).state())) {
        return Optional.empty();
      }
      Map<String, Object> details =
          Restored.note(old.id(), states.get(0).state(), states.get(1).state());
      Draft draft =
          new Draft(
              List.of(tip), repo.options().clock().instant(), options.author(), message, details);
      Path folder = Files.createDirectory(inspection.scratch("new"));
      Catalog now = states.get(0).catalog();
      Catalog next =
          inspection
              .catalogs()
              .copy(states.get(1).catalog().file(), folder.resolve(Layout.CATALOG));
      next.setDataPath(repo.dataPath());
      keepIdsSpent(next, now, draft.createdAt());
      Staged staged = NewVersion.build(versions, next, Optional.of(now), draft, List.of(old, tip));
      Probe.run(repo);
      try {
        Publish.move(versions, branch, staged.record(), List.of(staged));
      } catch (StaleBaseException e) {
        throw new RefusedException(
            "The " + branch + " moved while it was being reverted",
            "Look at the log, then run it again if you still want to.");
      }
      return Optional.of(staged.record());
    }
  }

  private static boolean haveSameContents(LakeState one, LakeState other) {
    for (LakeState state : List.of(one, other)) {
      state.shapes().replaceAll((id, s) -> new Shape(s.columns(), 0, s.partition(), s.sort()));
    }
    return one.equals(other);
  }

  /**
   * Other branches may still use the ids that the undone versions gave out. A column id that was
   * given out again would show their values under the new column, once merged.
   */
  private static void keepIdsSpent(Catalog next, Catalog now, Instant time) throws SQLException {
    Snapshot snapshot = Snapshot.last(next).after(Snapshot.last(now));
    snapshot.insert(next, time, "");
    String sameTable =
        """
        (SELECT DISTINCT ours.table_id AS our_id, theirs.table_id AS their_id
         FROM ducklake_table AS ours JOIN %s.ducklake_table AS theirs USING (table_uuid))
        """
            .formatted(now.alias());
    next.execute(
        """
        INSERT INTO ducklake_column BY NAME
        SELECT c.* REPLACE (our_id AS table_id, %1$d AS begin_snapshot, %1$d AS end_snapshot)
        FROM %2$s.ducklake_column AS c JOIN %3$s ON c.table_id = their_id
        WHERE column_id > (SELECT max(column_id) FROM ducklake_column WHERE table_id = our_id)
        QUALIFY row_number() OVER (PARTITION BY our_id, column_id ORDER BY c.begin_snapshot) = 1
        """
            .formatted(snapshot.id(), now.alias(), sameTable));
    next.execute(
        """
        UPDATE ducklake_table_stats AS ours SET next_row_id = theirs.next_row_id
        FROM %s.ducklake_table_stats AS theirs JOIN %s ON theirs.table_id = their_id
        WHERE ours.table_id = our_id AND theirs.next_row_id > ours.next_row_id
        """
            .formatted(now.alias(), sameTable));
  }
}
