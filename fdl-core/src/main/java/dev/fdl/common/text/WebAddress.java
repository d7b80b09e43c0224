package dev.fdl.common.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.FdlException;
import dev.fdl.store.Key;
import java.net.URI;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The root of a repository on a web server, and the URLs of its keys. */
public final class WebAddress {
  private static final Pattern SCHEME = Pattern.compile("(?i)https?:");
  private static final Pattern URL = Pattern.compile("(?is)(https?)://([^/]+)(.*)");
  private static final Pattern ESCAPED_IN_KEY = Pattern.compile("[^\\w.~/=-]");

  /** In a path that a user typed, existing escapes and all characters that a URL allows stay. */
  private static final Pattern ESCAPED_IN_ROOT =
      Pattern.compile("[^\\w.~/=%!$&'()*+,;:@-]|%(?!\\p{XDigit}{2})");

  private WebAddress() {}

  public static boolean isWeb(String location) {
    return SCHEME.matcher(location).lookingAt();
  }

  /** Checks a typed URL, and gives it in ASCII with a final slash. Errors never repeat it. */
  @SuppressWarnings("UnusedException") // Its message quotes the URL.
  public static String root(String typed) {
    refuseSecrets(typed);
    Matcher parts = URL.matcher(typed.strip());
    if (!parts.matches()) {
      throw malformed();
    }
    String path = escape(parts.group(3), ESCAPED_IN_ROOT);
    try {
      String origin = (parts.group(1) + "://" + parts.group(2)).toLowerCase(Locale.ROOT);
      URI url = new URI(origin + (path.endsWith("/") ? path : path + "/")).normalize();
      if (url.toURL().getHost().isEmpty() || url.toURL().getPort() > 65_535) {
        throw malformed();
      }
      return url.toString();
    } catch (java.net.URISyntaxException | java.net.MalformedURLException e) {
      throw malformed();
    }
  }

  /** Refuses the parts of any URL in which people put credentials. */
  public static void refuseSecrets(String url) {
    // A password may hold a slash, and then looks like a port that is no number.
    if (url.matches("(?s).*[?#].*|[^/]*//([^/]*@|[^/\\[]*:(?!\\d*(/|$)).*@).*")) {
      throw new FdlException(
          "A repository's URL cannot have a user name, a password, a \"?\" or a \"#\"",
          "Give just the URL of the folder that holds fdl.json. A bearer token goes in FDL_TOKEN.");
    }
  }

  private static FdlException malformed() {
    return new FdlException("That is not a usable web address", "Write https://host/path/.");
  }

  /** A URL's path without its escapes. A plus stays, and so does a path with a broken escape. */
  public static String decoded(String path) {
    try {
      return URLDecoder.decode(path.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException notEscapes) {
      return path;
    }
  }

  /** A key as the path of a URL. Keys are literal, so their {@code %} is escaped too. */
  public static String pathOf(Key key) {
    return escape(key.path(), ESCAPED_IN_KEY);
  }

  /**
   * {@link URI} would normalize accents, and so name another file. {@link URLEncoder} does not, but
   * it is made for forms, so its space and asterisk need mending.
   */
  private static String escape(String text, Pattern escaped) {
    return escaped
        .matcher(text)
        .replaceAll(
            sign -> URLEncoder.encode(sign.group(), UTF_8).replace("+", "%20").replace("*", "%2A"));
  }
}
