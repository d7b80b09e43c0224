package dev.fdl.iceberg.internal;

import dev.fdl.common.exports.ExportedFile;
import dev.fdl.store.Key;
import java.util.regex.Pattern;

/**
 * Where readers find the repository. Iceberg's files name each other by whole locations.
 *
 * @param root what comes before a key in its location
 */
public record Place(String root) {
  /**
   * Any web server. Few readers take {@code https://} for a data file, and all take S3. So a key's
   * first folder stands for a bucket, and the catalog names the server as the endpoint.
   */
  public static final Place WEB = new Place("s3://");

  /** Some readers take these for a URL's syntax, or for wildcards. */
  private static final Pattern MISREAD = Pattern.compile("[%?#*\\[\\]{}\\\\:+\\p{Cntrl}]");

  private static final Pattern IN_A_BUCKET = Pattern.compile("[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]/.*");

  public String locate(Key key) {
    return root + key;
  }

  /** Whether all readers find a data file under its own name. */
  boolean reaches(Key key) {
    return !MISREAD.matcher(key.path()).find()
        && (!equals(WEB) || IN_A_BUCKET.matcher(key.path()).matches());
  }

  /** A table's location. Readers only need it to be of the same kind as its files'. */
  String tableLocation() {
    return (equals(WEB) ? root + ExportedFile.FOLDER : root).replaceFirst("/$", "");
  }
}
