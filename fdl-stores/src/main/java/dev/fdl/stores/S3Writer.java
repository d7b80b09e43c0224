package dev.fdl.stores;

import static java.util.Objects.requireNonNullElse;

import dev.fdl.common.errors.Failures;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store.Expect;
import dev.fdl.store.Store.Outcome;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.CreateMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.UploadPartRequest;

/** Writes to S3 under a condition, and works out what each reply says of the write. */
final class S3Writer {
  private static final int MOST_PARTS = 10_000;

  /** A swap skips the check that these still exist, since it does no harm to write one anew. */
  private static final Set<String> MAY_COME_BACK =
      Set.of("fdl.json", "refs.json", "history-recent.gz");

  /** To test that a store honours conditions, fdl sends an ETag of zeros, which must be refused. */
  private static final String PROBE_ETAG = "0+";

  private final S3Location location;
  private final S3Connection connection;
  private final S3Reader reader;
  private final S3Limits limits;
  private volatile boolean wantsBareEtags;

  /** The request that makes an object appear. Returns its ETag. */
  private interface Finish {
    @Nullable String send(S3Client s3, @Nullable String ifMatch, @Nullable String ifNoneMatch);
  }

  S3Writer(S3Location location, S3Connection connection, S3Reader reader, S3Limits limits) {
    this.location = location;
    this.connection = connection;
    this.reader = reader;
    this.limits = limits;
  }

  Outcome write(Key key, Body body, Expect expect) throws IOException {
    long size;
    try {
      size = body.size();
    } catch (IOException e) {
      throw Failures.explain(e);
    }
    if (size > limits.largestPut()) {
      try {
        return writeInParts(key, body, size, expect);
      } catch (SdkException e) {
        throw connection.explain(e, "write", key.path());
      }
    }
    try (BodySlice whole = new BodySlice(body, size, 0, size)) {
      return finish(
          key,
          expect,
          (s3, ifMatch, ifNoneMatch) ->
              s3.putObject(
                      request ->
                          request
                              .bucket(location.bucket())
                              .key(location.object(key))
                              .cacheControl(ObjectHeaders.cacheControl(key))
                              .contentMD5(whole.md5())
                              .ifMatch(ifMatch)
                              .ifNoneMatch(ifNoneMatch),
                      whole.content(ObjectHeaders.contentType(key)))
                  .eTag());
    }
  }

  private Outcome finish(Key key, Expect expect, Finish request) throws IOException {
    if (!(expect instanceof Expect.Unchanged unchanged)) {
      return send(key, null, expect instanceof Expect.Absent ? "*" : null, request);
    }
    String etag = unchanged.etag();
    if (etag.isEmpty()) {
      throw connection.notS3("ETag");
    }
    // MinIO takes any If-Match on a missing key as met, so look for the key first. Leave it to the
    // store to compare the ETags, or the test of whether it honours conditions would always pass.
    Optional<String> before = MAY_COME_BACK.contains(key.path()) ? Optional.of(etag) : etagOf(key);
    if (before.isEmpty()) {
      return new Outcome.Refused();
    }
    String bare = etag.replace("\"", "");
    String sent = wantsBareEtags ? bare : etag;
    Outcome outcome = send(key, sent, null, request);
    // Some Ceph stores refuse the very ETag that they gave, until its quotes are taken off.
    if (outcome instanceof Outcome.Refused
        && !sent.equals(bare)
        && !bare.matches(PROBE_ETAG)
        && before.get().equals(etag)
        && etagOf(key).equals(before)) {
      outcome = send(key, bare, null, request);
      if (outcome instanceof Outcome.Written) {
        wantsBareEtags = true;
      }
    }
    return outcome;
  }

  private Optional<String> etagOf(Key key) throws IOException {
    Optional<HeadObjectResponse> head = reader.head(key);
    return head.map(found -> requireNonNullElse(found.eTag(), ""));
  }

  private Outcome send(
      Key key, @Nullable String ifMatch, @Nullable String ifNoneMatch, Finish request)
      throws IOException {
    List<SdkException> failures = new ArrayList<>();
    IOException last;
    try {
      return connection.<Outcome>call(
          s3 -> {
            if (ifMatch != null && !failures.isEmpty()) {
              // Throws a 404 if the key was deleted while we waited.
              reader.head(s3, key);
            }
            String etag = request.send(s3, ifMatch, ifNoneMatch);
            return etag == null
                ? new Outcome.Unknown(connection.notS3("ETag"))
                : new Outcome.Written(etag);
          },
          failures::add);
    } catch (SdkException e) {
      int status = S3Failures.status(e);
      boolean conditional = ifMatch != null || ifNoneMatch != null;
      boolean refused = status == 412 || (ifMatch != null && connection.meansAbsent(e));
      Optional<SdkException> doubt =
          failures.stream().filter(S3Failures::mayHaveLanded).findFirst();
      if (doubt.isPresent()) {
        // A refusal now may be our own earlier attempt standing in the way.
        return new Outcome.Unknown(connection.explain(doubt.get(), "confirm", key.path()));
      }
      if (conditional && refused) {
        return new Outcome.Refused();
      }
      last =
          conditional && status == 501
              ? new StoreException(
                  "The store at " + location.url() + " does not support conditional writes",
                  "Use one that does, such as AWS S3 or MinIO: without them a push can be lost.",
                  e)
              : connection.explain(e, "write", key.path());
    } catch (IOException e) {
      if (failures.stream().anyMatch(S3Failures::mayHaveLanded)) {
        return new Outcome.Unknown(e);
      }
      last = e;
    }
    throw last;
  }

  private Outcome writeInParts(Key key, Body body, long size, Expect expect) throws IOException {
    // Look first, so that gigabytes are not sent only to be refused.
    if (expect instanceof Expect.Absent && reader.head(key).isPresent()) {
      return new Outcome.Refused();
    }
    String upload = startUpload(key);
    Outcome outcome = null;
    try {
      List<CompletedPart> parts = new ArrayList<>();
      long partSize = Math.max(limits.partSize(), size / MOST_PARTS + 1);
      for (long at = 0; at < size; at += partSize) {
        try (BodySlice slice = new BodySlice(body, size, at, Math.min(partSize, size - at))) {
          parts.add(uploadPart(key, upload, parts.size() + 1, slice));
        }
      }
      outcome =
          finish(
              key,
              expect,
              (s3, ifMatch, ifNoneMatch) ->
                  s3.completeMultipartUpload(
                          request ->
                              request
                                  .bucket(location.bucket())
                                  .key(location.object(key))
                                  .uploadId(upload)
                                  .multipartUpload(whole -> whole.parts(parts))
                                  .ifMatch(ifMatch)
                                  .ifNoneMatch(ifNoneMatch))
                      .eTag());
      return outcome;
    } finally {
      if (!(outcome instanceof Outcome.Written)) {
        abandon(key, upload);
      }
    }
  }

  private String startUpload(Key key) throws IOException {
    CreateMultipartUploadRequest request =
        CreateMultipartUploadRequest.builder()
            .bucket(location.bucket())
            .key(location.object(key))
            .cacheControl(ObjectHeaders.cacheControl(key))
            .contentType(ObjectHeaders.contentType(key))
            .build();
    return connection.call(s3 -> s3.createMultipartUpload(request)).uploadId();
  }

  private CompletedPart uploadPart(Key key, String upload, int number, BodySlice slice)
      throws IOException {
    UploadPartRequest request =
        UploadPartRequest.builder()
            .bucket(location.bucket())
            .key(location.object(key))
            .uploadId(upload)
            .partNumber(number)
            .contentMD5(slice.md5())
            .build();
    RequestBody content = slice.content("application/octet-stream");
    String etag = connection.call(s3 -> s3.uploadPart(request, content)).eTag();
    return CompletedPart.builder().partNumber(number).eTag(etag).build();
  }

  /** Frees the parts, which no listing shows but which are paid for. */
  private void abandon(Key key, String upload) {
    try {
      connection.call(
          s3 ->
              s3.abortMultipartUpload(
                  request ->
                      request
                          .bucket(location.bucket())
                          .key(location.object(key))
                          .uploadId(upload)));
    } catch (SdkException | IOException ignored) {
      // The caller needs to hear how the write ended, not this.
    }
  }
}
