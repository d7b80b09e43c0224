package dev.fdl.stores;

import static dev.fdl.common.sql.Sql.literal;

import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;

/** Writes the statement that lets DuckDB's httpfs reach one repository. */
final class DuckDbSecret {
  private DuckDbSecret() {}

  static String create(
      S3Location location,
      Optional<URI> endpoint,
      boolean pathStyle,
      String region,
      @Nullable AwsCredentials keys,
      List<String> proxy) {
    // Named after the repository, so that one DuckDB can reach several.
    String name = "fdl_" + DigestUtils.sha256Hex(location.url()).substring(0, 12);
    StringJoiner options = new StringJoiner(", ", "CREATE OR REPLACE SECRET " + name + " (", ")");
    options.add("TYPE s3");
    if (keys != null) {
      options.add("KEY_ID " + literal(keys.accessKeyId()));
      options.add("SECRET " + literal(keys.secretAccessKey()));
    }
    if (keys instanceof AwsSessionCredentials session) {
      options.add("SESSION_TOKEN " + literal(session.sessionToken()));
    }
    options.add("REGION " + literal(region));
    if (endpoint.isPresent()) {
      URI uri = endpoint.get();
      options.add("ENDPOINT " + literal(uri.getRawAuthority() + uri.getRawPath()));
      options.add("URL_STYLE " + literal(pathStyle ? "path" : "vhost"));
      options.add("USE_SSL " + uri.getScheme().equals("https"));
    } else if (pathStyle) {
      options.add("URL_STYLE 'path'");
    }
    proxy.forEach(options::add);
    return options.add("SCOPE " + literal(location.url())).toString();
  }
}
