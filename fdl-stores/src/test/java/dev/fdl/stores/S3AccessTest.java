package dev.fdl.stores;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.store.Store.Expect;
import dev.fdl.store.Store.Outcome;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;

/** Finding the endpoint and the credentials, and saying so when they are wrong. */
@Timeout(120)
class S3AccessTest {
  private static final Key KEY = new Key("HEAD");
  private static final Body BODY = Body.of(new byte[1]);

  private final MinioBucket bucket = MinioBucket.create();
  private final Map<String, String> environment = new HashMap<>(bucket.environment());
  @TempDir Path temp;

  /** Opens a store as the CLI does, and prints how a read went. */
  static final class Reader {
    public static void main(String[] arguments) throws IOException {
      try (Store store = Stores.open(arguments[0])) {
        System.out.print("present: " + store.read(KEY, 1).isPresent());
      } catch (StoreException e) {
        System.out.print(e.getMessage() + ". " + e.hint());
      }
    }
  }

  @Test
  void usesTheProcessEnvironmentAndPrefersTheS3Endpoint() throws Exception {
    environment.put("AWS_ENDPOINT_URL_S3", bucket.endpoint() + "/");
    environment.put("AWS_ENDPOINT_URL", closedEndpoint());
    environment.remove("AWS_REGION");
    try (Store store = Stores.open(bucket.url(), environment)) {
      store.write(KEY, BODY, new Expect.Any());
    }
    assertThat(readInChild(environment)).isEqualTo("present: true");
  }

  @Test
  void usesAProfile() throws Exception {
    Files.writeString(
        temp.resolve("config"),
        "[profile lake]\nendpoint_url = %s\naws_access_key_id = %s\naws_secret_access_key = %s\n"
            .formatted(bucket.endpoint(), MinioServer.USER, MinioServer.PASSWORD));
    assertThat(readInChild(Map.of("AWS_PROFILE", "lake"))).isEqualTo("present: false");
  }

  @Test
  void usesAProfileThatAssumesARole() throws Exception {
    Files.writeString(
        temp.resolve("config"),
        """
        [default]
        region = us-east-1
        role_arn = arn:aws:iam::123456789012:role/lake
        source_profile = keys
        [profile keys]
        aws_access_key_id = %s
        aws_secret_access_key = %s
        """
            .formatted(MinioServer.USER, MinioServer.PASSWORD));
    // MinIO is the token service too.
    String endpoint = bucket.endpoint().toString();
    assertThat(readInChild(Map.of("AWS_ENDPOINT_URL", endpoint, "AWS_REGION", "us-east-1")))
        .isEqualTo("present: false");
  }

  @Test
  void missingCredentialsAreNamed() throws Exception {
    assertThat(readInChild(Map.of("AWS_ENDPOINT_URL", bucket.endpoint().toString())))
        .startsWith("No usable AWS credentials were found for " + bucket.url())
        .contains("Set AWS_ACCESS_KEY_ID");
    environment.remove("AWS_SECRET_ACCESS_KEY");
    assertEveryCallFails(bucket.url(), "Half of the AWS credentials are missing");
  }

  @ParameterizedTest
  @ValueSource(strings = {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"})
  void wrongCredentialsAreNamedButNotShown(String name) {
    environment.put(name, "hunter2");
    assertEveryCallFails(bucket.url(), "rejects the credentials");
  }

  @Test
  void aBatchDeleteThatCannotWorkSaysSo() throws IOException {
    List<Key> keys = List.of(KEY, new Key("other"));
    assertThatThrownBy(() -> Stores.open("s3://no-such", environment).delete(keys))
        .hasMessageContaining("No such bucket");
    // MinIO answers 200, and rejects the token key by key.
    environment.put("AWS_SESSION_TOKEN", "hunter2");
    assertThat(Stores.open(bucket.url(), environment).delete(keys)).containsOnlyKeys(keys);
    environment.put("AWS_SECRET_ACCESS_KEY", "hunter2");
    environment.remove("AWS_SESSION_TOKEN");
    assertThatThrownBy(() -> Stores.open(bucket.url(), environment).delete(keys))
        .hasMessageContaining("rejects the credentials");
  }

  @Test
  void aMissingBucketIsNeverAnAbsentKey() {
    assertEveryCallFails("s3://no-such/lake/", "No such bucket: no-such");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"localhost:9000", "http://me:hunter2@127.0.0.1", "http://a b", "ftp://127.0.0.1"})
  void aMalformedEndpointIsNamedButNotShown(String endpoint) {
    environment.put("AWS_ENDPOINT_URL", endpoint);
    assertEveryCallFails(bucket.url(), "endpoint is not a plain http");
  }

  @Test
  void aConnectionNeverMadeIsAFailureNotADoubt() throws IOException {
    try (Store store = impatient(closedEndpoint())) {
      assertThatThrownBy(() -> store.read(KEY, 1)).hasMessageContaining("unreachable");
      for (Body body : List.of(BODY, Body.of(new byte[0]))) {
        assertThatThrownBy(() -> store.write(KEY, body, new Expect.Absent()))
            .isInstanceOf(StoreException.class)
            .hasMessageContaining("unreachable");
      }
    }
  }

  @Test
  void aServerThatNeverAnswersIsGivenUpOn() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        Store store = impatient("http://127.0.0.1:" + silent.getLocalPort())) {
      assertThatThrownBy(() -> store.read(KEY, 1)).hasMessageContaining("unreachable");
      assertThat(store.write(KEY, BODY, new Expect.Absent())).isInstanceOf(Outcome.Unknown.class);
    }
  }

  @Test
  void anUploadThatStallsIsGivenUpOn() throws Exception {
    try (ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        Store store = impatient("http://127.0.0.1:" + server.getLocalPort())) {
      Body large = Body.of(new byte[32 << 20]);
      FutureTask<Outcome> write = new FutureTask<>(() -> store.write(KEY, large, new Expect.Any()));
      new Thread(write).start();
      try (var deaf = server.accept()) {
        deaf.getOutputStream().write("HTTP/1.1 100 Continue\r\n\r\n".getBytes(UTF_8));
        assertThat(write.get()).isInstanceOf(Outcome.Unknown.class);
      }
    }
  }

  @Test
  void aSecretForAwsHasNoEndpointAndQuotesItsValues() {
    String secret =
        NetworkAccess.secret(
            S3Location.parse("s3://my.bucket/it's").url(),
            S3Access.options(
                Optional.empty(),
                true,
                "eu-west-1",
                AwsSessionCredentials.create("id", "se'cret", "token")));
    assertThat(secret)
        .endsWith(
            " (TYPE s3, KEY_ID 'id', SECRET 'se''cret', SESSION_TOKEN 'token', REGION 'eu-west-1',"
                + " URL_STYLE 'path', SCOPE 's3://my.bucket/it''s/')");
  }

  private void assertEveryCallFails(String url, String cause) {
    Store store = Stores.open(url, environment);
    List<ThrowingCallable> calls =
        List.of(
            () -> store.stat(KEY),
            () -> store.read(KEY, 1),
            () -> store.open(KEY),
            store::isEmpty,
            store.access()::duckDbSetup,
            () -> store.write(KEY, BODY, new Expect.Absent()),
            () -> store.write(KEY, BODY, new Expect.Unchanged("\"x\"")),
            () -> store.delete(List.of(KEY)));
    for (ThrowingCallable call : calls) {
      assertThatThrownBy(call)
          .isExactlyInstanceOf(StoreException.class)
          .hasMessageContaining(cause)
          .hasMessageNotContainingAny("hunter2", MinioServer.PASSWORD);
    }
  }

  private Store impatient(String endpoint) {
    environment.put("AWS_ENDPOINT_URL", endpoint);
    S3Limits limits = new S3Limits(Duration.ofMillis(700), Long.MAX_VALUE, Long.MAX_VALUE);
    return new S3Store(S3Location.parse(bucket.url()), environment, limits);
  }

  private static String closedEndpoint() throws IOException {
    return "http://127.0.0.1:" + MinioServer.freePort();
  }

  private String readInChild(Map<String, String> settings) throws Exception {
    Map<String, String> all = new HashMap<>(settings);
    all.put("AWS_CONFIG_FILE", temp.resolve("config").toString());
    all.put("AWS_SHARED_CREDENTIALS_FILE", temp.resolve("credentials").toString());
    return ChildJvm.finish(ChildJvm.start(all, Reader.class.getName(), bucket.url()));
  }
}
