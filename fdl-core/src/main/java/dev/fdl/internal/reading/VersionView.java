package dev.fdl.internal.reading;

import static java.util.Objects.requireNonNull;

import dev.fdl.FdlException;
import dev.fdl.Lake;
import dev.fdl.Version;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.catalog.Snapshot;
import dev.fdl.internal.ducklake.replay.ScratchLake;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.Declared;
import dev.fdl.internal.ducklake.state.FilePages;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.TableState;
import dev.fdl.internal.format.Assurance;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.lake.DataFile;
import dev.fdl.lake.Declarations;
import dev.fdl.lake.Field;
import dev.fdl.lake.FileGroup;
import dev.fdl.lake.LakeView;
import dev.fdl.lake.Macro;
import dev.fdl.lake.Table;
import dev.fdl.lake.View;
import dev.fdl.store.Key;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The {@link LakeView} of a version, over a checked copy of its catalog. */
public final class VersionView implements LakeView {
  private final Versions versions;
  private final VersionRecord version;
  private final OpenVersions open;
  private final CatalogState state;
  private final long snapshot;
  private final List<Table> tables;

  /** By uuid, private copies of the tables whose files have been attached. */
  private final Map<String, TableState> withFiles = new HashMap<>();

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
    long id = idOf(table);
    return () -> pages(id, statisticsOf);
  }

  @Override
  public List<FileGroup> groups(Table table) {
    synchronized (state.catalog()) {
      return Errors.call(() -> FilePages.groups(state.catalog(), idOf(table)));
    }
  }

  @Override
  public Iterable<DataFile> filesIn(Table table, FileGroup group) {
    long id = idOf(table);
    return () -> pages(id, table.fields().stream().map(Field::id).toList()).within(group);
  }

  private FilePages pages(long table, Collection<Long> statisticsOf) {
    Storage repo = versions.repo();
    return new FilePages(
        state.catalog(), repo.store().location(), repo.config().dataDir(), table, statisticsOf);
  }

  private long idOf(Table table) {
    Long id = state.ids().get(table.uuid());
    if (id == null) {
      throw new FdlException(
          "Version " + version.id().abbreviated() + " has no table " + Text.quote(table.name()),
          "Take the table from this view's tables().");
    }
    return id;
  }

  @Override
  public boolean hasTrueStatistics() {
    return Assurance.of(version).hasTrueStatistics();
  }

  @Override
  public void attachFile(Lake to, String name, Table table, DataFile file, boolean withDeleted) {
    synchronized (state.catalog()) {
      Errors.run(
          () ->
              ((OpenLake) to)
                  .attachCopy(name, copy -> writeLakeOf(table, file, withDeleted, copy)));
    }
  }

  private void writeLakeOf(Table table, DataFile file, boolean withDeleted, Path copy)
      throws SQLException {
    if (!withFiles.containsKey(table.uuid())) {
      withFiles.put(table.uuid(), state.table(table.uuid()).withAllFiles());
    }
    TableState source = requireNonNull(withFiles.get(table.uuid()));
    LakeState.FileId id =
        Stream.iterate(0, number -> number + 1)
            .map(number -> new LakeState.FileId(table.uuid(), file.key(), number))
            .filter(same -> source.lake().row(same).firstRowId().equals(file.firstRowId()))
            .findFirst()
            .orElseThrow();
    source
        .lake()
        .state()
        .files()
        .put(id, file.deletes().filter(any -> !withDeleted).map(DataFile.Deletes::key));
    ScratchLake scratch =
        new ScratchLake(open.catalogs(), copy, state.dataDir(), key -> Optional.empty());
    scratch.addTable("rows", source.lake(), source.shape().columns(), Map.of(id, 0L));
    scratch.finish();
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
