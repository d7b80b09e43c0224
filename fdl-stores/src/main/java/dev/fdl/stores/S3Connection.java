package dev.fdl.stores;

import dev.fdl.store.StoreException;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URL;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/**
 * Makes requests to one bucket. It retries in place of the SDK, because a write has to know whether
 * an earlier attempt may have landed.
 */
final class S3Connection implements Closeable {
  private static final int ATTEMPTS = 6;

  // Larger bodies wait for the store's go-ahead. A store that refuses one halfway drops the
  // connection, and its reason is lost.
  private static final long ASK_BEFORE_SENDING = 4096;

  private final S3Location location;
  private final S3Settings settings;
  private final Duration stall;
  private final WatchedHttpClient http;
  private final Map<String, S3Client> clients = new ConcurrentHashMap<>();
  private volatile String region;

  private volatile @Nullable Reading clock;
  private volatile boolean bucketSeen;

  /** One attempt. It is repeated, so it must be safe to repeat. */
  interface Request<T> {
    T send(S3Client s3) throws IOException;
  }

  /** A reply's {@code Date} header, and when it arrived. */
  private record Reading(String date, long nanoTime) {}

  S3Connection(S3Location location, S3Settings settings, Duration stall) throws StoreException {
    settings.network().check(settings.server(location.bucket(), settings.region()));
    this.location = location;
    this.settings = settings;
    this.stall = stall;
    this.region = settings.region();
    this.http =
        new WatchedHttpClient(
            settings.network(), stall, settings.endpoint().isPresent(), this::observe);
  }

  <T> T call(Request<T> request) throws IOException {
    return call(request, failure -> {});
  }

  /**
   * Tries until a failure is final, or little more than one stall has been spent on failures.
   *
   * @param onFailure sees every failed attempt
   * @throws SdkException the last failure, for the caller to interpret or {@link #explain}
   */
  <T> T call(Request<T> request, Consumer<SdkException> onFailure) throws IOException {
    long budget = stall.toNanos() * 6 / 5;
    for (int attempt = 1; ; attempt++) {
      boolean unsigned = settings.credentials().forReading().isEmpty();
      String tried = region;
      S3Client s3 = client(tried);
      long start = System.nanoTime();
      SdkException failure;
      try {
        T result = request.send(s3);
        bucketSeen = true;
        return result;
      } catch (SdkException e) {
        failure = e;
      } catch (IOException | UncheckedIOException | IllegalArgumentException e) {
        failure = SdkClientException.create("The request failed", e);
      }
      onFailure.accept(failure);
      long spent = System.nanoTime() - start;
      // An upload that broke off after making progress for long deserves another try.
      budget -= S3Failures.timedOut(failure) ? spent : Math.min(spent, stall.toNanos());
      Optional<String> moved = S3Failures.bucketRegion(failure).filter(name -> !name.equals(tried));
      if (attempt == ATTEMPTS || budget < 0) {
        throw failure;
      } else if (moved.isPresent()) {
        region = moved.get();
      } else if (unsigned && !bucketSeen && Set.of(401, 403).contains(S3Failures.status(failure))) {
        // The bucket is private, so wait for the machine's role however long it takes.
        settings.credentials().require();
      } else if (S3Failures.isWorthRetrying(failure)) {
        budget -= pause(attempt);
      } else {
        throw failure;
      }
    }
  }

  /** Whether a failed read says that the key is absent, rather than the bucket or S3 itself. */
  boolean meansAbsent(SdkException failure) {
    String code = S3Failures.code(failure);
    if (code.equals("NoSuchKey")) {
      bucketSeen = true;
      return true;
    }
    return bucketSeen && S3Failures.status(failure) == 404 && code.isEmpty();
  }

  /** Whether a reply has shown that the bucket exists, in the present region. */
  boolean bucketSeen() {
    return bucketSeen;
  }

  /** Words the failure to {@code verb} a path below the root. */
  StoreException explain(SdkException failure, String verb, String path) throws StoreException {
    String action = verb + " " + location.url() + path;
    String host = host() + settings.network().through(server());
    return S3Failures.explain(failure, action, location.bucket(), host, this::clean);
  }

  /** For a reply that reports success but lacks what S3 always sends. */
  StoreException notS3(String missing) {
    return new StoreException(
        host() + " does not answer as S3 does: its reply has no " + missing,
        S3Failures.CHECK_ENDPOINT,
        null);
  }

  /** Makes text from the server or the SDK safe to show. */
  String clean(String text) {
    return settings.credentials().clean(text);
  }

  S3Credentials credentials() {
    return settings.credentials();
  }

  S3Settings settings() {
    return settings;
  }

  /** The bucket's region, as far as replies have shown it. */
  String region() {
    return region;
  }

  URL server() throws StoreException {
    return settings.server(location.bucket(), region);
  }

  /** The store's time, carried forward from its latest reply. */
  Optional<Instant> now() {
    Reading last = clock;
    if (last == null) {
      return Optional.empty();
    }
    try {
      Instant then = DateTimeFormatter.RFC_1123_DATE_TIME.parse(last.date(), Instant::from);
      return Optional.of(then.plusNanos(System.nanoTime() - last.nanoTime()));
    } catch (DateTimeParseException e) {
      return Optional.empty();
    }
  }

  @Override
  public void close() {
    clients.values().forEach(S3Client::close);

    settings.credentials().close();
  }

  private void observe(SdkHttpResponse response) {
    response
        .firstMatchingHeader("Date")
        .ifPresent(date -> clock = new Reading(date, System.nanoTime()));
  }

  private String host() {
    return settings.endpoint().map(URI::toString).orElse("AWS S3 in " + region);
  }

  private long pause(int attempt) throws InterruptedIOException {
    long longest = (stall.toNanos() / 200) << attempt;
    long nanos = ThreadLocalRandom.current().nextLong(longest / 2, longest);
    Network.pause(Duration.ofNanos(nanos));
    return nanos;
  }

  private S3Client client(String regionName) throws StoreException {
    try {
      return clients.computeIfAbsent(regionName, this::build);
    } catch (RuntimeException e) {
      throw new StoreException(
          "The AWS settings are not usable: " + clean(String.valueOf(e.getMessage())),
          "Check the AWS_* variables and ~/.aws/config.",
          e);
    }
  }

  private S3Client build(String regionName) {
    S3ClientBuilder builder =
        S3Client.builder()
            .httpClient(http)
            .region(Region.of(regionName))
            .credentialsProvider(
                () ->
                    credentials()
                        .latest()
                        .orElseGet(AnonymousCredentialsProvider.create()::resolveCredentials))
            .forcePathStyle(settings.pathStyle())
            .overrideConfiguration(config -> config.retryStrategy(AwsRetryStrategy.doNotRetry()))
            // Other stores break on the SDK's checksums and chunks. Content-MD5 works everywhere.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
            .addPlugin(LegacyMd5Plugin.create())
            .serviceConfiguration(
                config ->
                    config
                        .chunkedEncodingEnabled(false)
                        .expectContinueThresholdInBytes(ASK_BEFORE_SENDING));
    settings.endpoint().ifPresent(builder::endpointOverride);
    return builder.build();
  }
}
