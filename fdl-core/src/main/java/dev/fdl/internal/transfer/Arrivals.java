package dev.fdl.internal.transfer;

import dev.fdl.RefusedException;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.format.Digest;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.Manifest;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.reading.DraftFiles;
import dev.fdl.internal.reading.OpenVersions;
import dev.fdl.internal.storage.Staged;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.Key;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Lets another repository's versions be read as ours before any is stored, from hashed copies on
 * this machine.
 */
public final class Arrivals {
  private final Versions source;
  private final Versions versions;
  private final OpenVersions open;
  private final DraftFiles drafts;
  private final Map<Key, Path> parts = new ConcurrentHashMap<>();

  /** The copies last as long as {@code open} and the drafts. */
  public Arrivals(Versions source, Versions versions, OpenVersions open, DraftFiles drafts) {
    this.source = source;
    this.versions = versions;
    this.open = open;
    this.drafts = drafts;
  }

  /** Downloads a version's catalog and manifest, and returns the catalog's file. */
  public Path add(VersionRecord version) throws IOException {
    Path folder = Files.createDirectory(open.scratch("arrived-" + version.id()));
    source.downloadAll(version, folder);
    Staged copy = Staged.read(folder, version.id());
    versions.remember(copy);
    source.remember(copy);
    parts.put(version.catalog().key(), folder.resolve(Layout.CATALOG));
    version
        .manifest()
        .ifPresent(manifest -> parts.put(manifest.key(), folder.resolve(Layout.MANIFEST)));
    return folder.resolve(Layout.CATALOG);
  }

  /**
   * What a version that was added says of each data file that none of these has with the same hash.
   */
  public Map<Key, Original> filesBeyond(VersionRecord version, List<Manifest> known)
      throws IOException {
    Optional<Manifest> manifest = versions.manifest(version);
    Map<Key, Original> files = new TreeMap<>();
    versions
        .sizes(version)
        .forEach(
            (key, size) -> {
              Optional<String> hash = manifest.map(own -> own.hashOf(key));
              if (known.stream()
                  .noneMatch(other -> hash.isPresent() && hash.get().equals(other.hashOf(key)))) {
                files.put(key, Original.in(source.repo(), key, size, hash));
              }
            });
    return files;
  }

  /**
   * Downloads those of some data files that the repository lacks. It refuses one that would take
   * the name of another.
   */
  public void add(Map<Key, Original> files) throws IOException {
    Storage repo = versions.repo();
    Path folder = drafts.folder();
    Parallel.forEach(
        files.entrySet(),
        source.repo().store().concurrency(),
        repo.progress(),
        "Downloading files",
        file -> {
          Optional<Digest> ours = repo.digest(file.getKey());
          Original original = file.getValue();
          if (ours.isEmpty() && drafts.find(file.getKey()).isEmpty()) {
            Path copy =
                folder.resolve(file.getKey().path().substring(repo.config().dataDir().length()));
            Files.createDirectories(LocalFiles.parent(copy));
            try (InputStream in = new CheckedBody(original).open()) {
              Files.copy(in, copy);
            }
          } else if (!original
              .sha256()
              .orElse("")
              .equals(
                  ours.isPresent()
                      ? ours.get().sha256()
                      : drafts.hashes(List.of(file.getKey())).get(file.getKey()))) {
            throw new RefusedException(
                "%s has the name of another file, which it must not replace"
                    .formatted(original.name()),
                "Nothing has changed. Its author must add those rows under another name.");
          }
        });
  }

  Optional<Path> find(Key key) {
    return key.path().startsWith(Layout.VERSIONS)
        ? Optional.ofNullable(parts.get(key))
        : drafts.find(key);
  }
}
