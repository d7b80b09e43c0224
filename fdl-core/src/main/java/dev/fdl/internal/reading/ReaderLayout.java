package dev.fdl.internal.reading;

import dev.fdl.FdlException;
import dev.fdl.VersionId;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.Key;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The keys that readers need. No other is served. */
final class ReaderLayout {
  private static final Set<Key> AT_ROOT =
      Set.of(
          Layout.CONFIG,
          Layout.HEAD,
          Layout.REF_INDEX,
          Layout.HISTORY,
          Layout.RECENT_HISTORY,
          Layout.SWEEP);
  private static final Set<String> IN_VERSION =
      Set.of(Layout.RECORD, Layout.EXPIRED, Layout.MANIFEST, Layout.CATALOG, Layout.PYTHON_TABLES);

  /** A hidden file or folder, which a partition's {@code .column=value} is not. */
  private static final Pattern HIDDEN = Pattern.compile("(^|/)\\.[^/=]*(/|$)");

  private final String dataDir;
  private final Versions versions;

  ReaderLayout(Storage repo) {
    this.dataDir = repo.config().dataDir();
    this.versions = repo.versions();
  }

  boolean contains(Key key) throws IOException {
    return isMutable(key) || isData(key) || isOfVersion(key);
  }

  private static boolean isMutable(Key key) {
    return AT_ROOT.contains(key)
        || RefName.fromPath(key.path()).isPresent()
        || key.path().startsWith(Layout.NOTES + "tags~");
  }

  private boolean isData(Key key) {
    return key.path().startsWith(dataDir)
        && !HIDDEN.matcher(key.path().substring(dataDir.length())).find();
  }

  private boolean isOfVersion(Key key) throws IOException {
    Optional<VersionId> id = Layout.versionOf(key);
    if (id.isEmpty()) {
      return false;
    }
    if (IN_VERSION.contains(key.name()) && Layout.inVersion(id.get(), key.name()).equals(key)) {
      return true;
    }
    // Other tools give a catalog or a manifest other names.
    try {
      return versions.find(id.get()).stream()
          .flatMap(record -> Stream.concat(Stream.of(record.catalog()), record.manifest().stream()))
          .anyMatch(part -> part.key().equals(key));
    } catch (FdlException namesNothing) {
      return false;
    }
  }
}
