package dev.fdl.internal.transfer.adopt;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.fdl.AdoptOptions;
import dev.fdl.EncryptedLakeException;
import dev.fdl.FdlException;
import dev.fdl.Ref;
import dev.fdl.RefusedException;
import dev.fdl.RepoOptions;
import dev.fdl.VersionId;
import dev.fdl.common.files.Scratch;
import dev.fdl.common.text.Text;
import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.ducklake.adopt.CatalogCopy;
import dev.fdl.internal.ducklake.adopt.InlinedFlush;
import dev.fdl.internal.ducklake.adopt.Relocation;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.state.Declared;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.Refusals;
import dev.fdl.internal.ops.Init;
import dev.fdl.internal.publish.CommitLoop;
import dev.fdl.internal.publish.NewVersion;
import dev.fdl.internal.publish.Publish;
import dev.fdl.internal.publish.Stage;
import dev.fdl.internal.storage.Refs;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.internal.transfer.FileCopier;
import dev.fdl.internal.transfer.Original;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;

/**
 * Makes a plain DuckLake the first version of a repository. All conversions happen on a copy of its
 * catalog, and nothing is written to the store until every one of its files has been found.
 */
public final class Adopt {
  /** The record's member that tells a repeated adoption from another history. */
  private record Mark(Optional<String> adopted) {}

  private static final int LOOKUPS = 16;

  private final AdoptOptions options;

  private final LakeSource source;
  private final CatalogCopy copy;
  private final String fingerprint;

  private Adopt(AdoptOptions options, LakeSource source) throws SQLException {
    this.source = source;
    this.options = options;

    this.copy = source.catalog();
    this.fingerprint = copy.fingerprint();
  }

  public static Storage run(Store store, RepoOptions repoOptions, AdoptOptions options)
      throws IOException, SQLException {
    options.commit().requireValid();
    Storage intended = Init.preview(store, repoOptions);
    intended.requireWritable(List.of());
    Optional<Store> other = options.repository();
    try (Scratch scratch = Scratch.create();
        LakeSource source =
            other.isPresent()
                ? new RepositoryTip(Storage.open(other.get(), repoOptions), scratch)
                : new LakeData(options, scratch)) {
      return new Adopt(options, source).into(intended);
    }
  }

  private Storage into(Storage intended) throws IOException, SQLException {
    Optional<VersionRecord> earlier = earlierAdoption(intended);
    if (earlier.isPresent()) {
      Storage repo = Init.run(intended.store(), intended.options());
      Publish.name(repo.versions(), repo.refs().head(), earlier.get());
      return repo;
    }
    if (!options.commit().allowEncrypted() && copy.isEncrypted()) {
      throw new EncryptedLakeException();
    }
    copy.migrate(intended.engines());
    Declared declared = declarations();
    List<Relocation.Move> moves =
        copy.edit(catalog -> Relocation.apply(catalog, source.dataPath()));
    requireApart(intended, source.folder());
    Map<Key, Original> files = find(intended, source, moves);
    Storage repo = Init.run(intended.store(), intended.options());
    Map<Key, String> hashes = copyFiles(repo, files);
    InlinedFlush.flush(copy, repo.engines(), repo.dataPath());
    InlinedFlush.requireNoDoubledRows(copy);
    return CommitLoop.run(
        options.runsChecks() ? repo : repo.withoutChecks(),
        stage -> {
          stage(stage, hashes, declared);
          return () -> repo;
        });
  }

  private Declared declarations() throws IOException, SQLException {
    Map<String, List<String>> keys = source.keys();
    return copy.edit(catalog -> Declared.read(catalog).withKeys(catalog, keys));
  }

  /** A version that an earlier run made of the same lake. Refuses any other history. */
  private Optional<VersionRecord> earlierAdoption(Storage repo) throws IOException {
    Versions versions = repo.versions();
    Versions.Listing listing = versions.list();
    Set<VersionId> named = repo.refs().list().stream().map(Ref::version).collect(toSet());
    VersionRecord same = null;
    for (VersionId id : listing.recorded()) {
      VersionRecord version = versions.get(id);
      Optional<String> mark = version.json().asLenient(Mark.class).adopted();
      boolean matches = mark.equals(Optional.of(fingerprint)) && !listing.expired().contains(id);
      if (mark.isEmpty() || (named.contains(id) && !matches)) {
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

  /** Refuses a shared data folder: the lake and the repository would delete each other's files. */
  private static void requireApart(Storage repo, String lakeData) throws IOException {
    String real = LakeData.realFolder(repo);
    if (real.startsWith(lakeData) || lakeData.startsWith(real)) {
      throw new FdlException(
          "The repository would share its data folder with the lake's, " + lakeData,
          "Put the repository in another place.");
    }
  }

  private static Map<Key, Original> find(Storage repo, LakeSource data, List<Relocation.Move> moves)
      throws IOException {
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
          data.hintForMissing());
    }
    return files;
  }

  private static Map<Key, String> copyFiles(Storage repo, Map<Key, Original> files)
      throws IOException {
    Set<Key> present = new HashSet<>(repo.keys(repo.config().dataDir()));

    Map<Key, String> hashes = new ConcurrentHashMap<>();
    boolean remote = files.values().stream().anyMatch(file -> !file.isLocal());
    FileCopier copier = new FileCopier(repo, remote ? LOOKUPS : repo.store().concurrency());
    copier.forEach(
        new TreeSet<>(files.keySet()),
        "Copying files",
        key -> {
          Original file = requireNonNull(files.get(key));
          hashes.put(
              key, present.contains(key) ? copier.requireSame(file, key) : copier.copy(file, key));
        });
    return hashes;
  }

  private void stage(Stage stage, Map<Key, String> hashes, Declared declared)
      throws IOException, SQLException {
    Versions versions = stage.versions();
    Storage repo = versions.repo();
    RefName branch = repo.refs().head();
    Optional<Refs.Tip> rival = repo.refs().read(branch);
    if (rival.isPresent()) {
      throw Refusals.exists(versions, branch, versions.get(rival.get().id()));
    }
    Catalog frozen =
        copy.freeze(stage.catalogs(), stage.newCatalog(), repo.dataPath(), repo.progress());
    declared.writeTo(frozen);
    stage.add(
        new NewVersion(versions, options.commit().author(), options.commit().message())
            .noting(new Mark(Optional.of(fingerprint)))
            .withHashes(hashes),
        frozen);
    stage.publishOn(branch, Optional.empty());
  }
}
