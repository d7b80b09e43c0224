package dev.fdl.stores;

import dev.fdl.FdlException;
import dev.fdl.common.text.WebAddress;
import dev.fdl.store.StoreException;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Decides whether a web repository gets {@code FDL_TOKEN}. The token is for the addresses under
 * {@code FDL_TOKEN_URL} or, without that, for this machine. It never travels in the clear.
 */
final class BearerToken {
  static final String VARIABLE = "FDL_TOKEN";
  static final String URL_VARIABLE = "FDL_TOKEN_URL";

  /** A server may read any of these as a step out of a folder. */
  private static final Pattern LEAVES_FOLDER =
      Pattern.compile("(?i)(^|/|\\\\|%2f|%5c)(\\.|%2e){2}($|[/;\\\\]|%2f|%5c)");

  private final Optional<String> value;
  private final String scope;
  private final String hint;

  private BearerToken(Optional<String> value, String scope, String hint) {
    this.value = value;
    this.scope = scope;
    this.hint = hint;
  }

  /** The token for the repository at this root. It contacts nothing. */
  static BearerToken of(String root, Variables variables) {
    // The token and its address come from one source: the caller, or else the environment.
    boolean isGiven = variables.given().containsKey(VARIABLE);
    Optional<String> token =
        isGiven ? Variables.first(variables.given(), VARIABLE) : variables.first(VARIABLE);
    if (token.isEmpty()) {
      return withheld(
          "Check the URL. If the server takes a bearer token, put it in FDL_TOKEN, and set FDL_TOKEN_URL="
              + root);
    }
    if (!token.get().matches("\\p{Print}+")) {
      throw new FdlException(
          "FDL_TOKEN has a character that an HTTP header cannot carry", "Use printable ASCII.");
    }
    Optional<URL> tied =
        (isGiven ? Variables.first(variables.given(), URL_VARIABLE) : variables.first(URL_VARIABLE))
            .map(BearerToken::address);
    URL url = address(root);
    boolean isLoopback =
        Proxies.LOOPBACK.matcher(String.valueOf(URI.create(root).getHost())).matches();
    if (url.getProtocol().equals("http") && !isLoopback) {
      return withheld("Use an https address: FDL_TOKEN goes over plain http only to this machine.");
    }
    if (url.getProtocol().equals("http") && takesProxy(url, variables)) {
      return withheld(
          "FDL_TOKEN was not sent, since a proxy would read it. Add %s to NO_PROXY."
              .formatted(url.getHost()));
    }
    String scope = originOf(tied.orElse(url)) + tied.map(URL::getPath).orElse("/");
    if (tied.isPresent() ? isUnder(scope, url) : isLoopback) {
      return new BearerToken(token, scope, "Check the URL and FDL_TOKEN.");
    }
    return withheld(
        "FDL_TOKEN was not sent, since %s. If it is this server's token, set FDL_TOKEN_URL=%s"
            .formatted(
                tied.map(other -> "it is for " + other)
                    .orElse("with no FDL_TOKEN_URL it goes only to this machine"),
                root));
  }

  private static BearerToken withheld(String hint) {
    return new BearerToken(Optional.empty(), "", hint);
  }

  private static URL address(String typed) {
    try {
      return new URL(WebAddress.root(typed));
    } catch (FdlException | MalformedURLException e) {
      throw new FdlException(
          "FDL_TOKEN_URL is not a plain web address",
          "Set it to the address that FDL_TOKEN is for, as in https://data.example.org/towns/.",
          e);
    }
  }

  private static boolean takesProxy(URL url, Variables variables) {
    try {
      return new Proxies(variables).of(url).isPresent();
    } catch (StoreException unusableProxy) {
      return true;
    }
  }

  private static boolean isUnder(String scope, URL url) {
    return (originOf(url) + url.getPath()).startsWith(scope)
        && !LEAVES_FOLDER.matcher(url.getPath()).find();
  }

  private static String originOf(URL url) {
    int port = url.getPort() < 0 ? url.getDefaultPort() : url.getPort();
    return url.getProtocol() + "://" + url.getHost().toLowerCase(Locale.ROOT) + ":" + port;
  }

  /** The token, if there is one and the repository gets it. */
  Optional<String> value() {
    return value;
  }

  /** Whether a request to this address, to which a redirect may have led, gets the token. */
  boolean isFor(URL url) {
    return value.isPresent() && isUnder(scope, url);
  }

  /** The settings with which another process sends the token to the same addresses. */
  Map<String, String> settings() {
    return value.map(token -> Map.of(VARIABLE, token, URL_VARIABLE, scope)).orElse(Map.of());
  }

  /** What to do about a 401 or a 403 from this address. */
  String accessHint(URL refusing) {
    return value.isEmpty() || isFor(refusing)
        ? hint
        : "FDL_TOKEN did not follow a redirect to another address, at %s. If the repository has moved there, open it by its new address and set FDL_TOKEN_URL to that."
            .formatted(originOf(refusing));
  }
}
