package dev.fdl.stores;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.store.Store.Expect;
import dev.fdl.store.Store.Outcome;
import dev.fdl.store.StoreContract;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;

/** The contract and more, on real MinIO. */
class S3StoreTest extends StoreContract {
  private static final int PART = 5 << 20;

  private final MinioBucket bucket = MinioBucket.create();
  private final S3Client s3 = MinioServer.shared().client();

  @Override
  protected Store newStore() {
    return bucket.open();
  }

  @Test
  void prefixesKeepRepositoriesApart() throws IOException {
    put(KEY, "x");
    store = Stores.open("s3://" + bucket.name() + "/lak", bucket.environment());
    assertThat(store.isEmpty()).isTrue();
    store = Stores.open("s3://" + bucket.name() + "/é 'a'+%20", bucket.environment());
    put(KEY, "y");
    assertThat(list("")).containsExactly(KEY.path());
    store = Stores.open("s3://" + bucket.name(), bucket.environment());
    assertThat(list("")).containsExactly("lake/" + KEY, "é 'a'+%20/" + KEY);
  }

  @Test
  void folderMarkersAndACopiedLockAreNotContent() throws IOException {
    for (String name : List.of("lake/", "lake/data/", "lake/.fdl-tmp/lock")) {
      s3.putObject(request -> request.bucket(bucket.name()).key(name), RequestBody.empty());
    }
    assertThat(store.isEmpty()).isTrue();
    assertThat(list("")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "HEAD,no-store,text/plain",
    "refs/heads/a/b,no-store,text/plain",
    "refs.json,no-store,application/json",
    "sweep.json,no-store,application/json",
    "holds/1,no-store,text/plain",
    "versions/1/ducklake.duckdb,'max-age=31536000, immutable',application/octet-stream",
    "versions/1/manifest.sha256,'max-age=31536000, immutable',text/plain",
    "versions/1/expired.json,,application/json"
  })
  void cachesAreToldWhatMoves(String path, String cacheControl, String type) throws IOException {
    put(new Key(path), "x");
    var head = s3.headObject(request -> request.bucket(bucket.name()).key("lake/" + path));
    assertThat(head.cacheControl()).isEqualTo(cacheControl);
    assertThat(head.contentType()).startsWith(type);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 4000, 100_000, 20_000_000})
  void aRefusalIsCertainAtAnySizeAndAfterAnother(int size) throws IOException {
    put(KEY, "x");
    for (int i = 0; i < (size < PART ? 20 : 2); i++) {
      assertThat(store.write(KEY, Body.of(new byte[size]), ABSENT)).isEqualTo(REFUSED);
    }
    assertThat(text(KEY)).isEqualTo("x");
  }

  @Test
  void aBodyPastTheLimitGoesInParts() throws IOException {
    byte[] bytes = new byte[2 * PART + 7];
    new Random(1).nextBytes(bytes);
    store = inParts(bucket.environment());
    Outcome outcome = store.write(KEY, Body.of(bytes), ABSENT);

    Store.Tagged read = store.read(KEY, bytes.length).orElseThrow();
    assertThat(read.bytes()).isEqualTo(bytes);
    assertThat(read.etag()).endsWith("-3\"");
    assertThat(outcome).isEqualTo(new Outcome.Written(read.etag()));
    assertThat(store.write(KEY, Body.of(bytes), ABSENT)).isEqualTo(REFUSED);
    assertThat(store.write(KEY, Body.of(new byte[PART + 1]), new Expect.Unchanged(read.etag())))
        .isInstanceOf(Outcome.Written.class);
  }

  @Test
  void aRivalThatFinishesDuringThePartsWins() throws IOException {
    try (S3Proxy proxy = new S3Proxy(bucket.endpoint());
        Store slow = inParts(bucket.environment(proxy.endpoint()))) {
      proxy.handle(
          "PUT",
          1,
          part -> {
            put(KEY, "rival");
            return part.forward();
          });
      Body large = Body.of(new byte[PART + 1]);
      assertThat(slow.write(KEY, large, ABSENT)).isEqualTo(REFUSED);
      assertThat(slow.write(KEY, large, new Expect.Unchanged("\"old\""))).isEqualTo(REFUSED);
    }
    assertThat(text(KEY)).isEqualTo("rival");
    assertThat(s3.listMultipartUploads(request -> request.bucket(bucket.name())).uploads())
        .isEmpty();
  }

  @Test
  void duckDbGetsAScopedSecretAndTheNoteNoKeys() throws IOException {
    String head = "CREATE OR REPLACE SECRET fdl_[0-9a-f]{12} \\(TYPE s3, ";
    String tail =
        "REGION 'us-east-1', ENDPOINT '%s', URL_STYLE 'path', USE_SSL false, SCOPE '%s'\\)"
            .formatted(bucket.endpoint().getAuthority(), bucket.url());
    String keys = "KEY_ID '%s', SECRET '%s', ".formatted(MinioServer.USER, MinioServer.PASSWORD);
    assertThat(store.access().duckDbSetup()).singleElement().asString().matches(head + keys + tail);
    assertThat(store.access().duckDbNote().orElseThrow()).matches(head + tail);
  }

  private Store inParts(Map<String, String> environment) {
    S3Limits limits = new S3Limits(S3Limits.DEFAULT.stall(), PART, PART);
    return new S3Store(S3Location.parse(bucket.url()), environment, limits);
  }
}
