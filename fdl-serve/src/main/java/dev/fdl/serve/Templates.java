package dev.fdl.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.github.mustachejava.DefaultMustacheFactory;
import com.github.mustachejava.Mustache;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;

/** Turns a page's model into HTML. Every value is escaped, and each page is one whole file. */
final class Templates {
  private static final String STYLE = resource("page.css");
  private static final String SCRIPT = resource("page.js");

  /** Allows this style and this script, and nothing else from anywhere. */
  static final String POLICY =
      "default-src 'none'; style-src %s; script-src %s; img-src data:; base-uri 'none'; form-action 'none'"
          .formatted(hash(STYLE), hash(SCRIPT));

  /** Changes with a version page's markup, even in the parts that a given page does not use. */
  static final String FINGERPRINT = DigestUtils.sha256Hex(resource("version.mustache"));

  /** Controls, and the marks that would reorder the text around them. */
  private static final Pattern INVISIBLE =
      Pattern.compile("[\\p{Cc}\\u2028-\\u202E\\u2066-\\u2069&&[^\\n\\t]]");

  private static final Mustache PAGE =
      new DefaultMustacheFactory(name -> new StringReader(resource(name))) {
        @Override
        public void encode(String value, Writer out) {
          super.encode(
              INVISIBLE
                  .matcher(value)
                  .replaceAll(mark -> "\\\\u" + HexFormat.of().toHexDigits(mark.group().charAt(0))),
              out);
        }
      }.compile("page.mustache");

  /**
   * A page. It has a history or a version.
   *
   * @param root the relative link to the repository's root
   * @param notice what the first page says when it has no overview
   */
  record Page(
      String root,
      String title,
      String lake,
      Optional<Overview> overview,
      String notice,
      Optional<HistoryPage> history,
      Optional<VersionPage> version) {}

  private Templates() {}

  static String render(Page page) {
    StringWriter html = new StringWriter();
    PAGE.execute(
        html, new Object[] {Map.of("style", STYLE, "script", SCRIPT, "policy", POLICY), page});
    return html.toString();
  }

  private static String hash(String text) {
    return "'sha256-" + Base64.getEncoder().encodeToString(DigestUtils.sha256(text)) + "'";
  }

  private static String resource(String name) {
    try (InputStream in = requireNonNull(Templates.class.getResourceAsStream(name), name)) {
      // A browser hashes the text with plain newlines, however it was checked out.
      return new String(in.readAllBytes(), UTF_8).replace("\r\n", "\n");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
