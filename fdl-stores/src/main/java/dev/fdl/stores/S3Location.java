package dev.fdl.stores;

import static java.util.Objects.requireNonNullElse;

import dev.fdl.FdlException;
import dev.fdl.store.Key;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A bucket, and a prefix that is empty or ends in {@code /}. The prefix is never decoded. */
record S3Location(String bucket, String prefix) {
  private static final Pattern URL =
      Pattern.compile("(?i)s3://([a-z0-9][a-z0-9._-]{0,254})(?:/([^?\\p{Cntrl}]*))?");

  static S3Location parse(String url) {
    Matcher parts = URL.matcher(url);
    if (!parts.matches()) {
      // Not repeated: people put keys before an @, or after a ? as DuckDB allows.
      throw new FdlException(
          "That is not an S3 address: it needs a bucket's name, and no keys, port or \"?\"",
          "Write s3://bucket/prefix/. Keys and the endpoint go in AWS_ACCESS_KEY_ID,"
              + " AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL.");
    }
    String path = requireNonNullElse(parts.group(2), "");
    String prefix = path.isEmpty() ? "" : FolderPaths.asFolder(path);
    if (!Prefixes.isValid(prefix)) {
      throw new FdlException(
          "The prefix \"" + path + "\" has an empty, \".\" or \"..\" part",
          "Write s3://bucket/prefix/, with single slashes.");
    }
    return new S3Location(parts.group(1), prefix);
  }

  String url() {
    return "s3://" + bucket + "/" + prefix;
  }

  /** The key's name in the bucket. */
  String object(Key key) {
    return prefix + key.path();
  }
}
