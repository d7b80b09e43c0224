package dev.fdl.common.files;

import java.util.Locale;
import java.util.Set;

/** Knows the files that file managers and file servers leave in any folder that they open. */
public final class Clutter {
  private static final Set<String> NAMES =
      Set.of(".ds_store", ".directory", ".localized", "icon\r", "thumbs.db", "desktop.ini");

  private Clutter() {}

  /** Judges the last part of a path. */
  public static boolean is(String path) {
    String name = path.substring(path.lastIndexOf('/') + 1);
    return name.startsWith("._")
        || name.startsWith(".nfs")
        || name.startsWith(".fuse_hidden")
        || (name.length() < 12 && NAMES.contains(name.toLowerCase(Locale.ROOT)));
  }
}
