package dev.fdl.internal.verify;

import static java.util.Objects.requireNonNull;

import dev.fdl.common.text.Text;
import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.storage.Storage;
import dev.fdl.store.Key;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Checks each data file once, against what every version says of it. */
final class FileCheck {
  static final long UNKNOWN_SIZE = -1;

  /** What some versions say of a file. Versions disagree only if it was overwritten. */
  private record Claim(long size, @Nullable String sha256, BitSet versions) {}

  private final Storage repo;
  private final Findings findings;
  private final Map<Key, List<Claim>> claims = new HashMap<>();
  private final AtomicLong bytes = new AtomicLong();

  FileCheck(Storage repo, Findings findings) {
    this.repo = repo;
    this.findings = findings;
  }

  synchronized void expect(Key key, long size, @Nullable String sha256, int version) {
    List<Claim> known = claims.computeIfAbsent(key, unused -> new ArrayList<>(1));
    for (Claim claim : known) {
      if (claim.size() == size && Objects.equals(claim.sha256(), sha256)) {
        claim.versions().set(version);
        return;
      }
    }
    BitSet versions = new BitSet();
    versions.set(version);
    known.add(new Claim(size, sha256, versions));
  }

  long files() {
    return claims.size();
  }

  long bytes() {
    return bytes.get();
  }

  void checkSizes() throws IOException {
    Set<Key> unlisted = new HashSet<>(claims.keySet());
    try {
      repo.store()
          .list(
              repo.config().dataDir(),
              file -> {
                if (unlisted.remove(file.key())) {
                  compare(file.key(), file.size(), null);
                  repo.progress().update("Listing files", files() - unlisted.size(), files());
                }
              });
    } catch (StoreException.Denied mayNotList) {
      // Each file is asked for instead.
    }
    // A listing also misses a file whose folder it spells in another case.
    forEach(
        unlisted,
        "Checking files",
        key ->
            repo.store()
                .stat(key)
                .ifPresentOrElse(f -> compare(key, f.size(), null), () -> missing(key)));
  }

  void checkHashes() throws IOException {
    forEach(
        claims.keySet(),
        "Hashing files",
        key ->
            repo.digest(key)
                .ifPresentOrElse(d -> compare(key, d.bytes(), d.sha256()), () -> missing(key)));
  }

  private void forEach(Set<Key> keys, String name, Parallel.Task<Key> task) throws IOException {
    Parallel.forEach(
        keys,
        repo.store().concurrency(),
        repo.progress(),
        name,
        key ->
            findings.attempt(
                key,
                () -> {
                  task.run(key);
                  return Optional.empty();
                },
                problem -> report(key, problem)));
  }

  private void missing(Key key) {
    report(key, "is missing");
  }

  private void report(Key key, String problem) {
    requireNonNull(claims.get(key)).forEach(c -> findings.addContent(key, problem, c.versions()));
  }

  private void compare(Key key, long size, @Nullable String sha256) {
    bytes.addAndGet(size);
    for (Claim claim : requireNonNull(claims.get(key))) {
      if (claim.size() != UNKNOWN_SIZE && claim.size() != size) {
        String problem = "has " + Text.count(size, "byte") + ", not " + Text.grouped(claim.size());
        findings.addContent(key, problem, claim.versions());
      } else if (sha256 != null && claim.sha256() != null && !sha256.equals(claim.sha256())) {
        findings.addContent(key, "does not match its recorded sha256", claim.versions());
      }
    }
  }
}
