package dev.fdl.stores;

import static dev.fdl.stores.S3Proxy.NO_REPLY;
import static dev.fdl.stores.S3Proxy.error;
import static dev.fdl.stores.S3Proxy.reply;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.type;

import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.store.Store.Expect;
import dev.fdl.store.Store.Outcome;
import dev.fdl.store.StoreException;
import dev.fdl.stores.S3Proxy.Request;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What other stores and bad networks do, played by a proxy in front of real MinIO. */
class S3FaultsTest {
  private static final Key KEY = new Key("refs/heads/main");
  private static final Key OTHER = new Key("data/other");
  private static final Expect ABSENT = new Expect.Absent();
  private static final Outcome REFUSED = new Outcome.Refused();

  private final MinioBucket bucket = MinioBucket.create();
  private final Store direct = bucket.open();
  private S3Proxy proxy;
  private Store store;

  @BeforeEach
  void startProxy() throws IOException {
    proxy = new S3Proxy(bucket.endpoint());
    store = Stores.open(bucket.url(), bucket.environment(proxy.endpoint()));
  }

  @AfterEach
  void stopProxy() throws IOException {
    store.close();
    direct.close();
    proxy.close();
  }

  @Test
  void aCallMakesNoHiddenRequest() throws IOException {
    store.read(KEY, 10);
    store.stat(KEY);
    write("1", ABSENT);
    write("2", current());
    store.now();
    store.access().duckDbSetup();
    store.access().duckDbNote();
    store.sync(List.of(KEY));
    store.list("", entry -> {});
    store.delete(List.of(KEY));
    assertThat(methods()).isEqualTo("GET HEAD PUT HEAD PUT GET DELETE");
  }

  @Test
  void requestsArePlainEnoughForAnyStore() throws IOException {
    write("1", ABSENT);
    Expect.Unchanged seen = current();
    write("2", seen);
    store.delete(List.of(KEY, OTHER));

    Request put = proxy.requests().get(2);
    assertThat(put.target()).isEqualTo("/" + bucket.name() + "/lake/" + KEY);
    assertThat(put.body()).isEqualTo("2");
    assertThat(put.header("If-Match")).isEqualTo(seen.etag()).startsWith("\"");
    assertThat(put.header("Authorization")).doesNotContain("checksum", "trailer", "encoding");
    assertThat(put.header("Content-MD5")).isEqualTo("yB5yjZ1ML2NvBn+JzBSGLA==");
    assertThat(proxy.requests().get(3).header("Content-MD5")).isNotEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 500, 502, 503, 504})
  void aRefusalAfterALostReplyIsUnknown(int status) throws IOException {
    S3Proxy.Handler loseReply =
        request -> {
          request.forward();
          return status == 0 ? NO_REPLY : reply(status, "");
        };
    proxy.handle("PUT", 1, loseReply);
    assertThat(write("", ABSENT)).isInstanceOf(Outcome.Unknown.class);
    assertThat(methods()).isEqualTo("PUT PUT");

    proxy.handle("PUT", 1, loseReply);
    assertThat(write("2", current())).isInstanceOf(Outcome.Unknown.class);
    assertThat(text()).isEqualTo("2");
  }

  @Test
  void aLostRequestIsSentAgain() throws IOException {
    proxy.handle("PUT", 2, request -> NO_REPLY);
    assertThat(write("1", ABSENT)).isInstanceOf(Outcome.Written.class);
    assertThat(text()).isEqualTo("1");
  }

  @Test
  void noLaterFailureEndsTheDoubt() throws IOException {
    proxy.handle(request -> proxy.requests().size() == 1 ? NO_REPLY : error(403, "AccessDenied"));
    assertThat(write("1", ABSENT)).isInstanceOf(Outcome.Unknown.class);

    impatient();
    proxy.handle(
        request -> {
          proxy.close();
          return NO_REPLY;
        });
    assertThat(write("1", ABSENT)).isInstanceOf(Outcome.Unknown.class);
  }

  @Test
  void aResendDoesNotBringADeletedKeyBack() throws IOException {
    write("1", ABSENT);
    proxy.handle(
        "PUT",
        1,
        request -> {
          direct.delete(List.of(KEY));
          return error(409, "ConditionalRequestConflict");
        });
    assertThat(write("2", current())).isEqualTo(REFUSED);
    assertThat(direct.stat(KEY)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"409,ConditionalRequestConflict", "503,SlowDown", "429,TooManyRequests"})
  void aReplyThatWroteNothingIsRetriedABoundedNumberOfTimes(int status, String code)
      throws IOException {
    proxy.handle("PUT", 1, request -> error(status, code));
    assertThat(write("1", ABSENT)).isInstanceOf(Outcome.Written.class);
    proxy.handle("PUT", 1, request -> error(status, code));
    assertThat(write("2", ABSENT)).isEqualTo(REFUSED);

    impatient();
    proxy.handle(request -> error(status, code));
    assertThatThrownBy(() -> write("3", ABSENT)).hasMessageContaining(code);
    assertThat(proxy.requests()).hasSizeBetween(2, 6);
  }

  @Test
  void ifMatchOnAKeyThatJustWentIsRefused() throws IOException {
    write("1", ABSENT);
    proxy.handle("PUT", 9, request -> error(404, "NoSuchKey"));
    assertThat(write("2", current())).isEqualTo(REFUSED);
  }

  @Test
  void aStoreWithoutConditionsIsNamedAsOne() {
    proxy.handle(request -> error(501, "NotImplemented"));
    assertThatThrownBy(() -> write("1", ABSENT))
        .isInstanceOf(StoreException.class)
        .hasMessageContaining("condition");
    assertThat(methods()).isEqualTo("PUT");
  }

  @Test
  void aWrongTagReachesTheStoreSoThatAProbeCanTestIt() throws IOException {
    write("1", ABSENT);
    proxy.handle("PUT", 1, request -> reply(200, "", "ETag: \"new\""));
    assertThat(write("2", new Expect.Unchanged("\"wrong\"")))
        .isEqualTo(new Outcome.Written("\"new\""));
  }

  @Test
  void aStoreThatRejectsQuotedTagsGetsBareOnes() throws IOException {
    write("1", ABSENT);
    Expect first = current();
    S3Proxy.Handler ceph =
        request ->
            request.header("If-Match").contains("\"")
                ? error(412, "PreconditionFailed")
                : request.forward();
    proxy.handle(ceph);
    assertThat(write("2", first)).isInstanceOf(Outcome.Written.class);

    proxy.handle(ceph);
    assertThat(write("3", current())).isInstanceOf(Outcome.Written.class);
    assertThat(write("4", first)).isEqualTo(REFUSED);
    assertThat(methods()).isEqualTo("HEAD PUT HEAD PUT");
    assertThat(text()).isEqualTo("3");
  }

  @Test
  void aDenialIsNeverAbsence() throws IOException {
    write("1", ABSENT);
    Expect seen = current();
    proxy.handle(request -> error(403, "AccessDenied"));
    assertThatThrownBy(() -> store.read(KEY, 9)).isInstanceOf(StoreException.Denied.class);
    assertThatThrownBy(() -> store.open(KEY)).isInstanceOf(StoreException.Denied.class);
    assertThatThrownBy(() -> store.stat(KEY)).isInstanceOf(StoreException.Denied.class);
    assertThatThrownBy(store::isEmpty).isInstanceOf(StoreException.Denied.class);
    assertThatThrownBy(() -> write("2", seen)).isInstanceOf(StoreException.Denied.class);
    assertThat(store.delete(List.of(KEY))).containsOnlyKeys(KEY);
    assertThat(store.delete(List.of(KEY, OTHER))).containsOnlyKeys(KEY, OTHER);
  }

  @Test
  void aBare404ToHeadIsCheckedUntilTheBucketIsKnown() throws IOException {
    proxy.handle(
        request -> request.method().equals("HEAD") ? reply(404, "") : error(404, "NoSuchBucket"));
    assertThatThrownBy(() -> store.stat(KEY)).hasMessageContaining("No such bucket");

    proxy.handle("HEAD", 9, request -> reply(404, ""));
    assertThat(store.stat(KEY)).isEmpty();
    assertThat(store.stat(KEY)).isEmpty();
    assertThat(methods()).isEqualTo("HEAD GET HEAD");
  }

  @Test
  void aWebServerIsNotAnEmptyBucket() {
    proxy.handle(request -> reply(404, "<html>Not here</html>"));
    assertThatThrownBy(() -> store.read(KEY, 9)).hasMessageContaining("HTTP 404");
    proxy.handle(request -> reply(200, "<html>Welcome</html>"));
    assertThatThrownBy(store::isEmpty).hasMessageContaining("does not answer as S3 does");
  }

  @Test
  void aListingThatStopsShortIsAnError() {
    proxy.handle(
        request ->
            reply(200, "<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>"));
    assertThatThrownBy(() -> store.list("", entry -> {}))
        .hasMessageContaining("unfinished listing");
  }

  @Test
  void aBatchDeleteReportsEachKeyThatFailed() throws IOException {
    String failure = "<Error><Key>%s</Key><Code>%s</Code><Message>No.</Message></Error>";
    String errors =
        failure.formatted("lake/" + KEY, "AccessDenied")
            + failure.formatted("lake/" + OTHER, "NoSuchKey");
    proxy.handle(request -> reply(200, "<DeleteResult>" + errors + "</DeleteResult>"));
    assertThat(store.delete(List.of(KEY, OTHER, new Key("third"))))
        .isEqualTo(Map.of(KEY, "AccessDenied: No."));

    String vague = failure.formatted("unheard-of", "InternalError");
    proxy.handle(request -> reply(200, "<DeleteResult>" + vague + "</DeleteResult>"));
    assertThat(store.delete(List.of(KEY, OTHER))).containsOnlyKeys(KEY, OTHER);
  }

  @Test
  void aStoreWithoutBatchesDeletesOneByOne() throws IOException {
    write("1", ABSENT);
    proxy.handle("POST", 1, request -> error(501, "NotImplemented"));
    assertThat(store.delete(List.of(KEY, OTHER))).isEmpty();
    assertThat(methods()).isEqualTo("POST DELETE DELETE");
    assertThat(direct.isEmpty()).isTrue();
  }

  @Test
  void aDownloadThatIsCutShortNeverLooksWhole() throws IOException {
    write("0123456789", ABSENT);
    S3Proxy.Handler cut = request -> request.forward().replaceFirst("(?s).{5}\\z", "");
    proxy.handle(cut);
    try (InputStream in = store.open(KEY).orElseThrow()) {
      assertThatThrownBy(in::readAllBytes)
          .isInstanceOf(StoreException.class)
          .hasMessageContainingAll(bucket.url(), KEY.path(), "cut short after 5 bytes");
    }
    proxy.handle("GET", 1, cut);
    assertThat(store.read(KEY, 99).orElseThrow().bytes()).hasSize(10);

    impatient();
    proxy.handle(cut);
    assertThatThrownBy(() -> store.read(KEY, 99)).isInstanceOf(StoreException.class);
    assertThatThrownBy(store::isEmpty).isInstanceOf(StoreException.class);
  }

  @Test
  void aCutDownloadResumesWithTheSameContentOnly() throws IOException {
    write("0123456789", ABSENT);
    S3Proxy.Handler cut = request -> request.forward().replaceFirst("(?s).{3}\\z", "");
    proxy.handle("GET", 2, cut);
    try (InputStream in = store.open(KEY).orElseThrow()) {
      assertThat(in).hasContent("0123456789");
    }
    assertThat(proxy.requests())
        .extracting(r -> r.header("Range"))
        .containsExactly("", "bytes=7-", "bytes=7-");
    proxy.handle("GET", 1, cut);
    try (InputStream in = store.openRange(KEY, 2, 6).orElseThrow()) {
      assertThat(in).hasContent("234567");
    }
    assertThat(proxy.requests())
        .extracting(r -> r.header("Range"))
        .containsExactly("bytes=2-7", "bytes=5-7");
    proxy.handle("GET", 1, cut);
    try (InputStream in = store.open(KEY).orElseThrow()) {
      write("abcdefghij", current());
      assertThatThrownBy(in::readAllBytes).hasMessageContainingAll(KEY.path(), "cut short");
    }
  }

  @Test
  void aCompletionThatFailsAfterIts200IsNotASuccess() throws IOException {
    S3Limits limits = new S3Limits(Duration.ofSeconds(2), 1, 100);
    store =
        new S3Store(S3Location.parse(bucket.url()), bucket.environment(proxy.endpoint()), limits);
    proxy.handle(
        request ->
            request.method().equals("POST") && request.target().contains("uploadId")
                ? error(200, "InternalError")
                : request.forward());
    assertThat(write("parts", ABSENT)).isInstanceOf(Outcome.Unknown.class);
    assertThat(methods()).endsWith("POST DELETE");
  }

  @Test
  void timeIsTheStores() throws IOException {
    proxy.handle(request -> error(404, "NoSuchKey", "Date: Sat, 01 Jan 2000 00:00:00 GMT"));
    assertThat(store.now()).isBetween("2000-01-01T00:00:00Z", "2000-01-01T01:00:00Z");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void followsTheBucketsRegion(boolean byHeader) throws IOException {
    String moved =
        byHeader
            ? error(301, "PermanentRedirect", "x-amz-bucket-region: eu-north-1")
            : reply(
                400,
                "<Error><Code>AuthorizationHeaderMalformed</Code><Message>the region 'us-east-1'"
                    + " is wrong; expecting 'eu-north-1'</Message></Error>");
    proxy.handle(
        request ->
            request.header("Authorization").contains("/eu-north-1/") ? request.forward() : moved);
    assertThat(write("1", ABSENT)).isInstanceOf(Outcome.Written.class);
    assertThat(store.stat(KEY)).isPresent();
    assertThat(methods()).isEqualTo("PUT PUT HEAD");
    assertThat(store.access().duckDbSetup().get(0)).contains("REGION 'eu-north-1'");
  }

  @ParameterizedTest
  @CsvSource({
    "301,PermanentRedirect,another region,AWS_REGION",
    "400,ExpiredToken,rejects the credentials,expired",
    "403,RequestTimeTooSkewed,clock,Set the clock",
    "400,QuotaExceeded,QuotaExceeded,Free some space"
  })
  void aFailureComesWithItsNextStep(int status, String code, String cause, String hint) {
    proxy.handle(request -> error(status, code));
    assertThatThrownBy(() -> store.read(KEY, 9))
        .hasMessageContaining(cause)
        .asInstanceOf(type(StoreException.class))
        .satisfies(failure -> assertThat(failure.hint()).contains(hint));
  }

  @Test
  void aSecretThatTheServerRepeatsIsNotShown() {
    Map<String, String> environment = new HashMap<>(bucket.environment(proxy.endpoint()));
    environment.put("AWS_SESSION_TOKEN", "t0ken");
    store = Stores.open(bucket.url(), environment);
    proxy.handle(
        request ->
            reply(
                400,
                "<Error><Code>Odd</Code><Message>%s\n%s</Message></Error>"
                    .formatted(request.header("X-Amz-Security-Token"), MinioServer.PASSWORD)));
    assertThatThrownBy(() -> store.read(KEY, 9)).hasMessageEndingWith("answered Odd (*** ***)");
  }

  /** Shortens the pauses between attempts, which follow the timeout. */
  private void impatient() throws IOException {
    store.close();
    S3Limits limits = new S3Limits(Duration.ofSeconds(2), Long.MAX_VALUE, Long.MAX_VALUE);
    store =
        new S3Store(S3Location.parse(bucket.url()), bucket.environment(proxy.endpoint()), limits);
  }

  private Outcome write(String text, Expect expect) throws IOException {
    return store.write(KEY, Body.of(text.getBytes(UTF_8)), expect);
  }

  private Expect.Unchanged current() throws IOException {
    return new Expect.Unchanged(direct.read(KEY, 99).orElseThrow().etag());
  }

  private String text() throws IOException {
    return new String(direct.read(KEY, 99).orElseThrow().bytes(), UTF_8);
  }

  private String methods() {
    return proxy.requests().stream().map(Request::method).collect(joining(" "));
  }
}
