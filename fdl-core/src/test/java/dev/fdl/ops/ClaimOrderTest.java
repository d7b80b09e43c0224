package dev.fdl.ops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.RepoOptions;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.ops.Init;
import dev.fdl.internal.storage.Staged;
import dev.fdl.internal.storage.Storage;
import dev.fdl.simulation.OpaqueVersions;
import dev.fdl.store.FaultyStore;
import dev.fdl.store.MemoryStore;
import dev.fdl.testing.Publishing;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The orders in which a push may swap its branch, refresh the index and remove its claim. */
class ClaimOrderTest {
  private static final RefName SIDE = RefName.branch("side");

  @Test
  void aBranchThatCanBeDeletedKeepsItsClaimUntilTheIndexHasThePush() throws IOException {
    assertThat(orders(SIDE)).containsExactly(List.of("swap", "index", "release"));
  }

  @Test
  void theDefaultBranchsClaimWaitsOnlyForTheSwap() throws IOException {
    assertThat(orders(RefName.MAIN))
        .containsExactlyInAnyOrder(
            List.of("swap", "index", "release"), List.of("swap", "release", "index"));
  }

  private static Set<List<String>> orders(RefName branch) throws IOException {
    FaultyStore store = new FaultyStore(new MemoryStore());
    Storage repo = Init.run(store, RepoOptions.defaults());
    Staged first = OpaqueVersions.stage(repo, List.of(), List.of());
    VersionRecord tip = first.record();
    Publishing.create(repo.versions(), RefName.MAIN, tip, List.of(first));
    Publishing.create(repo.versions(), SIDE, tip, List.of());
    repo.shuffleSteps(new Random(1));
    Set<List<String>> orders = new HashSet<>();
    for (int push = 0; push < 30; push++) {
      Staged next = OpaqueVersions.stage(repo, List.of(tip), List.of());
      tip = next.record();
      store.resetCalls();
      Publishing.move(repo.versions(), branch, List.of(next));
      orders.add(store.calls().stream().flatMap(call -> step(call).stream()).toList());
    }
    return orders;
  }

  private static Optional<String> step(FaultyStore.Call call) {
    if (call.is(FaultyStore.Op.WRITE, Layout.REFS)) {
      return Optional.of("swap");
    }
    if (call.is(FaultyStore.Op.WRITE, Layout.REF_INDEX.path())) {
      return Optional.of("index");
    }
    return call.is(FaultyStore.Op.DELETE, Layout.HOLDS) ? Optional.of("release") : Optional.empty();
  }
}
