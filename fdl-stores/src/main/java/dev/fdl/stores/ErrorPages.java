package dev.fdl.stores;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Recognizes the web page that many hosts send, with status 200, for a missing file. Its type alone
 * does not tell: some hosts call every file HTML whose name has no known ending.
 */
final class ErrorPages {
  private static final int SNIFFED_BYTES = 128;
  private static final String START = "(?s)(\u00ef\u00bb\u00bf)?\\s*";
  private static final Pattern PAGE = Pattern.compile("(?i)" + START + "<(!doctype html|html)");

  /** How refs, records, manifests, data files, catalogs and deletion vectors begin. */
  private static final Pattern REPOSITORY_FILE =
      Pattern.compile(
          START
              + "(ref:|\\{|\\\\?\\p{XDigit}{8}|PAR[1E]|PFA1|SQLite format)|(?s:.{8}DUCK|.{4}\u00d1\u00d39d)");

  private ErrorPages() {}

  /** The body of a reply that holds a whole file, or empty if it holds such a page. */
  static Optional<InputStream> fileIn(HttpURLConnection reply) throws IOException {
    InputStream body = Download.ofLength(reply.getContentLengthLong(), reply.getInputStream());
    InputStream in = new BufferedInputStream(body, SNIFFED_BYTES);
    in.mark(SNIFFED_BYTES);
    String start = new String(in.readNBytes(SNIFFED_BYTES), StandardCharsets.ISO_8859_1);
    in.reset();
    if (claimsHtml(reply)
        ? !REPOSITORY_FILE.matcher(start).lookingAt()
        : PAGE.matcher(start).lookingAt()) {
      in.close();
      return Optional.empty();
    }
    return Optional.of(in);
  }

  static boolean claimsHtml(HttpURLConnection reply) {
    return String.valueOf(reply.getContentType()).toLowerCase(Locale.ROOT).contains("html");
  }
}
