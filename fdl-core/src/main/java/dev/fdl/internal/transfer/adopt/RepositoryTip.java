package dev.fdl.internal.transfer.adopt;

import dev.fdl.FdlException;
import dev.fdl.common.files.Scratch;
import dev.fdl.internal.ducklake.adopt.CatalogCopy;
import dev.fdl.internal.ducklake.adopt.Relocation;
import dev.fdl.internal.format.Manifest;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.reading.PythonKeys;
import dev.fdl.internal.storage.Refs;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.internal.transfer.Original;
import dev.fdl.store.Key;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The version of a repository's default branch, as a lake to adopt. */
final class RepositoryTip implements LakeSource {
  private final Storage repo;
  private final VersionRecord version;
  private final Optional<Manifest> manifest;
  private final CatalogCopy catalog;

  RepositoryTip(Storage repo, Scratch scratch) throws IOException, SQLException {
    this.repo = repo;
    Versions versions = repo.versions();
    Optional<Refs.Tip> tip = repo.refs().read(repo.refs().head());
    if (tip.isEmpty()) {
      throw new FdlException(
          repo.store().location() + " has no version to adopt",
          "Start an empty repository instead.");
    }
    this.version = versions.requireLive(versions.get(tip.get().id()));
    this.manifest = versions.manifest(version);
    this.catalog =
        new CatalogCopy(
            versions.download(version, version.catalog(), scratch.resolve("tip.db")), scratch);
  }

  @Override
  public CatalogCopy catalog() {
    return catalog;
  }

  @Override
  public String dataPath() {
    return repo.dataPath();
  }

  @Override
  public String folder() throws IOException {
    return LakeData.realFolder(repo);
  }

  /** Finds a file only inside the repository, so its catalog cannot make fdl copy any other. */
  @Override
  public Optional<Original> find(Relocation.Move move) throws IOException {
    String path =
        move.from().startsWith(dataPath())
            ? move.from().substring(repo.store().location().length())
            : "";
    if (!Key.isValid(path)) {
      return Optional.empty();
    }
    Key key = new Key(path);
    Optional<String> sha256 = manifest.map(files -> files.hashOf(key));
    return repo.store().stat(key).map(found -> Original.in(repo, key, move.size(), sha256));
  }

  @Override
  public String hintForMissing() {
    return "Put them back in " + dataPath() + ", and run this again.";
  }

  @Override
  public Map<String, List<String>> keys() throws IOException {
    return PythonKeys.of(repo, version);
  }

  /** The store is the caller's. */
  @Override
  public void close() {}
}
