package dev.fdl.internal.transfer;

import static java.util.stream.Collectors.toSet;

import dev.fdl.AdoptOptions;
import dev.fdl.CommitOptions;
import dev.fdl.FdlException;
import dev.fdl.Ref;
import dev.fdl.RefusedException;
import dev.fdl.RepoOptions;
import dev.fdl.VersionId;
import dev.fdl.internal.catalog.Catalog;
import dev.fdl.internal.catalog.Catalogs;
import dev.fdl.internal.format.Draft;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.io.Parallel;
import dev.fdl.internal.io.Scratch;
import dev.fdl.internal.io.Text;
import dev.fdl.internal.ops.EncryptedLakeException;
import dev.fdl.internal.ops.Init;
import dev.fdl.internal.ops.NewVersion;
import dev.fdl.internal.ops.Publish;
import dev.fdl.internal.repo.Repository;
import dev.fdl.internal.repo.Staged;
import dev.fdl.internal.repo.Versions;
import dev.fdl.internal.sql.Db;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;

/**
 * Makes a plain DuckLake the first version of a repository. All conversions happen on a copy of its
 * catalog, and nothing is written to the store until every one of its files has been found.
 */
public final class Adopt {
  /** The record's member that tells a repeated adoption from another history. */
  private static final String MARK = "adopted";

  private static final int LOOKUPS = 16;

  private final AdoptOptions options;
  private final Scratch scratch;
  private final CatalogCopy copy;
  private final String fingerprint;

  private Adopt(AdoptOptions options, Scratch scratch) throws IOException, SQLException {
    this.options = options;
    this.scratch = scratch;
    this.copy = new CatalogCopy(options.catalog(), scratch);
    this.fingerprint = copy.fingerprint();
  }

  public static Repository run(Store store, RepoOptions repoOptions, AdoptOptions options)
      throws IOException, SQLException {
    Draft.check(options.commit().author(), options.commit().message());
    Repository intended = Init.preview(store, options.dataDir(), repoOptions);
    intended.requireWritable(List.of());
    try (Scratch scratch = Scratch.create()) {
      return new Adopt(options, scratch).into(intended);
    }
  }

  private Repository into(Repository intended) throws IOException, SQLException {
    Optional<VersionRecord> earlier = earlierAdoption(intended);
    if (earlier.isPresent()) {
      Repository repo = Init.run(intended.store(), options.dataDir(), intended.options());
      Publish.create(repo.versions(), repo.refs().head(), earlier.get(), List.of());
      return repo;
    }
    if (!options.commit().allowEncrypted() && copy.isEncrypted()) {
      throw new EncryptedLakeException();
    }
    copy.migrate(intended);
    String dataPath = LakeData.asFolder(copy.setting("data_path").orElse("./"));
    List<Relocation.Move> moves = copy.edit(catalog -> relocate(catalog, dataPath));
    Repository repo;
    Map<Key, String> hashes;
    try (LakeData data = new LakeData(options, dataPath)) {
      requireApart(intended, data.folder());
      Map<Key, Original> files = find(intended, data, moves);
      repo = Init.run(intended.store(), options.dataDir(), intended.options());
      hashes = copyFiles(repo, files);
    }
    InlinedRows.flush(copy, repo);
    publish(repo, hashes);
    return repo;
  }

  /** A version that an earlier run made of the same lake. Refuses any other history. */
  private Optional<VersionRecord> earlierAdoption(Repository repo) throws IOException {
    Versions versions = repo.versions();
    Versions.Listing listing = versions.list();
    Set<VersionId> named = repo.refs().list().stream().map(Ref::version).collect(toSet());
    VersionRecord same = null;
    for (VersionId id : listing.recorded()) {
      VersionRecord version = versions.get(id);
      Object mark = version.json().members().get(MARK);
      boolean matches = fingerprint.equals(mark) && !listing.expired().contains(id);
      if (mark == null || (named.contains(id) && !matches)) {
        throw new RefusedException(
            repo.store().location() + " already has other versions, such as " + version,
            "Adopt the lake into a new or empty place.");
      }
      if (matches && (named.isEmpty() || named.contains(id))) {
        same = version;
      }
    }
    return Optional.ofNullable(same);
  }

  private static List<Relocation.Move> relocate(Db catalog, String dataPath) throws SQLException {
    // A table's own limit would outrank the working catalog's, and no commit takes inlined rows.
    catalog.execute("DELETE FROM ducklake_metadata WHERE key = 'data_inlining_row_limit'");
    return Relocation.apply(catalog, dataPath);
  }

  /** Each side's clean-up would take the other's files for garbage. */
  private static void requireApart(Repository repo, String lakeData) throws IOException {
    String ours = repo.dataPath();
    String real =
        ours.contains("://") ? ours : LakeData.asFolder(LakeData.real(Path.of(ours)).toString());
    if (real.startsWith(lakeData) || lakeData.startsWith(real)) {
      throw new FdlException(
          "The repository would share its data folder with the lake's, " + lakeData,
          "Put the repository in another place.");
    }
  }

  private static Map<Key, Original> find(
      Repository repo, LakeData data, List<Relocation.Move> moves) throws IOException {
    Map<Key, Original> files = new ConcurrentHashMap<>();
    Set<String> missing = new ConcurrentSkipListSet<>();
    Parallel.forEach(
        moves,
        LOOKUPS,
        repo.progress(),
        "Finding files",
        move ->
            data.find(move)
                .ifPresentOrElse(
                    file -> files.put(new Key(repo.config().dataDir() + move.to()), file),
                    () -> missing.add(data.moved(move.from()))));
    if (!missing.isEmpty()) {
      throw new FdlException(
          "The lake names files that are missing:" + Text.indentedList(missing),
          "If its data has moved, say where it is now (--from-data). Otherwise put them back.");
    }
    return files;
  }

  private static Map<Key, String> copyFiles(Repository repo, Map<Key, Original> files)
      throws IOException {
    Set<Key> present = new HashSet<>();
    repo.store().list(repo.config().dataDir(), file -> present.add(file.key()));
    FileCopier copier = new FileCopier(repo);
    Map<Key, String> hashes = new ConcurrentHashMap<>();
    boolean remote = files.values().stream().anyMatch(file -> !file.isLocal());
    Parallel.forEach(
        new TreeMap<>(files).entrySet(),
        remote ? LOOKUPS : repo.store().concurrency(),
        repo.progress(),
        "Copying files",
        file -> {
          Key key = file.getKey();
          if (present.contains(key)) {
            String sha256 = new CheckedBody(file.getValue()).sha256();
            copier.requireSame(key, sha256, file.getValue().name());
            hashes.put(key, sha256);
          } else {
            hashes.put(key, copier.copy(file.getValue(), key));
          }
        });
    return hashes;
  }

  private void publish(Repository repo, Map<Key, String> hashes) throws IOException, SQLException {
    Versions versions = repo.versions();
    CommitOptions commit = options.commit();
    Staged staged;
    try (Catalogs catalogs = Catalogs.open()) {
      Catalog frozen = copy.freeze(catalogs, scratch.resolve(Layout.CATALOG), repo);
      Draft draft =
          new Draft(
              List.of(),
              repo.options().clock().instant(),
              commit.author(),
              commit.message(),
              Map.of(MARK, fingerprint));
      staged = NewVersion.first(versions, frozen, draft, hashes);
    }
    Publish.create(versions, repo.refs().head(), staged.record(), List.of(staged));
  }
}
