package dev.fdl.spark.internal.lake;

import dev.fdl.FdlException;
import dev.fdl.lake.LakeView;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Keeps the views of the last few versions open, for the whole process: Spark never says when it is
 * done with a catalog or a table.
 */
final class OpenViews {
  private static final int KEPT = 4;

  /** The least recently used first. */
  private static final Map<LakeVersion, LakeView> OPEN = new LinkedHashMap<>(16, 0.75f, true);

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> closeDownTo(0), "fdl-catalogs"));
  }

  /** Must not keep the view, which may be closed as soon as it returns. */
  interface Query<T> {
    T ask(LakeView lake) throws SQLException;
  }

  private OpenViews() {}

  static synchronized <T> T ask(LakeVersion version, Query<T> query) throws SQLException {
    LakeView lake = OPEN.get(version);
    if (lake == null) {
      closeDownTo(KEPT - 1);
      lake = version.repo().read(version.version());
      OPEN.put(version, lake);
    }
    return query.ask(lake);
  }

  private static synchronized void closeDownTo(int size) {
    for (Iterator<LakeView> oldest = OPEN.values().iterator();
        OPEN.size() > size;
        oldest.remove()) {
      try {
        oldest.next().close();
      } catch (FdlException leftInTempFolder) {
        // It was only read, and no query should fail over it.
      }
    }
  }
}
