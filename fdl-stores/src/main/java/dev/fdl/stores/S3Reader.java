package dev.fdl.stores;

import dev.fdl.store.ByteRange;
import dev.fdl.store.Key;
import dev.fdl.store.Store.Entry;
import dev.fdl.store.Store.Tagged;
import dev.fdl.stores.Download.Part;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Object;

/** Reads and lists an S3 store. */
final class S3Reader {
  private final S3Location location;
  private final S3Connection connection;

  S3Reader(S3Location location, S3Connection connection) {
    this.location = location;
    this.connection = connection;
  }

  Optional<Tagged> read(Key key, int limit) throws IOException {
    // With no ETag, which a proxy can strip, reading works and a swap is refused.
    return find(key, s3 -> get(s3, key, ByteRange.ALL).tagged(limit));
  }

  Optional<InputStream> open(Key key, ByteRange range) throws IOException {
    Download.Source source = part -> find(key, s3 -> get(s3, key, part));
    return source
        .open(range)
        .map(first -> new Download(location.url() + key, range, first, source));
  }

  private Part get(S3Client s3, Key key, ByteRange range) throws IOException {
    try {
      ResponseInputStream<GetObjectResponse> in =
          s3.getObject(
              request ->
                  request
                      .bucket(location.bucket())
                      .key(location.object(key))
                      .range(range.isAll() ? null : range.header()));
      // A proxy may drop the range, and the whole object then comes.
      boolean isAsAsked = range.isAll() || in.response().contentRange() != null;
      return new Part(isAsAsked ? in : range.of(in), in.response().eTag());
    } catch (SdkException e) {
      boolean pastTheEnd = S3Failures.status(e) == 416 && !range.isAll();
      if (pastTheEnd) {
        return new Part(InputStream.nullInputStream(), null);
      }
      throw e;
    }
  }

  Optional<Entry> stat(Key key) throws IOException {
    Optional<HeadObjectResponse> found = head(key);
    if (found.isEmpty()) {
      return Optional.empty();
    }
    HeadObjectResponse head = found.get();
    if (head.contentLength() == null || head.lastModified() == null) {
      throw connection.notS3("size or date");
    }
    return Optional.of(new Entry(key, head.contentLength(), head.lastModified()));
  }

  Optional<HeadObjectResponse> head(Key key) throws IOException {
    try {
      return Optional.of(connection.call(s3 -> head(s3, key)));
    } catch (SdkException e) {
      int status = S3Failures.status(e);
      // A reply to HEAD cannot say whether the key, the bucket or the credentials are at fault.
      if (!connection.bucketSeen() && status / 100 == 4) {
        return read(key, 0).isEmpty() ? Optional.empty() : find(key, s3 -> head(s3, key));
      }
      if (connection.meansAbsent(e)) {
        return Optional.empty();
      }
      throw connection.explain(e, "read", key.path());
    }
  }

  HeadObjectResponse head(S3Client s3, Key key) {
    return s3.headObject(request -> request.bucket(location.bucket()).key(location.object(key)));
  }

  void list(String folder, Consumer<Entry> each) throws IOException {
    scan(
        folder,
        1000,
        (path, object) -> {
          // Other tools leave markers for folders, and names that no key can have.
          if (Key.isValid(path)) {
            each.accept(new Entry(new Key(path), object.size(), object.lastModified()));
          }
          return true;
        });
  }

  boolean isEmpty() throws IOException {
    return scan("", 20, (path, object) -> object.key().endsWith("/"));
  }

  /** Visits objects until the visitor returns false, and returns whether it never did. */
  private boolean scan(String folder, int pageSize, BiPredicate<String, S3Object> visitor)
      throws IOException {
    ListObjectsV2Request.Builder request =
        ListObjectsV2Request.builder()
            .bucket(location.bucket())
            .prefix(location.prefix() + folder)
            .maxKeys(pageSize)
            // XML cannot carry every character of a key. The SDK undoes this encoding.
            .encodingType(EncodingType.URL);
    while (true) {
      ListObjectsV2Request asked = request.build();
      ListObjectsV2Response page = page(asked, folder);
      for (S3Object object : page.contents()) {
        if (!object.key().startsWith(asked.prefix())) {
          throw connection.notS3("regard for the prefix to list");
        }
        String path = object.key().substring(location.prefix().length());
        // A repository copied from a folder brings that store's lock along.
        if (!FolderPaths.isPrivate(path) && !visitor.test(path, object)) {
          return false;
        }
      }
      if (!page.isTruncated()) {
        return true;
      }
      String next = page.nextContinuationToken();
      if (next == null || next.isEmpty() || next.equals(asked.continuationToken())) {
        throw connection.notS3("next page for an unfinished listing");
      }
      request.continuationToken(next);
    }
  }

  private ListObjectsV2Response page(ListObjectsV2Request request, String folder)
      throws IOException {
    try {
      ListObjectsV2Response page = connection.call(s3 -> s3.listObjectsV2(request));
      // Any other XML would pass for an empty listing, and a prune would see no refs.
      if (page.isTruncated() == null) {
        throw connection.notS3("listing");
      }
      return page;
    } catch (SdkException e) {
      throw connection.explain(e, "list", folder);
    }
  }

  private <T> Optional<T> find(Key key, S3Connection.Request<T> request) throws IOException {
    try {
      return Optional.of(connection.call(request));
    } catch (SdkException e) {
      if (connection.meansAbsent(e)) {
        return Optional.empty();
      }
      throw connection.explain(e, "read", key.path());
    }
  }
}
