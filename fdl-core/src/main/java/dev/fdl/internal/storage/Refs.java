package dev.fdl.internal.storage;

import dev.fdl.Ref;
import dev.fdl.VersionId;
import dev.fdl.common.text.Malformed;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefFile;
import dev.fdl.internal.format.RefName;
import dev.fdl.store.Key;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Reads branches, tags and {@code HEAD}, always from the store. */
public final class Refs {
  /** A ref's version, and the ETag that a swap needs. */
  public record Tip(VersionId id, String etag) {}

  private final Storage repo;

  Refs(Storage repo) {
    this.repo = repo;
  }

  /** The default branch. It need not exist yet. */
  public RefName head() throws IOException {
    return repo.store()
        .read(Layout.HEAD, RefFile.MAX_BYTES)
        .map(file -> RefFile.parseHead(file.bytes(), repo.locate(Layout.HEAD)))
        .orElse(RefName.MAIN);
  }

  public Optional<Tip> read(RefName ref) throws IOException {
    return read(ref.key());
  }

  /** Reads any file that holds one version id. */
  public Optional<Tip> read(Key key) throws IOException {
    try {
      return repo.store()
          .read(key, RefFile.MAX_BYTES)
          .map(file -> new Tip(RefFile.parse(file.bytes(), repo.locate(key)), file.etag()));
    } catch (Malformed e) {
      if (key.path().startsWith(Layout.REFS) && RefName.fromPath(key.path()).isEmpty()) {
        // No ref can have this name, so another program left it.
        return Optional.empty();
      }
      throw e;
    }
  }

  /** Reads a ref again, and tells whether it still names this version. */
  public boolean stillNames(Key ref, VersionId id) throws IOException {
    return read(ref).filter(tip -> tip.id().equals(id)).isPresent();
  }

  /** The names of all branches, then of all tags, each sorted. */
  public List<RefName> names() throws IOException {
    return repo.keys(Layout.REFS).stream()
        .sorted()
        .distinct()
        .flatMap(key -> RefName.fromPath(key.path()).stream())
        .toList();
  }

  public boolean canList() throws IOException {
    return Requests.ifVisible(() -> Optional.of(names())).isPresent();
  }

  /** Like {@link #names}, but from the index if the store will not list. Not for writers. */
  public List<RefName> visibleNames() throws IOException {
    try {
      return names();
    } catch (StoreException.Denied mayNotList) {
      return new RefIndex(repo).names();
    }
  }

  /** All branches, then all tags, for a reader. */
  public List<Ref> list() throws IOException {
    return read(visibleNames());
  }

  /** Those of these refs that exist. */
  public List<Ref> read(List<RefName> names) throws IOException {
    return read(names, OnDamage.FAIL);
  }

  public List<Ref> read(List<RefName> names, OnDamage onDamage) throws IOException {
    return Requests.findEach(repo, names, name -> read(name, onDamage).map(name::at))
        .values()
        .stream()
        .sorted(Comparator.comparing(Ref::path))
        .toList();
  }

  private Optional<VersionId> read(RefName ref, OnDamage onDamage) throws IOException {
    try {
      return read(ref).map(Tip::id);
    } catch (Malformed e) {
      onDamage.found(ref.key(), e);
      return Optional.empty();
    }
  }

  /** All the branches and tags that are not damaged. The store must allow listing. */
  public List<Ref> listSound() throws IOException {
    return read(names(), OnDamage.SKIP);
  }

  /** Empty if the ref is absent or damaged. */
  public Optional<VersionId> readIfSound(RefName ref) throws IOException {
    return read(ref, OnDamage.SKIP);
  }
}
