package dev.fdl.serve.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.common.text.WebAddress;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;

/** Finds the file that a request's path names. */
record StoredFiles(Store store) {
  /** No store has a longer key, and some answer one with an error. */
  private static final int MAX_KEY_BYTES = 1024;

  private static final int MAX_MUTABLE_BYTES = 16 << 20;

  private static final Set<String> MUTABLE_AT_ROOT =
      Set.of("fdl.json", "HEAD", "refs.json", "history.gz", "history-recent.gz", "sweep.json");

  /** Takes the path as it was sent, without its first slash. */
  Optional<Download> find(String rawPath) throws IOException {
    for (String path : spellings(rawPath)) {
      if (Key.isValid(path) && path.getBytes(UTF_8).length <= MAX_KEY_BYTES) {
        Optional<Download> found = find(new Key(path));
        if (found.isPresent()) {
          return found;
        }
      }
    }
    return Optional.empty();
  }

  /**
   * The keys that a path may mean. DuckDB leaves a key's {@code %} as it is, where other clients
   * escape it. It does escape spaces and accents, which the name of an added file may have inside a
   * partition's folder.
   */
  private static Set<String> spellings(String raw) {
    int name = raw.lastIndexOf('/') + 1;
    Set<String> paths = new LinkedHashSet<>();
    paths.add(raw);
    paths.add(WebAddress.decoded(raw));
    paths.add(raw.substring(0, name) + WebAddress.decoded(raw.substring(name)));
    return paths;
  }

  private Optional<Download> find(Key key) throws IOException {
    if (MUTABLE_AT_ROOT.contains(key.path()) || isRef(key)) {
      // In one read, so that the size and the ETag are those of the bytes.
      return store.read(key, MAX_MUTABLE_BYTES).map(file -> Download.of(type(key), file.bytes()));
    }
    return store
        .stat(key)
        .map(
            file -> {
              String etag = "\"%x-%x\"".formatted(file.size(), file.modified().toEpochMilli());
              Download.RangeOpener opener =
                  (offset, length) -> store.openRange(key, offset, length);
              return new Download(type(key), file.size(), etag, true, opener);
            });
  }

  private static boolean isRef(Key key) {
    return key.path().startsWith("refs/");
  }

  /**
   * The content type. It is never one that a browser would run, whatever lies in the data folder.
   */
  private static String type(Key key) {
    if (key.path().equals("HEAD") || isRef(key) || key.name().equals("manifest.sha256")) {
      return Reply.TEXT;
    }
    return key.name().endsWith(".json") ? "application/json" : "application/octet-stream";
  }
}
