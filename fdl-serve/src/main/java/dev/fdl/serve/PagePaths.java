package dev.fdl.serve;

import dev.fdl.VersionId;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where the pages are, from the repository's root. They are the same served and written. */
final class PagePaths {
  static final String INDEX = "index.html";
  static final String FOLDER = "site/";

  private static final Pattern HISTORY =
      Pattern.compile("site/history-([2-9]|[1-9]\\d{1,7})\\.html");
  private static final Pattern VERSION = Pattern.compile("site/(.{36})\\.html");

  private PagePaths() {}

  /** Pages count from 1. */
  static String history(int page) {
    return page == 1 ? INDEX : FOLDER + "history-" + page + ".html";
  }

  static String version(VersionId id) {
    return FOLDER + id + ".html";
  }

  static boolean isPage(String path) {
    return historyPage(path).isPresent() || versionOf(path).isPresent();
  }

  static OptionalInt historyPage(String path) {
    Matcher later = HISTORY.matcher(path);
    if (later.matches()) {
      return OptionalInt.of(Integer.parseInt(later.group(1)));
    }
    return path.equals(INDEX) ? OptionalInt.of(1) : OptionalInt.empty();
  }

  static Optional<VersionId> versionOf(String path) {
    Matcher page = VERSION.matcher(path);
    return page.matches() && VersionId.isValid(page.group(1))
        ? Optional.of(new VersionId(page.group(1)))
        : Optional.empty();
  }

  /** The relative link from a page to the root. */
  static String rootFrom(String path) {
    return path.equals(INDEX) ? "./" : "../";
  }
}
