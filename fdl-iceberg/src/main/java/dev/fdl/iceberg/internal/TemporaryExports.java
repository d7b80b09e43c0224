package dev.fdl.iceberg.internal;

import static java.util.Objects.requireNonNull;

import dev.fdl.ExpiredException;
import dev.fdl.Progress;
import dev.fdl.Repo;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.exports.ExportedFile;
import dev.fdl.common.files.Scratch;
import dev.fdl.common.threads.Caches;
import dev.fdl.lake.LakeView;
import dev.fdl.lake.Table;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The tables that a server has been asked for, with their pieces in a temporary folder. Safe
 * between threads.
 */
public final class TemporaryExports implements Closeable {
  private static final int VERSIONS_KEPT = 32;

  /** A version, and those of its tables that have been exported, by uuid. */
  private record Shown(Version version, Contents contents, Map<String, ExportedTable> tables) {}

  private final Repo repo;
  private final Map<VersionId, Shown> shown = Caches.ofRecent(VERSIONS_KEPT);
  private volatile Map<Key, Set<Version>> owners = Map.of();
  private volatile @Nullable Scratch scratch;

  public TemporaryExports(Repo repo) {
    this.repo = repo;
  }

  public Contents contents(Version version) {
    return shown(version).contents();
  }

  private Shown shown(Version version) {
    if (repo.hosting().isExpired(version)) {
      throw new ExpiredException("Version " + version.label() + " has expired");
    }
    return shown.computeIfAbsent(
        version.id(),
        id -> {
          try (LakeView view = repo.read(version)) {
            return new Shown(version, Contents.of(view), new ConcurrentHashMap<>());
          }
        });
  }

  /** The key of a table's metadata. One table is exported at a time, which bounds the memory. */
  public Key metadata(Version version, Table table) throws IOException, SQLException {
    Shown own = shown(version);
    ExportedTable known = own.tables().get(table.uuid());
    return (known != null && owners.getOrDefault(known.metadata(), Set.of()).contains(own.version())
            ? known
            : export(own, table))
        .metadata();
  }

  private synchronized ExportedTable export(Shown own, Table table)
      throws IOException, SQLException {
    repo.hosting().requireNoHiddenFiles(own.version().id());
    if (scratch == null) {
      scratch = Scratch.create();
      Files.createDirectories(scratch.resolve(ExportedFile.SHARED));
    }
    Shelf shelf = new Shelf(this::keep);
    for (Shown other : all()) {
      if (repo.hosting().isExpired(other.version())) {
        shown.remove(other.version().id());
      } else {
        other
            .tables()
            .values()
            .forEach(
                earlier ->
                    shelf.remember(earlier.pieces(), piece -> Files.exists(pathOf(piece.key()))));
      }
    }
    try (LakeView view = repo.read(own.version());
        TableExporter exporter =
            new TableExporter(repo, own.version(), view, Place.WEB, shelf, Progress.none())) {
      ExportedTable made = exporter.export(table);
      own.tables().put(table.uuid(), made);
      shown.put(own.version().id(), own);
      return made;
    } finally {
      deleteUnneeded();
    }
  }

  private List<Shown> all() {
    // The map copies itself under its lock.
    return List.of(shown.values().toArray(new Shown[0]));
  }

  private void keep(Key key, Body body) throws IOException {
    if (!Files.exists(pathOf(key))) {
      try (InputStream in = body.open()) {
        Files.copy(in, pathOf(key));
      }
    }
  }

  private void deleteUnneeded() throws IOException {
    Map<Key, Set<Version>> needed = new HashMap<>();
    for (Shown one : all()) {
      one.tables().values().stream()
          .flatMap(table -> table.pieces().stream())
          .forEach(
              piece ->
                  needed.computeIfAbsent(piece.key(), key -> new HashSet<>()).add(one.version()));
    }
    owners = needed;
    try (DirectoryStream<Path> files =
        Files.newDirectoryStream(requireNonNull(scratch).resolve(ExportedFile.SHARED))) {
      for (Path file : files) {
        if (!needed.containsKey(new Key(ExportedFile.SHARED + file.getFileName()))) {
          Files.delete(file);
        }
      }
    }
  }

  private Path pathOf(Key key) {
    return requireNonNull(scratch).resolve(key.path());
  }

  /** A piece, for as long as a version that needs it has not expired. */
  public Optional<Path> file(Key key) {
    return owners.getOrDefault(key, Set.of()).stream().allMatch(repo.hosting()::isExpired)
        ? Optional.empty()
        : Optional.of(pathOf(key));
  }

  @Override
  public void close() throws IOException {
    if (scratch != null) {
      scratch.close();
    }
  }
}
