package dev.fdl.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.Lake;
import dev.fdl.LogOptions;
import dev.fdl.Ref;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.common.sql.Db;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.store.Store.Expect;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.interfaces.ECPrivateKey;
import java.security.interfaces.ECPublicKey;
import java.security.spec.ECPoint;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.commons.codec.digest.DigestUtils;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.core.SdkSystemSetting;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sts.StsClient;

/** Reading with no keys, with a login's or a role's, and with keys that change. */
@Timeout(300)
class S3CredentialsTest {
  private static final String SESSION = "arn:aws:iam::123456789012:user/lake";

  @TempDir static Path shared;
  private static MinioBucket bucket;
  @TempDir Path temp;

  @BeforeAll
  static void publish() throws Exception {
    bucket = MinioBucket.create();
    Lakes.publish(bucket.open(), shared);
  }

  @BeforeEach
  void useOwnProfiles() {
    System.setProperty("aws.configFile", temp.resolve("config").toString());
    System.setProperty("aws.sharedCredentialsFile", temp.resolve("credentials").toString());
  }

  @AfterEach
  void forgetProfiles() {
    System.clearProperty("aws.configFile");
    System.clearProperty("aws.sharedCredentialsFile");
  }

  @Test
  void aPublicBucketReadsWithNoKeysButTakesNoUnsignedWrite() throws Exception {
    MinioBucket open = MinioBucket.create();
    Lakes.publish(open.open(), temp);
    open.allowAnyone("GetObject", "PutObject", "DeleteObject");
    // The machine's role never answers.
    try (S3Proxy roles = new S3Proxy(open.endpoint())) {
      roles.handle(
          request -> {
            Thread.sleep(Long.MAX_VALUE);
            return S3Proxy.NO_REPLY;
          });
      Map<String, String> machine = machineWith(roles, open.endpoint());
      assertThat(Lakes.sumInChild(open.url(), machine, temp)).isEqualTo("45");
      assertThat(roles.requests()).hasSize(1);
    }
    try (S3Proxy proxy = new S3Proxy(open.endpoint());
        Store store = withProfile(open, proxy.endpoint(), "region = us-east-1");
        Repo repo = Repo.open(store, TestLake.options())) {
      // As AWS answers one who may not list.
      proxy.handle(
          request -> {
            String reply = request.forward();
            return reply.startsWith("HTTP/1.1 404") ? S3Proxy.error(403, "AccessDenied") : reply;
          });
      assertThat(repo.log(LogOptions.of(Revision.of("v1")))).hasSize(1);
      assertThat(repo.refs()).extracting(Ref::name).containsExactly("main");
      List<ThrowingCallable> writes =
          List.of(
              () -> repo.checkout(temp.resolve("work.sqlite")),
              () -> Repo.init(store, TestLake.options()),
              () -> store.write(new Key("note"), Body.of(new byte[1]), new Expect.Any()),
              () -> store.delete(List.of(Stores.CONFIG)));
      for (ThrowingCallable write : writes) {
        assertThatThrownBy(write)
            .hasMessageContaining("without them fdl can only read a public repository");
      }
      assertThat(proxy.requests()).allMatch(request -> request.method().matches("GET|HEAD"));
    }
    // Keys that are set up and fail are an error even here.
    assertThatThrownBy(
            () ->
                withProfile(
                        open,
                        open.endpoint(),
                        "login_session = " + SESSION + "-absent\nregion = us-east-1")
                    .read(Stores.CONFIG, 1))
        .hasMessageContaining("re-authenticate");
  }

  @Test
  void aPrivateBucketWaitsForASlowRole() throws Exception {
    try (S3Proxy roles = new S3Proxy(bucket.endpoint());
        S3Proxy s3 = new S3Proxy(bucket.endpoint())) {
      CountDownLatch askedUnsigned = new CountDownLatch(1);
      s3.handle(
          request -> {
            askedUnsigned.countDown();
            return request.forward();
          });
      roles.handle(
          request -> {
            askedUnsigned.await();
            return S3Proxy.reply(200, request.target().endsWith("/lake") ? roleKeys() : "lake");
          });
      Map<String, String> machine = machineWith(roles, s3.endpoint());

      assertThat(Lakes.sumInChild(bucket.url(), machine, temp)).isEqualTo("45");
      assertThat(s3.requests().get(0).header("Authorization")).isEmpty();
    }
  }

  @Test
  void aLoginIsRenewedThroughTheProxyUntilItExpires() throws Exception {
    Files.writeString(
        temp.resolve("config"), "[default]\nregion = us-east-1\nlogin_session = " + SESSION + "\n");
    try (S3Proxy signIn = new S3Proxy(bucket.endpoint());
        Relay proxy = Relay.proxy(signIn.endpoint().getPort(), "")) {
      Map<String, String> environment =
          Map.of(
              "AWS_LOGIN_CACHE_DIRECTORY",
              temp.toString(),
              "AWS_ENDPOINT_URL_S3",
              bucket.endpoint().toString(),
              "AWS_ENDPOINT_URL",
              "http://" + MinioServer.DOMAIN + ":" + signIn.endpoint().getPort(),
              "HTTP_PROXY",
              "127.0.0.1:" + proxy.port());
      String asTheCommandDoes =
          "-Dsoftware.amazon.awssdk.http.service.impl=" + SdkNetwork.Service.class.getName();
      writeStaleLogin();
      signIn.handle(
          request ->
              S3Proxy.reply(
                  200,
                  """
          {"accessToken": {"accessKeyId": "%s", "secretAccessKey": "%s", "sessionToken": "%s"},
           "tokenType": "aws_sigv4", "expiresIn": 900, "refreshToken": "next"}
          """
                      .formatted(temporaryKeys())));
      assertThat(Lakes.sumInChild(bucket.url(), environment, temp, asTheCommandDoes))
          .isEqualTo("45");
      assertThat(proxy.asked()).singleElement().asString().startsWith("POST ");

      writeStaleLogin();
      signIn.handle(
          request ->
              S3Proxy.reply(
                  401,
                  "{\"error\": \"TOKEN_EXPIRED\", \"message\": \"Expired\"}",
                  "x-amzn-ErrorType: AccessDeniedException"));
      assertThat(Lakes.sumInChild(bucket.url(), environment, temp, asTheCommandDoes))
          .startsWith("No usable AWS credentials")
          .contains("session has expired")
          .doesNotContain("hunter2");
    }
  }

  @Test
  void aFailureKeepsTheSdksReasonAndNoKey() throws Exception {
    withProfile(
        bucket, bucket.endpoint(), "aws_access_key_id = a\naws_secret_access_key = hunter2");
    Store mistyped =
        Stores.open(
            bucket.url(),
            Map.of("AWS_ENDPOINT_URL", bucket.endpoint().toString(), "AWS_PROFILE", "lkae"));
    assertThatThrownBy(() -> mistyped.read(Stores.CONFIG, 1))
        .hasMessageEndingWith("no credentials for profile 'lkae'");
    assertThatThrownBy(
            () ->
                withProfile(
                        bucket,
                        bucket.endpoint(),
                        "credential_process = echo The vault is locked >&2; exit 3")
                    .read(Stores.CONFIG, 1))
        .hasMessageContaining("The vault is locked");
    assertThatThrownBy(
            () ->
                withProfile(bucket, bucket.endpoint(), "credential_process = echo hunter2")
                    .read(Stores.CONFIG, 1))
        .hasMessageContaining("not JSON")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void anOpenLakeGetsNewKeysWhenItsOwnExpire() throws Exception {
    Object[] first = temporaryKeys();
    String process =
        "{\"Version\": 1, \"AccessKeyId\": \"%s\", \"SecretAccessKey\": \"%s\", \"SessionToken\": \"%s\", \"Expiration\": \""
            + Instant.now().plusSeconds(10)
            + "\"}";
    Path source = Files.writeString(temp.resolve("keys.json"), process.formatted(first));
    try (S3Proxy s3 = new S3Proxy(bucket.endpoint());
        Repo repo =
            Repo.open(
                withProfile(bucket, s3.endpoint(), "credential_process = cat '" + source + "'"),
                TestLake.options())) {
      repo.checkout(temp.resolve("work.sqlite"));
      try (Lake lake = repo.connect(temp.resolve("work.sqlite"))) {
        Db db = new Db(lake.connection());
        db.execute("INSERT INTO t VALUES (100)");
        s3.handle(
            request ->
                request.header("Authorization").contains(first[0].toString())
                    ? S3Proxy.error(400, "ExpiredToken")
                    : request.forward());
        assertThatThrownBy(() -> db.execute("INSERT INTO t VALUES (1)"))
            .hasMessageContaining("400");

        Object[] second = temporaryKeys();
        String renewed = process.replaceFirst("\\d{4}-", "2999-").formatted(second);
        Files.move(
            Files.writeString(temp.resolve("next.json"), renewed),
            source,
            StandardCopyOption.ATOMIC_MOVE);
        db.execute("SET lock_configuration = true");
        while (!db.exists("FROM duckdb_secrets() WHERE contains(secret_string, ?)", second[0])) {
          Thread.sleep(200);
        }
        db.execute("INSERT INTO t VALUES (1000)");
        assertThat(db.number("SELECT sum(n) FROM t")).isEqualTo(1145);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "virtual, s3.localhost, b-1, vhost",
    "virtual, s3.localhost, b.1, path",
    "virtual, 127.0.0.1, b-1, path",
    "auto, s3.localhost, b-1, path"
  })
  void aProfileChoosesTheAddressing(String style, String host, String name, String expected)
      throws IOException {
    Files.writeString(
        temp.resolve("config"), "[profile lake]\ns3 =\n  addressing_style = " + style + "\n");
    Store store =
        Stores.open(
            "s3://" + name, Map.of("AWS_PROFILE", "lake", "AWS_ENDPOINT_URL", "https://" + host));
    assertThat(store.access().duckDbNote().orElseThrow()).contains("URL_STYLE '" + expected + "'");
  }

  private Store withProfile(MinioBucket of, URI endpoint, String lines) throws IOException {
    Files.writeString(temp.resolve("config"), "[profile lake]\n" + lines + "\n");
    return Stores.open(
        of.url(), Map.of("AWS_ENDPOINT_URL", endpoint.toString(), "AWS_PROFILE", "lake"));
  }

  /** The variables of a machine whose metadata service is the stub. */
  private static Map<String, String> machineWith(S3Proxy stub, URI s3) {
    return Map.of(
        "AWS_METADATA_SERVICE_TIMEOUT",
        "600",
        SdkSystemSetting.AWS_EC2_METADATA_SERVICE_ENDPOINT.environmentVariable(),
        stub.endpoint().toString(),
        SdkSystemSetting.AWS_EC2_METADATA_DISABLED.environmentVariable(),
        "false",
        "AWS_ENDPOINT_URL",
        s3.toString());
  }

  private static String roleKeys() {
    return "{\"AccessKeyId\": \"%s\", \"SecretAccessKey\": \"%s\", \"Expiration\": \"%s\"}"
        .formatted(MinioServer.USER, MinioServer.PASSWORD, Instant.now().plusSeconds(3600));
  }

  /** An id, a secret and a token from MinIO's own token service. */
  private static Object[] temporaryKeys() {
    try (StsClient sts =
        StsClient.builder()
            .endpointOverride(bucket.endpoint())
            .region(Region.US_EAST_1)
            .credentialsProvider(
                () -> AwsBasicCredentials.create(MinioServer.USER, MinioServer.PASSWORD))
            .build()) {
      var keys =
          sts.assumeRole(
                  role ->
                      role.roleArn("arn:aws:iam::123456789012:role/lake").roleSessionName("test"))
              .credentials();
      return new Object[] {keys.accessKeyId(), keys.secretAccessKey(), keys.sessionToken()};
    }
  }

  /** What {@code aws login} leaves behind, after its keys have run out. */
  private void writeStaleLogin() throws Exception {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(256);
    KeyPair pair = generator.generateKeyPair();
    ECPoint point = ((ECPublicKey) pair.getPublic()).getW();
    // A P-256 key as SEC 1 has it.
    byte[] key =
        HexFormat.of()
            .parseHex(
                "30770201010420%064xa00a06082a8648ce3d030107a14403420004%064x%064x"
                    .formatted(
                        ((ECPrivateKey) pair.getPrivate()).getS(),
                        point.getAffineX(),
                        point.getAffineY()));
    Files.writeString(
        temp.resolve(DigestUtils.sha256Hex(SESSION) + ".json"),
        """
        {"accessToken": {"accessKeyId": "old", "secretAccessKey": "hunter2", "sessionToken": "hunter2",
                         "accountId": "123456789012", "expiresAt": "2020-01-01T00:00:00Z"},
         "clientId": "client", "refreshToken": "hunter2",
         "dpopKey": "-----BEGIN EC PRIVATE KEY-----\\n%s\\n-----END EC PRIVATE KEY-----\\n"}
        """
            .formatted(Base64.getEncoder().encodeToString(key)));
  }
}
