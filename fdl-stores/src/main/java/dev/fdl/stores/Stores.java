package dev.fdl.stores;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.FdlException;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.File;
import java.net.URLDecoder;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Opens the store that a repository's address names. */
public final class Stores {
  private static final Pattern SCHEME =
      Pattern.compile("(?i)([a-z][a-z0-9+.-]+(?=://)|s3|file|https?):");
  private static final Pattern LOCAL_FILE_URL =
      Pattern.compile("(?is)file:(?://(?:localhost)?(?=/)|(?!//))(.+)");
  private static final String FORMS = "Give a folder, s3://bucket/prefix/ or https://host/path/.";

  /** The file that every repository has. */
  static final Key CONFIG = new Key("fdl.json");

  /**
   * The names of credentials hold words that Spark's default {@code spark.redaction.regex} hides.
   */
  private static final Map<String, String> SETTING_BY_OPTION =
      Map.of(
          "s3.endpoint", "AWS_ENDPOINT_URL_S3",
          "s3.region", "AWS_REGION",
          "s3.profile", "AWS_PROFILE",
          "s3.addressing.style", "AWS_S3_ADDRESSING_STYLE",
          "s3.access.key", "AWS_ACCESS_KEY_ID",
          "s3.secret.key", "AWS_SECRET_ACCESS_KEY",
          "s3.session.token", "AWS_SESSION_TOKEN",
          "http.token", "FDL_TOKEN");

  private Stores() {}

  /** The names, such as {@code s3.region}, that an engine's configuration has for the settings. */
  public static Set<String> optionNames() {
    return SETTING_BY_OPTION.keySet();
  }

  /**
   * Turns an engine's options into settings for {@link #open(String, Map)}, ignoring other names. A
   * token is tied to the address in the option {@code repo}.
   */
  public static Map<String, String> settingsOf(Map<String, String> options) {
    Map<String, String> settings = new HashMap<>();
    SETTING_BY_OPTION.forEach(
        (option, setting) -> {
          String value = options.get(option);
          if (value != null && !value.isBlank()) {
            settings.put(setting, value);
          }
        });
    String repo = options.get("repo");
    if (repo != null && settings.containsKey(BearerToken.VARIABLE)) {
      settings.put(BearerToken.URL_VARIABLE, repo);
    }
    return settings;
  }

  /**
   * Opens a store without contacting or creating it.
   *
   * @param url a folder's path or {@code file:} URL, {@code s3://bucket/prefix/} or, to read, an
   *     {@code http(s)://} URL
   * @throws FdlException if that is none of them
   */
  public static Store open(String url) {
    return open(url, Map.of());
  }

  /**
   * Like {@link #open(String)}, with settings that come before the process's own.
   *
   * @param environment values for {@code AWS_ENDPOINT_URL_S3}, {@code AWS_ENDPOINT_URL}, {@code
   *     AWS_REGION}, {@code AWS_DEFAULT_REGION}, {@code AWS_PROFILE}, {@code AWS_ACCESS_KEY_ID},
   *     {@code AWS_SECRET_ACCESS_KEY}, {@code AWS_SESSION_TOKEN}, {@code AWS_S3_ADDRESSING_STYLE},
   *     {@code AWS_CA_BUNDLE}, {@code FDL_CA_BUNDLE}, {@code FDL_TOKEN}, {@code FDL_TOKEN_URL},
   *     {@code HTTP_PROXY}, {@code HTTPS_PROXY} and {@code NO_PROXY}; other names are ignored
   */
  public static Store open(String url, Map<String, String> environment) {
    if (url.isBlank()) {
      throw new FdlException("The repository's address is empty", FORMS);
    }
    Matcher scheme = SCHEME.matcher(url);
    if (!scheme.lookingAt()) {
      return folder(url, environment);
    }
    // Only the scheme is repeated in errors: the rest of a URL can hold a password.
    String name = scheme.group(1).toLowerCase(Locale.ROOT);
    return switch (name) {
      case "s3" -> new S3Store(S3Location.parse(url), environment, S3Limits.DEFAULT);
      case "http", "https" -> new HttpStore(url, environment, HttpLimits.DEFAULT);
      case "file" -> folder(pathOf(url), environment);
      default -> throw new FdlException("fdl cannot open " + name + ":// addresses", FORMS);
    };
  }

  private static String pathOf(String fileUrl) {
    Matcher local = LOCAL_FILE_URL.matcher(fileUrl);
    if (!local.matches()) {
      throw new FdlException(
          "That file: URL names no folder on this machine",
          "Write file:///path, with three slashes, or just the path.");
    }
    try {
      String path = URLDecoder.decode(local.group(1).replace("+", "%2B"), UTF_8);
      // In a URL, a Windows drive letter follows a slash.
      return File.separatorChar == '/' ? path : path.replaceFirst("^/(?=.:)", "");
    } catch (IllegalArgumentException e) {
      throw new FdlException(
          "That file: URL has a % that starts no escape", "Write it as %25, or give the path.", e);
    }
  }

  private static Store folder(String path, Map<String, String> environment) {
    try {
      return new FolderStore(Path.of(path), environment);
    } catch (InvalidPathException e) {
      throw new FdlException(
          "\"" + path + "\" is not a usable path: " + e.getReason(),
          "Check the path. One with accents needs a UTF-8 locale, such as LC_ALL=C.UTF-8.",
          e);
    }
  }
}
