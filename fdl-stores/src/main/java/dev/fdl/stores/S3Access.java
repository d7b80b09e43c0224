package dev.fdl.stores;

import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.store.StoreException;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;

/** How other programs reach a repository in a bucket. */
final class S3Access extends NetworkAccess {
  private final S3Store store;
  private final Map<String, String> environment;

  S3Access(S3Store store, Map<String, String> environment) {
    super(new Variables(environment));
    this.store = store;
    this.environment = environment;
  }

  @Override
  public Map<String, String> settings() {
    return S3Settings.forAnotherProcess(environment, System.getenv());
  }

  @Override
  public List<String> duckDbSetup() throws IOException {
    S3Connection s3 = store.contacted();
    List<String> options = options(s3, s3.credentials().forReading().orElse(null));
    return setup(store.location(), s3.settings().network(), s3.server(), options);
  }

  @Override
  public boolean keysExpire() {
    return connection().map(s3 -> s3.credentials().mayChange()).orElse(true);
  }

  /** Without a custom endpoint, DuckDB finds the bucket by itself. */
  @Override
  public Optional<String> duckDbNote() {
    return connection()
        .filter(s3 -> s3.settings().endpoint().isPresent())
        .map(s3 -> secret(store.location(), options(s3, null)));
  }

  private Optional<S3Connection> connection() {
    try {
      return Optional.of(store.connection());
    } catch (StoreException unusableSettings) {
      // Every call that reaches the store reports this.
      return Optional.empty();
    }
  }

  private static List<String> options(S3Connection s3, @Nullable AwsCredentials keys) {
    return options(s3.settings().endpoint(), s3.settings().pathStyle(), s3.region(), keys);
  }

  /** The options of DuckDB's secret for a bucket. */
  static List<String> options(
      Optional<URI> endpoint, boolean pathStyle, String region, @Nullable AwsCredentials keys) {
    List<String> options = new ArrayList<>();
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
    return options;
  }
}
