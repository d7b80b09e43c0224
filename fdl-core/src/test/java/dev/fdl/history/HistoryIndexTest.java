package dev.fdl.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.DamageException;
import dev.fdl.LogEntry;
import dev.fdl.LogOptions;
import dev.fdl.Repo;
import dev.fdl.RepoOptions;
import dev.fdl.RetentionOptions;
import dev.fdl.Revision;
import dev.fdl.SweepResult;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.internal.format.HistoryFile;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.ops.Init;
import dev.fdl.internal.storage.Staged;
import dev.fdl.internal.storage.Storage;
import dev.fdl.simulation.OpaqueVersions;
import dev.fdl.store.Body;
import dev.fdl.store.FaultyStore;
import dev.fdl.store.Key;
import dev.fdl.store.MemoryStore;
import dev.fdl.store.Store;
import dev.fdl.store.StoreException;
import dev.fdl.testing.Publishing;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HistoryIndexTest {
  private static final int VERSIONS = 200;

  private final MemoryStore memory = new MemoryStore();
  private final FaultyStore store = new FaultyStore(memory);
  private final List<VersionId> newestFirst = new ArrayList<>();

  @BeforeEach
  void makeHistory() throws IOException {
    Storage repo = Init.run(memory, RepoOptions.defaults());
    List<VersionRecord> parents = List.of();
    for (int i = 0; i < VERSIONS; i++) {
      Staged staged = OpaqueVersions.stage(repo, parents, List.of());
      if (i == 0) {
        Publishing.create(repo.versions(), RefName.MAIN, staged.record(), List.of(staged));
      } else {
        Publishing.move(repo.versions(), RefName.MAIN, List.of(staged));
      }
      parents = List.of(staged.record());
      newestFirst.add(0, staged.record().id());
    }
  }

  /** As a web host does, it refuses to list. Returns how many requests a log took. */
  private int assertLog(int live) {
    store.resetCalls();
    store.before(
        call -> {
          if (call.op() == FaultyStore.Op.LIST) {
            throw new StoreException.Denied("No listing", "None.", null);
          }
        });
    try (Repo repo = Repo.open(store, RepoOptions.defaults().withKeepStoreOpen(true))) {
      List<LogEntry> log = repo.log(LogOptions.of(Revision.head()));
      assertThat(log).extracting(entry -> entry.version().id()).isEqualTo(newestFirst);
      assertThat(log.stream().filter(entry -> !entry.expired()).map(entry -> entry.version().id()))
          .isEqualTo(newestFirst.subList(0, live));
    }
    store.heal();
    return store.calls().size();
  }

  private SweepResult prune(int keep) {
    store.resetCalls();
    try (Repo repo = Repo.open(store, RepoOptions.defaults().withKeepStoreOpen(true))) {
      return repo.prune(
          repo.planPrune(RetentionOptions.defaults().withKeep(keep).withGrace(Duration.ZERO)));
    }
  }

  private void write(Key key, byte[] bytes) throws IOException {
    memory.write(key, Body.of(bytes), new Store.Expect.Any());
  }

  @Test
  void aLogAndAnIdlePruneTakeFewRequests() {
    assertThat(assertLog(VERSIONS)).isLessThan(30);
    assertThat(prune(VERSIONS).expired()).isEmpty();
    assertThat(store.calls()).hasSizeLessThan(55);
    assertThat(prune(10).expired()).hasSize(VERSIONS - 10);
    assertThat(assertLog(10)).isLessThan(30);
    prune(10);
    assertThat(store.calls()).hasSizeLessThan(55);
  }

  @Test
  void aMissingStaleOrDamagedIndexChangesNoAnswerAndAPruneMendsIt() throws IOException {
    byte[] beforeExpiry = memory.read(Layout.HISTORY, HistoryFile.MAX_BYTES).orElseThrow().bytes();
    byte[] flipped = beforeExpiry.clone();
    flipped[flipped.length / 2] ^= 1;
    prune(10);
    for (byte[] index :
        List.of(beforeExpiry, flipped, Arrays.copyOf(beforeExpiry, 900), new byte[0])) {
      write(Layout.HISTORY, index);
      assertLog(10);
    }
    memory.delete(List.of(Layout.HISTORY, Layout.RECENT_HISTORY));
    assertThat(assertLog(10)).isGreaterThan(VERSIONS);
    prune(10);
    assertThat(assertLog(10)).isLessThan(30);
  }

  @Test
  void aLostRecordStopsAPruneThoughTheIndexHasIt() throws IOException {
    memory.delete(List.of(Layout.inVersion(newestFirst.get(100), Layout.RECORD)));
    assertThatThrownBy(() -> prune(VERSIONS)).isInstanceOf(DamageException.class);
    try (Repo repo = Repo.open(memory, RepoOptions.defaults().withKeepStoreOpen(true))) {
      assertThatThrownBy(() -> repo.planPrune(RetentionOptions.defaults()))
          .isInstanceOf(DamageException.class)
          .hasMessageContaining(newestFirst.get(100).text());
    }
  }

  @Test
  void anIndexThatLiesExpiresNothing() throws IOException {
    prune(VERSIONS);
    memory.delete(List.of(Layout.RECENT_HISTORY));
    HistoryFile index = new HistoryFile(new TreeMap<>(), Set.of(), "");
    try (Repo repo = Repo.open(memory, RepoOptions.defaults().withKeepStoreOpen(true))) {
      for (Version version : repo.log()) {
        index
            .records()
            .put(
                version.id(),
                version
                    .toJson()
                    .replaceAll("\n *", "")
                    .replaceAll("\"parents\": \\[[^]]*]", "\"parents\": []"));
      }
    }
    write(Layout.HISTORY, index.toBytes());
    assertThat(prune(150).expired())
        .containsExactlyInAnyOrderElementsOf(newestFirst.subList(150, VERSIONS));
  }
}
