package dev.fdl.internal.transfer;

import static java.util.Objects.requireNonNull;

import dev.fdl.DamageException;
import dev.fdl.ExpiredException;
import dev.fdl.RefusedException;
import dev.fdl.VersionId;
import dev.fdl.common.text.Malformed;
import dev.fdl.internal.format.Manifest;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Requests;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Sweeps;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.Key;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;

/** Sends the data files that some versions name and the target lacks. */
final class TransferFiles {
  /** What a version says of a file: its hash or, if it has no manifest, its size. */
  private record Claim(Optional<String> sha256, OptionalLong size) {}

  private final Versions source;
  private final Versions target;
  private final FileCopier copier;
  private final Function<Key, Optional<Path>> copies;
  private final Map<Key, Claim> wanted = new ConcurrentSkipListMap<>();

  TransferFiles(
      Versions source, Versions target, FileCopier copier, Function<Key, Optional<Path>> copies) {
    this.copies = copies;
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
      // Without this check, a manifest could make the copy write one of the target's refs.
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

  /** Sends each wanted file that a listing does not show, and returns how many those were. */
  long sendAll(Collection<VersionId> targetTips) throws IOException {
    Set<Key> present = new HashSet<>();
    target
        .repo()
        .store()
        .list(
            target.repo().config().dataDir(),
            file -> {
              if (wanted.containsKey(file.key())) {
                present.add(file.key());
              }
            });
    return send(present, targetTips);
  }

  /**
   * Like {@link #sendAll}, but takes the files of some of the target's versions to be there, and
   * asks for each other one.
   */
  long sendBeyond(List<VersionId> bases, Collection<VersionId> targetTips) throws IOException {
    for (VersionId base : bases) {
      if (!wanted.isEmpty() && !target.isExpired(base)) {
        forget(wanted.keySet(), base);
      }
    }
    Storage repo = target.repo();
    return send(
        new HashSet<>(
            Requests.filter(repo, wanted.keySet(), key -> repo.store().stat(key).isPresent())),
        targetTips);
  }

  private long send(Set<Key> present, Collection<VersionId> targetTips) throws IOException {
    Storage repo = target.repo();
    Set<Key> absent = new LinkedHashSet<>(wanted.keySet());
    absent.removeAll(present);
    // What a ref of the target names need not be hashed again.
    for (VersionId tip : new LinkedHashSet<>(targetTips)) {
      forget(present, tip);
    }
    copier.forEach(
        present, "Checking earlier copies", key -> copier.requireSame(original(key, false), key));
    copier.forEach(absent, "Copying files", key -> copier.copy(original(key, true), key));
    present.addAll(absent);
    if (!present.isEmpty() && new Sweeps(repo).mayYetDelete(present)) {
      throw new RefusedException(
          "A prune of " + repo.store().location() + " may still delete files that this copy needs",
          "Let that prune finish, or run it again if it was cut short. Then run this again, an hour after the last prune.");
    }
    return absent.size();
  }

  private void forget(Set<Key> unchecked, VersionId id) throws IOException {
    if (unchecked.isEmpty()) {
      return;
    }
    try {
      VersionRecord published = target.get(id);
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

  private Original original(Key key, boolean needsSize) throws IOException {
    Claim claim = requireNonNull(wanted.get(key));
    Optional<Path> copy = copies.apply(key);
    if (copy.isPresent()) {
      return Original.of(copy.get(), claim.sha256());
    }
    Storage repo = source.repo();
    long size =
        claim.size().isPresent() || !needsSize
            ? claim.size().orElse(0)
            : repo.store().stat(key).orElseThrow(() -> Original.missing(repo.locate(key))).size();
    return Original.in(repo, key, size, claim.sha256());
  }
}
