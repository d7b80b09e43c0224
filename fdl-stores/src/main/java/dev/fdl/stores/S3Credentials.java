package dev.fdl.stores;

import static java.util.Objects.requireNonNullElse;

import dev.fdl.store.StoreException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProviderChain;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.ContainerCredentialsProvider;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.auth.credentials.InstanceProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.auth.credentials.SystemPropertyCredentialsProvider;
import software.amazon.awssdk.auth.credentials.WebIdentityTokenFileCredentialsProvider;
import software.amazon.awssdk.core.SdkSystemSetting;
import software.amazon.awssdk.profiles.Profile;
import software.amazon.awssdk.profiles.ProfileFileSupplier;
import software.amazon.awssdk.profiles.ProfileFileSystemSetting;
import software.amazon.awssdk.utils.SdkAutoCloseable;

/**
 * The keys for S3. The sources are the SDK's, in its order, but the first that is set up is the
 * only one: its failure is an error, with its reason. With none set up, the machine may have a
 * role, and until that is found reads go unsigned.
 */
final class S3Credentials implements AutoCloseable {
  // EC2 answers in a few milliseconds. Elsewhere the SDK waits for seconds.
  private static final long MILLIS_FOR_ROLE = 500;
  private static final Pattern GIVES_KEYS =
      Pattern.compile(
          "aws_access_key_id|role_arn|login_session|credential_process|sso_(session|start_url)");

  private final AwsCredentialsProvider source;
  private final boolean isRole;
  private final String url;
  private volatile @Nullable AwsCredentials latest;
  private boolean askedForRole;

  private S3Credentials(AwsCredentialsProvider source, String url) {
    this.source = source;
    this.isRole = source instanceof InstanceProfileCredentialsProvider;
    this.url = url;
  }

  /** {@code profile} is empty if the files have none of that name. */
  static S3Credentials find(
      Map<String, String> given, String name, Optional<Profile> profile, String url)
      throws StoreException {
    Optional<String> id = Variables.first(given, "AWS_ACCESS_KEY_ID");
    Optional<String> secret = Variables.first(given, "AWS_SECRET_ACCESS_KEY");
    Optional<String> token = Variables.first(given, "AWS_SESSION_TOKEN");
    if (id.isPresent() != secret.isPresent()) {
      throw new StoreException(
          "Half of the AWS credentials are missing",
          "Set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.",
          null);
    }
    return new S3Credentials(
        id.isEmpty()
            ? usualSource(name, profile)
            : StaticCredentialsProvider.create(
                token.isPresent()
                    ? AwsSessionCredentials.create(id.get(), secret.orElseThrow(), token.get())
                    : AwsBasicCredentials.create(id.get(), secret.orElseThrow())),
        url);
  }

  private static AwsCredentialsProvider usualSource(String name, Optional<Profile> profile) {
    // A profile that the caller chose comes before what the process has.
    if (name.equals(ProfileFileSystemSetting.AWS_PROFILE.getStringValueOrThrow())) {
      if (isSet(SdkSystemSetting.AWS_ACCESS_KEY_ID)) {
        return AwsCredentialsProviderChain.of(
            SystemPropertyCredentialsProvider.create(),
            EnvironmentVariableCredentialsProvider.create());
      }
      if (isSet(SdkSystemSetting.AWS_WEB_IDENTITY_TOKEN_FILE)) {
        return WebIdentityTokenFileCredentialsProvider.create();
      }
    }
    boolean isMistyped = profile.isEmpty() && !name.isBlank() && !name.equals("default");
    if (isMistyped
        || profile.stream()
            .flatMap(found -> found.properties().keySet().stream())
            .anyMatch(GIVES_KEYS.asMatchPredicate())) {
      // This reads the files again when another program puts new keys in them.
      return ProfileCredentialsProvider.builder()
          .profileFile(ProfileFileSupplier.defaultSupplier())
          .profileName(name)
          .build();
    }
    return isSet(SdkSystemSetting.AWS_CONTAINER_CREDENTIALS_RELATIVE_URI)
            || isSet(SdkSystemSetting.AWS_CONTAINER_CREDENTIALS_FULL_URI)
        ? ContainerCredentialsProvider.builder().build()
        : InstanceProfileCredentialsProvider.builder()
            .profileName(name.isBlank() ? "default" : name)
            .build();
  }

  private static boolean isSet(SdkSystemSetting setting) {
    return !setting.getStringValue().orElse("").isBlank();
  }

  /** Current keys, however long they take to get. */
  AwsCredentials require() throws StoreException {
    try {
      AwsCredentials keys = source.resolveCredentials();
      latest = keys;
      return keys;
    } catch (RuntimeException e) {
      throw new StoreException(
          "No usable AWS credentials were found for "
              + url
              + ": "
              + (isRole
                  ? "none are set, and without them fdl can only read a public repository"
                  : clean(reason(e))),
          S3Failures.SET_CREDENTIALS,
          e);
    }
  }

  /** Current keys, or empty to read unsigned. Once there have been keys, it is never empty. */
  Optional<AwsCredentials> forReading() throws IOException {
    if (isRole && latest == null) {
      askForRole();
    }
    return isRole && latest == null ? Optional.empty() : Optional.of(require());
  }

  /** Waits briefly. An answer that comes later still counts from then on. */
  private synchronized void askForRole() throws InterruptedIOException {
    if (askedForRole) {
      return;
    }
    askedForRole = true;
    Thread thread = new Thread(new FutureTask<>(this::require), "fdl-role");
    thread.setDaemon(true);
    thread.start();
    try {
      thread.join(MILLIS_FOR_ROLE);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while waiting for credentials");
    }
  }

  /** The keys that were last got. */
  Optional<AwsCredentials> latest() {
    return Optional.ofNullable(latest);
  }

  boolean mayChange() {
    return !(source instanceof StaticCredentialsProvider);
  }

  private static String reason(Throwable failure) {
    List<String> reasons = new ArrayList<>();
    for (Throwable link = failure; link != null; link = link.getCause()) {
      String said = requireNonNullElse(link.getMessage(), "");
      // A JSON parser quotes what it was given, which may be a key.
      if (link.toString().contains("JsonParseException")) {
        reasons.add("its answer is not JSON");
        break;
      }
      // Cut off the list of all profiles that the SDK appends.
      String brief =
          said.replaceFirst("(?s): ProfileFile\\(.*", "").strip().replaceFirst("\\.$", "");
      if (reasons.stream().noneMatch(earlier -> earlier.contains(brief))) {
        reasons.add(brief);
      }
    }
    return String.join(": ", reasons);
  }

  /** Makes text from the server or the SDK safe to show. */
  String clean(String text) {
    AwsCredentials used = latest;
    String safe = text;
    if (used != null) {
      safe = safe.replace(used.secretAccessKey(), "***").replace(used.accessKeyId(), "***");
    }
    if (used instanceof AwsSessionCredentials session) {
      safe = safe.replace(session.sessionToken(), "***");
    }
    return safe.substring(0, Math.min(safe.length(), 300)).replaceAll("\\p{Cc}", " ");
  }

  @Override
  public void close() {
    if (source instanceof SdkAutoCloseable provider) {
      provider.close();
    }
  }
}
