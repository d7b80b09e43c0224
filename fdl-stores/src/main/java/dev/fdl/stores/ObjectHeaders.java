package dev.fdl.stores;

import dev.fdl.store.Key;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The HTTP headers that an object is stored with, for readers and the caches before them. */
final class ObjectHeaders {
  private static final Pattern MOVES =
      Pattern.compile("(?s)HEAD|history(-recent)?\\.gz|refs\\.json|sweep\\.json|(refs|holds)/.*");
  private static final Pattern IMMUTABLE =
      Pattern.compile("versions/[^/]+/(ducklake\\.duckdb|manifest\\.sha256)");
  private static final Pattern PAGE =
      Pattern.compile("(index|site/[^/]+|versions/[^/]+/pages/.+)\\.html");
  private static final Pattern TEXT = Pattern.compile("(?s)HEAD|(refs|holds)/.*|.*\\.sha256");

  private ObjectHeaders() {}

  /** Whether the file changes in place, so that no cache may answer for it. */
  static boolean moves(Key key) {
    return MOVES.matcher(key.path()).matches();
  }

  static @Nullable String cacheControl(Key key) {
    if (moves(key)) {
      return "no-store";
    }
    if (PAGE.matcher(key.path()).matches()) {
      return "no-cache";
    }
    return IMMUTABLE.matcher(key.path()).matches() ? "max-age=31536000, immutable" : null;
  }

  static String contentType(Key key) {
    if (TEXT.matcher(key.path()).matches()) {
      return "text/plain; charset=utf-8";
    }
    if (PAGE.matcher(key.path()).matches()) {
      return "text/html; charset=utf-8";
    }
    return key.path().endsWith(".json") ? "application/json" : "application/octet-stream";
  }
}
