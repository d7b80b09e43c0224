package dev.fdl.internal.ops;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.fdl.CommitOptions;
import dev.fdl.FdlException;
import dev.fdl.Size;
import dev.fdl.StaleBaseException;
import dev.fdl.Version;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.LakeFiles;
import dev.fdl.internal.ducklake.replay.Replay;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.Declared;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.NewDefinitions;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.internal.ducklake.state.TableState;
import dev.fdl.internal.format.CommitNote;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.publish.NewVersion;
import dev.fdl.internal.publish.Stage;
import dev.fdl.internal.reading.OpenVersions;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.lake.DataFile;
import dev.fdl.lake.EngineEdits;
import dev.fdl.lake.Field;
import dev.fdl.lake.PartitionKey;
import dev.fdl.lake.Table;
import dev.fdl.store.Key;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A transaction that an engine has. Its steps change a {@link LakeState}, so they can be repeated
 * on any tip, and become one snapshot in a copy of that tip's catalog.
 */
final class EngineChange implements EngineEdits, AutoCloseable {
  private final Storage repo;
  private final Optional<VersionRecord> read;
  private final TransactionFiles files;
  private final Runnable requireChangeable;
  private final OpenVersions open;
  private final CatalogState start;

  /** The definitions, with the steps so far. */
  private final LakeState draft;

  private final List<Consumer<LakeState>> definitions = new ArrayList<>();
  private final Set<String> dropped = new HashSet<>();
  private final Map<String, Set<Key>> removed = new HashMap<>();
  private final Map<String, List<WrittenFile>> added = new LinkedHashMap<>();
  private final WritingMarks marks;

  EngineChange(
      Storage repo, Optional<Version> read, TransactionFiles files, Runnable requireChangeable)
      throws IOException, SQLException {
    this.repo = repo;
    this.files = files;
    this.requireChangeable = requireChangeable;
    this.marks = new WritingMarks(repo);
    Versions versions = repo.versions();
    this.read = read.isEmpty() ? Optional.empty() : Optional.of(versions.recordOf(read.get()));
    this.open = OpenVersions.start(versions);
    try {
      this.start = statesOf(catalogOf(open, this.read)).get(0);
    } catch (IOException | SQLException | RuntimeException e) {
      open.close();
      throw e;
    }
    this.draft = start.state().renamed(Map.of());
  }

  private Catalog catalogOf(OpenVersions in, Optional<VersionRecord> version)
      throws IOException, SQLException {
    if (version.isEmpty()) {
      Catalog empty =
          in.catalogs()
              .createEmpty(
                  in.scratch(newUuid()),
                  repo.dataPath(),
                  repo.options().clock().instant(),
                  newUuid());
      empty.seal();
      return empty;
    }
    Catalog catalog = in.catalog(version.get());
    if (catalog.isEncrypted()) {
      throw new FdlException(
          "The lake is encrypted, and only DuckDB can write its files",
          "Write with DuckDB, and commit.");
    }
    return catalog;
  }

  private List<CatalogState> statesOf(Catalog... catalogs) throws SQLException {
    return CatalogState.read(repo.config().dataDir(), catalogs);
  }

  private String newUuid() {
    return repo.ids().next();
  }

  @Override
  public void createSchema(String name) {
    String uuid = newUuid();
    define(lake -> NewDefinitions.addSchema(lake, uuid, name));
  }

  @Override
  public Table createTable(
      String schema,
      String name,
      Optional<String> comment,
      List<Field> fields,
      List<PartitionKey> partitioning) {
    Table table =
        new Table(
            0,
            newUuid(),
            schema,
            name,
            comment,
            List.copyOf(fields),
            List.copyOf(partitioning),
            Size.NONE);
    define(lake -> NewDefinitions.addTable(lake, table));
    return table;
  }

  @Override
  public void dropTable(Table table) {
    String uuid = uuidOf(table);
    define(lake -> lake.take(uuid, LakeState.empty()));
    dropped.add(uuid);
    added.remove(uuid);
  }

  private void define(Consumer<LakeState> step) {
    requireChangeable.run();
    step.accept(draft);
    definitions.add(step);
  }

  @Override
  public void removeFiles(Table table, Set<Key> keys) {
    removed.computeIfAbsent(uuidOf(table), unused -> new HashSet<>()).addAll(keys);
  }

  @Override
  public String keyStart(Table table) {
    String uuid = uuidOf(table);
    return Errors.call(() -> marks.mark(files.keyStart(uuid, folderOf(uuid))));
  }

  private String folderOf(String table) throws SQLException {
    LakeFiles folders = LakeFiles.of(start.catalog());
    if (start.ids().containsKey(table)) {
      return folders.folderOfTable(start.id(table));
    }
    LakeState.Name name = requireNonNull(draft.tables().get(table));
    return (start.ids().containsKey(name.schema())
            ? folders.folderOfSchema(start.id(name.schema()))
            : Replay.folderOfNew(draft.schemaOf(name), name.schema()))
        + Replay.folderOfNew(name.name(), table);
  }

  @Override
  public void addFiles(Table table, List<WrittenFile> written) {
    String keyStart = keyStart(table);
    Shape shape = draft.shape(table.uuid());
    Set<Key> seen = new HashSet<>(hashes().keySet());
    for (WrittenFile file : written) {
      if (!file.key().path().startsWith(keyStart)
          || !seen.add(file.key())
          || file.partition().size() != shape.partition().size()
          || !file.sha256().matches("[0-9a-f]{64}")) {
        throw new FdlException(
            repo.locate(file.key()) + " cannot be added to " + Text.quote(table.name()),
            "Give each file once, under the table's start of a key, with its SHA-256 and a value for each partition key.");
      }
      for (Shape.Field column : shape.children(Shape.TOP)) {
        DataFile.Statistics known = file.statistics().get(column.id());
        if (!column.nullable() && (known == null || known.nulls().orElse(1) > 0)) {
          throw new FdlException(
              "The column %s of %s is NOT NULL, but a file may have a null there"
                  .formatted(Text.quote(column.name()), Text.quote(table.name())),
              "Correct the rows, and give the column's count of nulls.");
        }
      }
    }
    if (!written.isEmpty()) {
      added.computeIfAbsent(table.uuid(), unused -> new ArrayList<>()).addAll(written);
    }
  }

  private String uuidOf(Table table) {
    requireChangeable.run();
    if (!draft.tables().containsKey(table.uuid())) {
      throw new FdlException(
          "There is no table " + Text.quote(table.name()),
          "Take it from the version that was read.");
    }
    return table.uuid();
  }

  /** The hash of each file that it adds. */
  Map<Key, String> hashes() {
    return added.values().stream()
        .flatMap(List::stream)
        .collect(toMap(WrittenFile::key, WrittenFile::sha256));
  }

  Optional<Version> commit(BranchCommit commit, CommitOptions options, boolean mayRebase)
      throws IOException, SQLException {
    files.requireWhole(
        added.values().stream()
            .flatMap(List::stream)
            .collect(toMap(WrittenFile::key, WrittenFile::bytes)));
    return commit.run(mayRebase, (stage, tip) -> build(stage, tip, options));
  }

  private Optional<VersionRecord> build(
      Stage stage, Optional<VersionRecord> tip, CommitOptions options)
      throws IOException, SQLException {
    Catalog before = tip.equals(read) ? start.catalog() : catalogOf(stage.open(), tip);
    List<CatalogState> states =
        tip.equals(read) ? List.of(start, start) : statesOf(start.catalog(), before);
    CatalogState now = states.get(1).renamed(Map.of());
    for (TableState was : states.get(0).tables()) {
      if (!stillFits(was, now)) {
        throw new StaleBaseException(
            "The table %s was changed meanwhile, and is now at %s"
                .formatted(
                    Text.quote(was.qualifiedName()), stage.versions().label(tip.orElseThrow())),
            "Nothing was published. Look at the table, and do it again if you still want to.");
      }
    }
    List<String> rebuilt = new ArrayList<>();
    for (String table : removed.keySet()) {
      if (now.ids().containsKey(table)) {
        now.loadFiles(table);
        if (now.table(table).files().keySet().stream().allMatch(this::isRemoved)) {
          rebuilt.add(table);
        }
      }
    }
    LakeState wanted = now.state().renamed(Map.of());
    wanted.files().keySet().removeIf(this::isRemoved);
    definitions.forEach(step -> step.accept(wanted));
    if (added.isEmpty() && wanted.equals(now.state())) {
      return Optional.empty();
    }
    Declared.followRenames(now.state(), wanted);
    Catalog next = stage.copy(before);
    Replay.ofEngine(next, now, wanted, added, repo.options().clock().instant());
    NewVersion version =
        new NewVersion(stage.versions(), options.author(), options.message())
            .noting(CommitNote.of(options).withRebuilt(rebuilt))
            .withHashes(hashes());
    tip.ifPresent(parent -> version.after(parent, before));
    return Optional.of(stage.add(version, next));
  }

  private boolean isRemoved(LakeState.FileId file) {
    return removed.getOrDefault(file.table(), Set.of()).contains(file.key());
  }

  /** Whether the steps mean for a table on the tip what they meant for it when it was read. */
  private boolean stillFits(TableState was, CatalogState now) {
    String uuid = was.uuid();
    boolean losesRows = dropped.contains(uuid) || removed.containsKey(uuid);
    if (!losesRows && !added.containsKey(uuid)) {
      return true;
    }
    TableState table = now.table(uuid);
    return now.state().tables().containsKey(uuid)
        && table.shape().equals(was.shape())
        && (!losesRows
            || (table.qualifiedName().equals(was.qualifiedName())
                && table.files().equals(was.files())));
  }

  @Override
  public void close() throws IOException, SQLException {
    open.close();
  }

  /** Call it before the folders are emptied. */
  void stopRenewing() {
    marks.stop();
  }
}
