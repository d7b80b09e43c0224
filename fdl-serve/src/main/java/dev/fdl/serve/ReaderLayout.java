package dev.fdl.serve;

import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefName;
import dev.fdl.store.Key;
import java.util.Set;
import java.util.regex.Pattern;

/** The keys that readers need. No other is served. */
final class ReaderLayout {
  private static final Set<Key> AT_ROOT = Set.of(Layout.CONFIG, Layout.HEAD, Layout.REF_INDEX);
  private static final Set<String> IN_VERSION =
      Set.of(Layout.RECORD, Layout.EXPIRED, Layout.MANIFEST, Layout.CATALOG, "metadata.db");

  /** A hidden file or folder, which a partition's {@code .column=value} is not. */
  private static final Pattern HIDDEN = Pattern.compile("(^|/)\\.[^/=]*(/|$)");

  private final String dataDir;

  ReaderLayout(String dataDir) {
    this.dataDir = dataDir;
  }

  boolean contains(Key key) {
    return isMutable(key) || isData(key) || isOfVersion(key);
  }

  static boolean isMutable(Key key) {
    return AT_ROOT.contains(key) || RefName.fromPath(key.path()).isPresent();
  }

  private boolean isData(Key key) {
    return key.path().startsWith(dataDir)
        && !HIDDEN.matcher(key.path().substring(dataDir.length())).find();
  }

  private static boolean isOfVersion(Key key) {
    return IN_VERSION.contains(key.name())
        && Layout.versionOf(key)
            .filter(id -> Layout.inVersion(id, key.name()).equals(key))
            .isPresent();
  }
}
