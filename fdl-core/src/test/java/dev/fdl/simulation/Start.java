package dev.fdl.simulation;

import dev.fdl.RepoOptions;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.ops.Init;
import dev.fdl.internal.storage.Staged;
import dev.fdl.internal.storage.Storage;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.MemoryStore;
import dev.fdl.store.Store;
import dev.fdl.testing.Publishing;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;

/**
 * The repository that every schedule starts from, a month old: three versions on main, a side
 * branch, and a file of work that was never pushed.
 */
final class Start {
  static final RefName SIDE = RefName.branch("side");
  private static final Instant MADE = Instant.parse("2026-01-01T00:00:00Z");
  static final Instant NOW = MADE.plus(Duration.ofDays(30));

  private final MemoryStore store = new MemoryStore();
  private final Map<VersionRecord, Set<Key>> versions = new LinkedHashMap<>();
  private final Storage repo;
  final Key unpushedFile;

  Start() {
    store.setTime(MADE);
    RepoOptions options =
        RepoOptions.defaults()
            .withClock(Clock.fixed(MADE, ZoneOffset.UTC))
            .withRandom(new Random(0));
    try {
      repo = Init.run(store, options);
      Key shared = newFile();
      VersionRecord first = commit(RefName.MAIN, List.of(), shared, newFile());
      VersionRecord second = commit(RefName.MAIN, List.of(first), shared, newFile());
      VersionRecord third = commit(RefName.MAIN, List.of(second), newFile());
      commit(SIDE, List.of(third), newFile());
      unpushedFile = newFile();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Key newFile() throws IOException {
    return OpaqueVersions.write(store, OpaqueVersions.dataFile(repo));
  }

  private VersionRecord commit(RefName branch, List<VersionRecord> parents, Key... files)
      throws IOException {
    Staged staged = OpaqueVersions.stage(repo, parents, List.of(files));
    if (repo.refs().read(branch).isEmpty()) {
      Publishing.create(repo.versions(), branch, staged.record(), List.of(staged));
    } else {
      Publishing.move(repo.versions(), branch, List.of(staged));
    }
    versions.put(staged.record(), new TreeSet<>(List.of(files)));
    return staged.record();
  }

  byte[] config() {
    return repo.config().toBytes();
  }

  void copyTo(MemoryStore copy, Model model) throws IOException {
    copy.setTime(MADE);
    for (Key key : store.keys()) {
      copy.write(key, Body.of(store.read(key, 1 << 20).get().bytes()), new Store.Expect.Any());
    }
    copy.setTime(NOW);
    versions.forEach(model::add);
  }
}
