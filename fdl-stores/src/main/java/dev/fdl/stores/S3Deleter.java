package dev.fdl.stores;

import dev.fdl.store.Key;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.DeleteObjectsRequest;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.S3Error;

/** One call's deletes from S3. A key that is refused is reported; a failing store throws. */
final class S3Deleter {
  private static final int BATCH = 1000;

  private final S3Location location;
  private final S3Connection connection;
  private final Map<Key, String> failures = new LinkedHashMap<>();

  S3Deleter(S3Location location, S3Connection connection) {
    this.location = location;
    this.connection = connection;
  }

  Map<Key, String> delete(Collection<Key> keys) throws IOException {
    List<Key> batched = new ArrayList<>();
    for (Key key : keys) {
      if (keys.size() > 1 && survivesXml(key)) {
        batched.add(key);
      } else {
        deleteOne(key);
      }
    }
    for (int from = 0; from < batched.size(); from += BATCH) {
      deleteBatch(batched.subList(from, Math.min(from + BATCH, batched.size())));
    }
    return failures;
  }

  /** A batch is XML, in which a changed line end or a trimmed space would name some other key. */
  private boolean survivesXml(Key key) {
    String name = location.object(key);
    return name.equals(name.strip()) && name.chars().allMatch(c -> c >= ' ' && c < 0xfffe);
  }

  private void deleteOne(Key key) throws IOException {
    try {
      connection.call(
          s3 ->
              s3.deleteObject(
                  request -> request.bucket(location.bucket()).key(location.object(key))));
    } catch (SdkException e) {
      if (!connection.meansAbsent(e)) {
        denied(e, List.of(key), key.path());
      }
    }
  }

  private void deleteBatch(List<Key> keys) throws IOException {
    Map<String, Key> byName = new LinkedHashMap<>();
    keys.forEach(key -> byName.put(location.object(key), key));
    List<ObjectIdentifier> objects =
        byName.keySet().stream().map(name -> ObjectIdentifier.builder().key(name).build()).toList();
    DeleteObjectsRequest request =
        DeleteObjectsRequest.builder()
            .bucket(location.bucket())
            .delete(batch -> batch.objects(objects).quiet(true))
            .build();
    try {
      for (S3Error error : connection.call(s3 -> s3.deleteObjects(request)).errors()) {
        if (!"NoSuchKey".equals(error.code())) {
          String reason = connection.clean(error.code() + ": " + error.message());
          Key named = byName.get(error.key());
          // An error that names no key of ours could be about any of them.
          (named == null ? keys : List.of(named)).forEach(key -> failures.put(key, reason));
        }
      }
    } catch (SdkException e) {
      if (S3Failures.status(e) == 501) {
        for (Key key : keys) {
          deleteOne(key);
        }
      } else {
        denied(e, keys, "");
      }
    }
  }

  private void denied(SdkException failure, List<Key> keys, String path) throws StoreException {
    StoreException explained = connection.explain(failure, "delete from", path);
    if (!(explained instanceof StoreException.Denied)) {
      throw explained;
    }
    keys.forEach(key -> failures.put(key, String.valueOf(explained.getMessage())));
  }
}
