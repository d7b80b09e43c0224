package dev.fdl.internal.merge;

import dev.fdl.common.sql.Sql;
import dev.fdl.internal.ducklake.catalog.Catalog;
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
 * Takes out of a catalog what was only made again: a schema, view or table that is as it was goes
 * back to being the old one, with its files.
 */
public final class Rebuilds {
  private final RowEngine engine;
  private final CatalogState before;
  private final CatalogState after;

  /** The old uuid for each new one that is given up. */
  private final Map<String, String> oldUuids = new HashMap<>();

  /** By old uuid, the tables that keep their files, with the old id of each new column. */
  private final Map<String, IdMap> reused = new HashMap<>();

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
      engine
          .repo()
          .progress()
          .note(
              "Rebuilt tables are stored whole, since they could not be compared with the old ones: "
                  + Sql.reason(e).lines().findFirst().orElse(""));
      return Optional.of(after);
    }
  }

  private Optional<Catalog> run(Optional<Manifest> hashes, Path file)
      throws IOException, SQLException {
    matchSchemasAndViews();
    matchTables(hashes);
    CatalogState theirs = after.renamed(oldUuids);
    LakeState merged = after.state().renamed(oldUuids);
    reused.forEach((table, oldIds) -> putBack(merged, table, oldIds));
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
        theirs,
        merged,
        Map.of(),
        repo.config().dataDir(),
        repo.options().clock().instant());
    target.setDataPath(repo.dataPath());
    return Optional.of(RowPatch.apply(engine, target, patches));
  }

  private void matchSchemasAndViews() {
    LakeState from = before.state();
    LakeState to = after.state();
    oldUuids.putAll(TablePair.match(from, from.schemas().keySet(), to, to.schemas().keySet()));
    Map<String, LakeState.View> views = to.renamed(oldUuids).views();
    TablePair.match(from, from.views().keySet(), to, to.views().keySet())
        .forEach(
            (now, old) -> {
              if (Objects.equals(views.get(now), from.views().get(old))) {
                oldUuids.put(now, old);
              }
            });
    oldUuids.entrySet().removeIf(pair -> pair.getKey().equals(pair.getValue()));
  }

  private void matchTables(Optional<Manifest> hashes) throws IOException, SQLException {
    for (TablePair pair : TablePair.all(before, after)) {
      Optional<RewrittenTable> table = RewrittenTable.of(engine, pair);
      Optional<RewrittenTable.Reuse> reuse =
          table.isEmpty() ? Optional.empty() : table.get().reuse(hashes);
      if (reuse.isPresent()) {
        oldUuids.put(pair.after(), pair.before());
        reused.put(pair.before(), table.orElseThrow().oldIds());
        reuse.get().patch().ifPresent(patches::add);
      }
    }
  }

  /** Gives a table its old columns and files. It keeps its new name, comments and options. */
  private void putBack(LakeState merged, String table, IdMap oldIds) {
    LakeState own = merged.only(table);
    merged.take(table, before.state());
    merged.tables().putAll(own.tables());
    merged.settings().keySet().removeIf(setting -> setting.owner().equals(table));
    own.settings()
        .forEach(
            (setting, value) ->
                merged
                    .settings()
                    .put(
                        new LakeState.Setting(
                            setting.kind(),
                            table,
                            oldIds.apply(setting.column()).orElse(Shape.TOP),
                            setting.key()),
                        value));
  }
}
