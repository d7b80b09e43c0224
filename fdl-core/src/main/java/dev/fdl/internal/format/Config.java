package dev.fdl.internal.format;

import dev.fdl.FdlException;
import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.text.Text;
import dev.fdl.store.Key;
import java.util.Optional;

/**
 * The content of {@code fdl.json}.
 *
 * @param readOnly whether it has the layout of the Python tool's later releases
 */
public record Config(Optional<String> id, String dataDir, boolean readOnly) {
  public static final String DEFAULT_DATA_DIR = "data/";
  private static final String PYTHON_DATA_DIR = "tables/";
  private static final String DATA_DIR_RULE =
      "parts of a-z, 0-9, \"_\", \".\" and \"-\", outside fdl's own folders";

  private record Stored(
      String fdl, Optional<String> id, Optional<String> dataDir, Optional<Boolean> writable) {}

  public static Config parse(byte[] bytes, String source) {
    JsonObject json = Layout.parseVersioned(bytes, source);
    Stored stored = json.as(Stored.class);
    String dataDir = stored.dataDir().orElse(PYTHON_DATA_DIR);
    if (!isDataDir(dataDir)) {
      throw json.malformed("data_dir", "must end in \"/\" and have " + DATA_DIR_RULE);
    }
    boolean python = dataDir.equals(PYTHON_DATA_DIR) && !stored.writable().orElse(false);
    return new Config(stored.id(), dataDir, python);
  }

  /** Checks a folder name that a user gave, and adds its final slash. */
  public static String dataDir(String typed) {
    String dataDir = typed.endsWith("/") ? typed : typed + "/";
    // Earlier releases let these through, so a stored repository may have one.
    boolean isTaken =
        dataDir.matches("(unpushed|repairs|ref-notes|origin\\.json|history(-recent)?\\.gz)/.*");
    if (isTaken || !isDataDir(dataDir)) {
      throw new FdlException(
          Text.quote(typed) + " cannot be the data folder",
          "Use a relative path with " + DATA_DIR_RULE + ".");
    }
    return dataDir;
  }

  private static boolean isDataDir(String path) {
    return path.matches("[a-z0-9_./-]{1,255}/")
        && Key.isValid(path.substring(0, path.length() - 1))
        && !Layout.isReserved(path.substring(0, path.indexOf('/')));
  }

  public byte[] toBytes() {
    boolean looksReadOnly = dataDir.equals(PYTHON_DATA_DIR);
    Optional<Boolean> writable = looksReadOnly && !readOnly ? Optional.of(true) : Optional.empty();
    return Json.bytes(new Stored(Layout.FORMAT, id, Optional.of(dataDir), writable));
  }
}
