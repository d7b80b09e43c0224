package dev.fdl.serve.internal.pages;

import dev.fdl.Repo;
import dev.fdl.VersionId;
import dev.fdl.common.text.WebAddress;
import dev.fdl.lake.Named;
import dev.fdl.serve.internal.history.Timeline;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;

/** Where the pages are, from the repository's root. They are the same served and written. */
public final class PagePaths {
  public static final String INDEX = "index.html";
  public static final String FOLDER = "site/";
  public static final String HTML = ".html";

  private static final Pattern HISTORY =
      Pattern.compile("site/history-([2-9]|[1-9]\\d{1,7})\\.html");
  private static final Pattern VERSION = Pattern.compile("site/(.{36})\\.html");
  private static final Pattern BRANCH = Pattern.compile("site/branch-[^/]+\\.html");
  private static final Pattern ROWS = Pattern.compile("versions/([^/]{36})/pages/.+");
  private static final Pattern TABLE = Pattern.compile("versions/(.+)/pages/([^/]+)");
  private static final int MAX_NAME = 60;

  private PagePaths() {}

  /** Pages count from 1. */
  public static String history(int page) {
    return page == 1 ? INDEX : FOLDER + "history-" + page + HTML;
  }

  public static String version(VersionId id) {
    return FOLDER + id + HTML;
  }

  public static String branch(String name) {
    return FOLDER + "branch-" + fileName(name) + HTML;
  }

  /** Without an ending, since a table's page and its downloads differ only in that. */
  static String table(VersionId id, Named table) {
    return Repo.pagesFolder(List.of(id)) + fileName(table.schema()) + "." + fileName(table.name());
  }

  /** Safe in a URL and on any file system. A hash tells apart the names that had to change. */
  public static String fileName(String name) {
    String plain = name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9_-]+", "-");
    return plain.equals(name) && name.length() <= MAX_NAME
        ? name
        : plain.substring(0, Math.min(MAX_NAME, plain.length()))
            + "~"
            + DigestUtils.sha256Hex(name).substring(0, 12);
  }

  public static boolean isPage(String path) {
    return historyPage(path).isPresent() || isOfVersionOrBranch(path) || rowsOf(path).isPresent();
  }

  public static boolean isOfVersionOrBranch(String path) {
    return versionOf(path).isPresent() || isBranch(path);
  }

  /** Whether it has the form of a table's page or download, with any word for the version. */
  public static boolean isOfTable(String path) {
    return TABLE.matcher(path).matches();
  }

  /**
   * Puts its version's id in the place of a ref's name in the path of a table's page or download.
   */
  public static String pinned(String path, Timeline timeline) {
    Matcher parts = TABLE.matcher(path);
    if (!parts.matches() || rowsOf(path).isPresent()) {
      return path;
    }
    String name =
        parts.group(1).equals("HEAD")
            ? timeline.history().defaultBranch()
            : WebAddress.decoded(parts.group(1));
    return timeline.history().refs().stream()
        .filter(ref -> ref.name().equals(name))
        .findFirst()
        .map(ref -> Repo.pagesFolder(List.of(ref.version())) + parts.group(2))
        .orElse(path);
  }

  /** The way from a page back to the repository's root. */
  public static String rootFrom(String path) {
    int depth = (int) path.chars().filter(c -> c == '/').count();
    return depth == 0 ? "./" : "../".repeat(depth);
  }

  static boolean isBranch(String path) {
    return BRANCH.matcher(path).matches();
  }

  static OptionalInt historyPage(String path) {
    Matcher later = HISTORY.matcher(path);
    if (later.matches()) {
      return OptionalInt.of(Integer.parseInt(later.group(1)));
    }
    return path.equals(INDEX) ? OptionalInt.of(1) : OptionalInt.empty();
  }

  static Optional<VersionId> versionOf(String path) {
    return idIn(VERSION.matcher(path));
  }

  /** The version whose rows a page or a download holds. */
  public static Optional<VersionId> rowsOf(String path) {
    return idIn(ROWS.matcher(path));
  }

  private static Optional<VersionId> idIn(Matcher path) {
    return path.matches() && VersionId.isValid(path.group(1))
        ? Optional.of(new VersionId(path.group(1)))
        : Optional.empty();
  }
}
