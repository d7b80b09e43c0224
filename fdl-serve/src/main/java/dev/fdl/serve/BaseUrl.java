package dev.fdl.serve;

import dev.fdl.FdlException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;

/** The address at which readers reach a repository's root. It ends in {@code /}. */
record BaseUrl(String text, String host) {
  static BaseUrl parse(String typed) {
    try {
      URI uri = new URI(typed.strip());
      String scheme = String.valueOf(uri.getScheme()).toLowerCase(Locale.ROOT);
      if ((scheme.equals("http") || scheme.equals("https"))
          && uri.getHost() != null
          && uri.getRawUserInfo() == null
          && uri.getRawQuery() == null
          && uri.getRawFragment() == null) {
        String text = scheme + ":" + uri.getRawSchemeSpecificPart();
        return new BaseUrl(text.endsWith("/") ? text : text + "/", uri.getHost());
      }
    } catch (URISyntaxException refusedBelow) {
      // Its message repeats the URL, which may hold a password.
    }
    throw new FdlException(
        "The base is not the address of a folder on the web",
        "Give one like https://data.example.org/towns/, with no password, query or space.");
  }
}
