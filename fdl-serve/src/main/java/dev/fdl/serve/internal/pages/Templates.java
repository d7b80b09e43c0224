package dev.fdl.serve.internal.pages;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.github.mustachejava.DefaultMustacheFactory;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.Base64;
import java.util.HexFormat;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/** Turns a page's model into HTML. Every value is escaped, and each page is one whole file. */
public final class Templates {
  private static final String STYLE = resource("page.css");
  private static final String SCRIPT = resource("page.js");

  /** Allows this style and this script, and nothing from any other site. */
  public static final String POLICY =
      "default-src 'none'; style-src %s; script-src %s; img-src data:; connect-src 'self'; base-uri 'none'; form-action 'self'"
          .formatted(hash(STYLE), hash(SCRIPT));

  /** A hash of the markup that outlines leave out, so that a change to it renews stored pages. */
  public static final String FINGERPRINT =
      DigestUtils.sha256Hex(
          Stream.of(
                  "version", "branch", "table", "changes", "cells", "cell", "update", "checks",
                  "profile", "attach", "top")
              .map(name -> resource(name + ".mustache"))
              .collect(joining()));

  /** Controls, and the marks that would reorder the text around them. */
  private static final Pattern INVISIBLE =
      Pattern.compile("[\\p{Cc}\\u2028-\\u202E\\u2066-\\u2069&&[^\\n\\t]]");

  private static final DefaultMustacheFactory FACTORY =
      new DefaultMustacheFactory(name -> new StringReader(resource(name))) {
        @Override
        public void encode(String value, Writer out) {
          super.encode(visible(value), out);
        }
      };

  private Templates() {}

  static String render(String template, Model model) {
    model.with("css", STYLE).with("script", SCRIPT).with("policy", POLICY);
    return FACTORY.compile(template + ".mustache").execute(new StringWriter(), model).toString();
  }

  static String visible(String text) {
    return INVISIBLE
        .matcher(text)
        .replaceAll(mark -> "\\\\u" + HexFormat.of().toHexDigits(mark.group().charAt(0)));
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
