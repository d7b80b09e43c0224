package dev.fdl.internal.merge;

import dev.fdl.common.sql.Sql;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Snapshot;
import dev.fdl.internal.ducklake.replay.Replay;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.Comparison;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.internal.ducklake.state.TablePair;
import dev.fdl.internal.format.Manifest;
import dev.fdl.internal.rows.RewrittenTable;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.internal.rows.RowPatch;
import dev.fdl.internal.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Undoes the needless part of a rebuild, so that a version stores only what really changed. A
 * schema, view or table that was made again as it was goes back to being the old one, with its old
 * files.
 */
public final class Rebuilds {
  private final RowEngine engine;
  private final CatalogState before;
  private final CatalogState after;

  /** The old uuid for each new one that is given up. */
  private final Map<String, String> oldUuids = new HashMap<>();

  /** The tables that keep their old files. */
  private final List<TablePair> reused = new ArrayList<>();

  private final List<RowPatch> patches = new ArrayList<>();

  private Rebuilds(RowEngine engine, CatalogState before, CatalogState after) {
    this.engine = engine;
    this.before = before;
    this.after = after;
  }

  /**
   * Returns an open catalog with the rows of {@code after}, or nothing if {@code before} is one.
   *
   * @param hashes the manifest that goes with {@code before}
   * @param file for a new catalog. Its new data files are among the engine's drafts.
   */
  public static Optional<Catalog> reduce(
      RowEngine engine,
      Optional<Catalog> before,
      Optional<Manifest> hashes,
      Catalog after,
      Path file)
      throws IOException, SQLException {
    if (before.isPresent() && Snapshot.onlyInsertsFollow(after, Snapshot.last(before.get()).id())) {
      return Optional.of(after);
    }
    after.seal();
    Comparison compared = Comparison.of(engine.repo().config().dataDir(), before, after);
    if (compared.before().isEmpty()) {
      return Optional.of(after).filter(first -> !compared.changes().isEmpty());
    }
    try {
      return new Rebuilds(engine, compared.before().get(), compared.after()).run(hashes, file);
    } catch (SQLException e) {
      // The old files are only a saving, and the job's result is right without it.
      engine.startAgain();
      String note =
          "Rebuilt tables are stored whole, since they could not be compared with the old ones: ";
      engine.repo().progress().note(note + Sql.reason(e).lines().findFirst().orElse(""));
      return Optional.of(after);
    }
  }

  private Optional<Catalog> run(Optional<Manifest> hashes, Path file)
      throws IOException, SQLException {
    matchSchemasAndViews();
    matchTables(hashes);

    LakeState merged = after.state().renamed(oldUuids);
    for (TablePair pair : reused) {
      // It gets its old columns and files back, but keeps its new name, comments and options.
      String table = pair.before().uuid();
      IdMap oldIds = pair.earlierIds();
      merged.shapes().put(table, pair.before().shape());
      merged.setFiles(table, pair.before().files());
      merged.renumberComments(table, id -> oldIds.apply(id).orElse(Shape.TOP));
    }
    if (patches.isEmpty() && merged.equals(before.state())) {
      return Optional.empty();
    }
    if (oldUuids.isEmpty() && reused.isEmpty()) {
      return Optional.of(after.catalog());
    }
    Storage repo = engine.repo();
    Catalog target = engine.catalogs().copy(before.catalog().file(), file);
    Replay.run(
        target,
        before,
        after.renamed(oldUuids),
        merged,
        Map.of(),
        repo.options().clock().instant());
    target.setDataPath(repo.dataPath());
    return Optional.of(RowPatch.apply(engine, target, patches));
  }

  private void matchSchemasAndViews() {
    oldUuids.putAll(TablePair.match(before.state(), after.state(), LakeState::schemas));
    Map<String, LakeState.View> oldViews = before.state().views();
    Map<String, LakeState.View> newViews = after.state().renamed(oldUuids).views();
    Map<String, String> views = TablePair.match(before.state(), after.state(), LakeState::views);
    views
        .entrySet()
        .removeIf(
            view -> !Objects.equals(newViews.get(view.getKey()), oldViews.get(view.getValue())));
    oldUuids.putAll(views);
    oldUuids.entrySet().removeIf(pair -> pair.getKey().equals(pair.getValue()));
  }

  private void matchTables(Optional<Manifest> hashes) throws IOException, SQLException {
    for (TablePair pair : TablePair.all(before, after)) {
      Optional<List<RowPatch>> reuse = new RewrittenTable(engine, pair).reuse(hashes);
      if (reuse.isPresent()) {
        oldUuids.put(pair.after().uuid(), pair.before().uuid());
        reused.add(pair);
        patches.addAll(reuse.get());
      }
    }
  }
}
