package dev.fdl.internal.format;

import static java.util.stream.Collectors.joining;

import dev.fdl.FdlException;
import dev.fdl.VersionId;
import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.text.Text;
import dev.fdl.store.Key;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Where things are in a repository. */
public final class Layout {
  public static final String FORMAT = "0.1";

  public static final Key CONFIG = new Key("fdl.json");
  public static final Key HEAD = new Key("HEAD");
  public static final Key REF_INDEX = new Key("refs.json");
  public static final Key SWEEP = new Key("sweep.json");
  public static final Key ORIGIN = new Key("origin.json");

  public static final Key HISTORY = new Key("history.gz");
  public static final Key RECENT_HISTORY = new Key("history-recent.gz");

  public static final String REFS = "refs/";
  public static final String VERSIONS = "versions/";
  public static final String HOLDS = "holds/";
  public static final String SWEEPS = "sweeps/";
  public static final String UNPUSHED = "unpushed/";

  /** Ends the name of the mark beside the files that an engine is still writing. */
  public static final String WRITING = "writing";

  public static final String REPAIRS = "repairs/";
  public static final String NOTES = "ref-notes/";

  public static final String CATALOG = "ducklake.duckdb";
  public static final String MANIFEST = "manifest.sha256";
  public static final String RECORD = "version.json";
  public static final String EXPIRED = "expired.json";

  /** In a version of the Python tool: its catalog, and its tables with their keys. */
  static final String PYTHON_CATALOG = "metadata.db";

  public static final String PYTHON_TABLES = "tables.json";

  private static final String PAGES = "pages/";

  private Layout() {}

  /**
   * The folder for pages that show these versions' values. It lies in the first version's folder,
   * with one more level for each of the others.
   */
  public static String pagesFolder(List<VersionId> versions) {
    return VERSIONS
        + versions.get(0)
        + "/"
        + PAGES
        + versions.stream().skip(1).map(id -> id + "/").collect(joining());
  }

  /** The versions whose values a page shows. None for any other key. */
  public static List<VersionId> shownBy(Key key) {
    return versionOf(key).filter(id -> key.path().startsWith(pagesFolder(List.of(id)))).isEmpty()
        ? List.of()
        : Arrays.stream(key.path().split("/", -1))
            .filter(VersionId::isValid)
            .map(VersionId::new)
            .toList();
  }

  /** A tag's note tells what it first named. A branch has one only if a fetch made it. */
  public static Key noteOf(RefName ref) {
    return new Key(NOTES + ref.key().path().substring(REFS.length()).replace('/', '~'));
  }

  public static Key inVersion(VersionId id, String name) {
    return new Key(VERSIONS + id + "/" + name);
  }

  /** The version whose folder holds a key. */
  public static Optional<VersionId> versionOf(Key key) {
    String path = key.path();
    int end = VERSIONS.length() + 36;
    if (!path.startsWith(VERSIONS) || path.length() <= end || path.charAt(end) != '/') {
      return Optional.empty();
    }
    String id = path.substring(VERSIONS.length(), end);
    return VersionId.isValid(id) ? Optional.of(new VersionId(id)) : Optional.empty();
  }

  /**
   * Parses a file, and refuses it if this release does not know the major in its {@code fdl}
   * member.
   */
  public static JsonObject parseVersioned(byte[] bytes, String source) {
    JsonObject json = Json.parse(bytes, source);
    String format = json.get("fdl", String.class);
    if (!format.matches("\\d+(\\..*)?")) {
      throw json.malformed("fdl", "is not a format's number");
    } else if (!format.equals("0") && !format.startsWith("0.")) {
      throw new FdlException(
          source + " has format " + Text.quote(format) + ", and this fdl reads only 0.x",
          "Upgrade to a newer fdl.");
    }
    return json;
  }

  /** Whether fdl keeps its own files under this top-level name, on any file system. */
  static boolean isReserved(String name) {
    return switch (name) {
      case "fdl.json", "head", "refs", "refs.json", "versions" -> true;
      case "holds", "sweeps", "sweep.json", ".fdl-tmp" -> true;
      default -> false;
    };
  }
}
