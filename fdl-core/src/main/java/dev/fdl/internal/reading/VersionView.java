package dev.fdl.internal.reading;

import dev.fdl.FdlException;
import dev.fdl.Version;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.catalog.Snapshot;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.Declared;
import dev.fdl.internal.ducklake.state.FilePages;
import dev.fdl.internal.ducklake.state.TableState;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.lake.DataFile;
import dev.fdl.lake.Declarations;
import dev.fdl.lake.LakeView;
import dev.fdl.lake.Macro;
import dev.fdl.lake.Table;
import dev.fdl.lake.View;
import dev.fdl.store.Key;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** The {@link LakeView} of a version, over a checked copy of its catalog. */
public final class VersionView implements LakeView {
  private final Versions versions;
  private final VersionRecord version;
  private final OpenVersions open;
  private final CatalogState state;
  private final long snapshot;
  private final List<Table> tables;

  private VersionView(Versions versions, VersionRecord version, OpenVersions open)
      throws IOException, SQLException {
    this.versions = versions;
    this.version = version;
    this.open = open;
    this.state = open.states(version).get(0);
    this.snapshot = Snapshot.last(state.catalog()).id();
    this.tables = state.tables().stream().map(TableState::describe).toList();
  }

  public static LakeView open(Versions versions, Version version) throws IOException, SQLException {
    OpenVersions open = OpenVersions.start(versions);
    try {
      return new VersionView(versions, versions.recordOf(version), open);
    } catch (IOException | SQLException | RuntimeException e) {
      open.close();
      throw e;
    }
  }

  @Override
  public long snapshot() {
    return snapshot;
  }

  @Override
  public List<String> schemas() {
    return List.copyOf(state.state().schemas().values());
  }

  @Override
  public List<Table> tables() {
    return tables;
  }

  @Override
  public List<View> views() {
    return state.views();
  }

  @Override
  public Declarations declarations() {
    return Declared.of(state.state());
  }

  @Override
  public List<Macro> macros() {
    return state.macros();
  }

  @Override
  public Iterable<DataFile> files(Table table, Collection<Long> statisticsOf) {
    Long id = state.ids().get(table.uuid());
    if (id == null) {
      throw new FdlException(
          "Version " + version.id().abbreviated() + " has no table " + Text.quote(table.name()),
          "Take the table from this view's tables().");
    }
    Storage repo = versions.repo();
    return () ->
        new FilePages(
            state.catalog(), repo.store().location(), repo.config().dataDir(), id, statisticsOf);
  }

  @Override
  public Optional<String> sha256(Key file) {
    return Errors.call(() -> versions.manifest(version)).map(manifest -> manifest.hashOf(file));
  }

  @Override
  public void close() {
    Errors.run(open::close);
  }
}
