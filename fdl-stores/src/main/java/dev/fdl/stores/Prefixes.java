package dev.fdl.stores;

import dev.fdl.FdlException;
import dev.fdl.store.Key;

/** Checks the folders that callers ask to list. */
final class Prefixes {
  private Prefixes() {}

  static boolean isValid(String folder) {
    return folder.isEmpty()
        || (folder.endsWith("/") && Key.isValid(folder.substring(0, folder.length() - 1)));
  }

  static String checked(String folder) {
    if (!isValid(folder)) {
      throw new FdlException(
          "\"" + folder + "\" is not a folder inside the repository",
          "Use a relative path that ends in \"/\", with no empty, \".\" or \"..\" part.");
    }
    return folder;
  }
}
