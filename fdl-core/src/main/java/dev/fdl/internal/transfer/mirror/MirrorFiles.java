package dev.fdl.internal.transfer.mirror;

import static java.util.Objects.requireNonNull;

import dev.fdl.DamageException;
import dev.fdl.ExpiredException;
import dev.fdl.RefusedException;
import dev.fdl.common.text.Malformed;
import dev.fdl.internal.format.Manifest;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Sweeps;
import dev.fdl.internal.storage.Versions;
import dev.fdl.internal.transfer.FileCopier;
import dev.fdl.internal.transfer.Original;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;

/** Sends the data files that some versions name and the target lacks. */
final class MirrorFiles {
  /** What a version says of a file: its hash or, if it has no manifest, its size. */
  private record Claim(Optional<String> sha256, OptionalLong size) {}

  private final Versions source;
  private final Versions target;
  private final FileCopier copier;
  private final Map<Key, Claim> wanted = new ConcurrentSkipListMap<>();

  MirrorFiles(Versions source, Versions target, FileCopier copier) {
    this.source = source;
    this.target = target;
    this.copier = copier;
  }

  void want(VersionRecord version) throws IOException {
    Optional<Manifest> manifest = source.manifest(version);
    if (manifest.isEmpty()) {
      for (Map.Entry<Key, Long> file : source.sizes(version).entrySet()) {
        wanted.putIfAbsent(
            file.getKey(), new Claim(Optional.empty(), OptionalLong.of(file.getValue())));
      }
      return;
    }
    Set<Key> keys = manifest.get().keys();
    keys.remove(version.catalog().key());
    for (Key key : keys) {
      // Without this check, a manifest could make the mirror write one of the target's refs.
      if (!key.path().startsWith(source.repo().config().dataDir())) {
        throw Malformed.file(
            source.repo().locate(version.manifest().orElseThrow().key()),
            "it lists " + key + ", which is no data file");
      }
      Claim claim =
          new Claim(Optional.ofNullable(manifest.get().hashOf(key)), OptionalLong.empty());
      Claim earlier = wanted.put(key, claim);
      if (earlier != null && earlier.sha256().isPresent() && !earlier.equals(claim)) {
        throw new DamageException(
            source.repo().locate(key) + " has been overwritten: two versions give it two hashes");
      }
    }
  }

  /**
   * Sends the wanted files, and returns how many were sent.
   *
   * @param published versions that the target's refs name, whose files need not be hashed again
   */
  long send(Collection<VersionRecord> published) throws IOException {
    Storage repo = target.repo();
    Set<Key> present = new HashSet<>();
    repo.store()
        .list(
            repo.config().dataDir(),
            file -> {
              if (wanted.containsKey(file.key())) {
                present.add(file.key());
              }
            });
    Set<Key> absent = new LinkedHashSet<>(wanted.keySet());
    absent.removeAll(present);
    for (VersionRecord version : published) {
      forget(present, version);
    }
    copier.forEach(
        present, "Checking earlier copies", key -> copier.requireSame(original(key), key));
    copier.forEach(absent, "Copying files", key -> copier.copy(original(key), key));
    present.addAll(absent);
    if (!present.isEmpty() && new Sweeps(repo).mayYetDelete(present)) {
      throw new RefusedException(
          "A prune of " + repo.store().location() + " may still delete files that this copy needs",
          "Let that prune finish, or run it again if it was cut short. Then mirror again, an hour after the last prune.");
    }
    return absent.size();
  }

  private void forget(Set<Key> unchecked, VersionRecord published) throws IOException {
    if (unchecked.isEmpty()) {
      return;
    }
    try {
      Optional<Manifest> manifest = target.manifest(published);
      for (Key key : target.files(published)) {
        Claim claim = wanted.get(key);
        if (claim != null
            && (claim.sha256().isEmpty()
                || claim.sha256().equals(manifest.map(m -> m.hashOf(key))))) {
          unchecked.remove(key);
        }
      }
    } catch (DamageException | ExpiredException vouchesForNothing) {
      // A version that cannot be read vouches for no file, so its files are hashed.
    }
  }

  private Original original(Key key) throws IOException {
    Claim claim = requireNonNull(wanted.get(key));
    Store store = source.repo().store();
    String name = source.repo().locate(key);
    long size =
        claim.size().isPresent()
            ? claim.size().getAsLong()
            : store.stat(key).orElseThrow(() -> Original.missing(name)).size();
    return Original.in(source.repo(), key, size, claim.sha256());
  }
}
