package dev.fdl.stores;

import static dev.fdl.stores.Variables.first;

import dev.fdl.common.text.Text;
import dev.fdl.store.StoreException;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import software.amazon.awssdk.awscore.endpoint.AwsClientEndpointProvider;
import software.amazon.awssdk.profiles.Profile;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileFileSystemSetting;

/**
 * Where S3 is, and the keys for it: the caller's values first, then the SDK's usual sources.
 *
 * @param endpoint empty for AWS itself
 * @param region the one to try first
 * @param pathStyle whether the bucket's name goes in the path, and not in the host's name
 */
record S3Settings(
    Optional<URI> endpoint,
    String region,
    boolean pathStyle,
    S3Credentials credentials,
    Network network) {
  private static final String STYLE = "AWS_S3_ADDRESSING_STYLE";
  private static final List<String> PLACE =
      List.of("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_REGION", "AWS_DEFAULT_REGION", STYLE);
  private static final List<String> KEYS =
      List.of("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN");

  /**
   * The given values, then those of this process's environment. Keys come whole from one of the
   * two, and a role's are left for the other process to find, since they expire.
   */
  static Map<String, String> forAnotherProcess(Map<String, String> given, Map<String, String> own) {
    Map<String, String> settings = new HashMap<>();
    copy(given, List.of("AWS_PROFILE"), settings);
    copy(given, KEYS, settings);
    if (settings.isEmpty()) {
      copy(own, KEYS, settings);
    }
    copy(given, PLACE, settings);
    copy(own, PLACE, settings);
    return settings;
  }

  private static void copy(Map<String, String> from, List<String> names, Map<String, String> to) {
    names.forEach(name -> first(from, name).ifPresent(value -> to.putIfAbsent(name, value)));
  }

  static S3Settings resolve(S3Location location, Map<String, String> given) throws StoreException {
    ProfileFile profiles = profiles();
    String ownProfile = ProfileFileSystemSetting.AWS_PROFILE.getStringValueOrThrow();
    String profile = first(given, "AWS_PROFILE").orElse(ownProfile);
    // The SDK would ask the EC2 metadata service last. To guess, and let S3 correct it, is faster.
    String region =
        first(given, "AWS_REGION", "AWS_DEFAULT_REGION")
            .or(() -> Optional.ofNullable(System.getProperty("aws.region")))
            .or(() -> first(System.getenv(), "AWS_REGION", "AWS_DEFAULT_REGION"))
            .or(() -> profiles.profile(profile).flatMap(found -> found.property("region")))
            .orElse("us-east-1");
    if (!isRegion(region)) {
      throw new StoreException(
          "The configured AWS region is not a region's name",
          "Set AWS_REGION to a name such as eu-west-1.",
          null);
    }
    Variables variables = new Variables(given);
    Optional<Profile> found = profiles.profile(profile);
    Optional<URI> endpoint = endpoint(given, profiles, profile);
    String style =
        variables
            .first(STYLE)
            .or(() -> found.flatMap(own -> own.property("s3.addressing_style")))
            .or(() -> found.flatMap(own -> own.property("addressing_style")))
            .orElse("auto");
    Optional<String> bundle =
        variables.first("AWS_CA_BUNDLE").or(() -> found.flatMap(own -> own.property("ca_bundle")));
    return new S3Settings(
        endpoint,
        region,
        isPathStyle(style, endpoint, location.bucket()),
        S3Credentials.find(given, profile, found, location.url()),
        new Network(variables, bundle));
  }

  private static boolean isPathStyle(String style, Optional<URI> endpoint, String bucket)
      throws StoreException {
    String host = endpoint.map(URI::getHost).orElse("");
    // With a dot, the host's name would not match the certificate.
    boolean fitsInHost =
        bucket.matches("[a-z0-9][a-z0-9-]{1,61}[a-z0-9]")
            && !host.startsWith("[")
            && !Proxies.IPV4.matcher(host).matches();
    return switch (style.toLowerCase(Locale.ROOT)) {
      case "path" -> true;
      case "virtual" -> !fitsInHost;
      case "auto" -> !fitsInHost || endpoint.isPresent();
      default ->
          throw new StoreException(
              "The S3 addressing style " + Text.quote(style) + " is unknown",
              "Set " + STYLE + ", or the profile's addressing_style, to virtual, path or auto.",
              null);
    };
  }

  /** The server that gets the bucket's requests, by which its proxy is chosen. */
  URL server(String bucket, String regionName) throws StoreException {
    URI base = endpoint.orElseGet(() -> URI.create("https://s3." + regionName + ".amazonaws.com"));
    try {
      return new URL(
          base.getScheme() + "://" + (pathStyle ? "" : bucket + ".") + base.getRawAuthority());
    } catch (MalformedURLException e) {
      throw badEndpoint();
    }
  }

  static boolean isRegion(String name) {
    return name.matches("[A-Za-z0-9][A-Za-z0-9_-]{0,62}");
  }

  private static ProfileFile profiles() throws StoreException {
    try {
      return ProfileFile.defaultProfileFile();
    } catch (RuntimeException e) {
      throw new StoreException(
          "The AWS config or credentials file cannot be read",
          "Check ~/.aws/config and ~/.aws/credentials, or the files that AWS_CONFIG_FILE and"
              + " AWS_SHARED_CREDENTIALS_FILE name.",
          e);
    }
  }

  private static Optional<URI> endpoint(
      Map<String, String> given, ProfileFile profiles, String profile) throws StoreException {
    try {
      Optional<String> text = first(given, "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL");
      Optional<URI> endpoint =
          text.isPresent()
              ? Optional.of(new URI(text.get()))
              : AwsClientEndpointProvider.builder()
                  .serviceEndpointOverrideEnvironmentVariable("AWS_ENDPOINT_URL_S3")
                  .serviceEndpointOverrideSystemProperty("aws.endpointUrlS3")
                  .serviceProfileProperty("s3")
                  .profileFile(() -> profiles)
                  .profileName(profile)
                  .resolveFromOverrides();
      if (endpoint.isPresent() && !isWebAddress(endpoint.get())) {
        throw badEndpoint();
      }
      return endpoint.map(uri -> URI.create(uri.toString().replaceFirst("/+$", "")));
    } catch (URISyntaxException | RuntimeException e) {
      // The cause would repeat the address, and with it any password.
      throw badEndpoint();
    }
  }

  private static boolean isWebAddress(URI uri) {
    return ("http".equals(uri.getScheme()) || "https".equals(uri.getScheme()))
        && uri.getHost() != null
        && uri.getPort() <= 65535
        && uri.getUserInfo() == null
        && uri.getQuery() == null
        && uri.getFragment() == null;
  }

  private static StoreException badEndpoint() {
    return new StoreException(
        "The S3 endpoint is not a plain http:// or https:// address",
        "Set AWS_ENDPOINT_URL to one such as https://s3.example.com:9000, or unset it for AWS.",
        null);
  }
}
