package dev.fdl.serve;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Optional;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * The last line of a page that fdl wrote. It holds the hash of all before it, so an edited page is
 * no longer fdl's, and no list of files has to stay in step through a crash.
 *
 * @param source the hash of what the page was made from
 */
record Seal(String source) {
  private static final String START = "<!-- fdl site ";
  private static final String END = " -->\n";

  /** Empty unless fdl wrote exactly this, apart from its line ends. */
  static Optional<Seal> of(byte[] file) {
    String text = new String(file, UTF_8).replace("\r\n", "\n");
    int start = text.lastIndexOf(START);
    int space = start < 0 ? -1 : text.indexOf(' ', start + START.length());
    if (space < 0) {
      return Optional.empty();
    }
    Seal seal = new Seal(text.substring(start + START.length(), space));
    return seal.close(text.substring(0, start)).equals(text) ? Optional.of(seal) : Optional.empty();
  }

  String close(String html) {
    String sealed = html + START + source + " ";
    return sealed + DigestUtils.sha256Hex(sealed) + END;
  }
}
