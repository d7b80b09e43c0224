package dev.fdl.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.CloneOptions;
import dev.fdl.CommitOptions;
import dev.fdl.ConflictException;
import dev.fdl.DamageException;
import dev.fdl.FdlException;
import dev.fdl.FetchOptions;
import dev.fdl.Job;
import dev.fdl.Ref;
import dev.fdl.Repo;
import dev.fdl.RetentionOptions;
import dev.fdl.Revision;
import dev.fdl.RunOptions;
import dev.fdl.SyncOptions;
import dev.fdl.VerifyOptions;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.internal.storage.Storage;
import dev.fdl.store.FaultyStore;
import dev.fdl.store.Store;
import dev.fdl.testing.Duck;
import dev.fdl.testing.Seeds;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * An origin and two clones commit, branch, sync, fetch and prune, while calls crash and replies get
 * lost. Each commit adds a row and counts up its own repository's cell, so the right rows are
 * known.
 */
class ThreeCopiesTest {
  private static final int STEPS = Integer.getInteger("fdl.copies.steps", 30);
  private static final List<String> BRANCHES = List.of("main", "side");

  @TempDir Path folder;
  private final List<Repo> repos = new ArrayList<>();
  private final List<FaultyStore> stores = new ArrayList<>();
  private final Map<String, Set<Integer>> acknowledged = new TreeMap<>();
  private final Map<Integer, Integer> writerOf = new HashMap<>();
  private final List<String> story = new ArrayList<>();
  private Random random;
  private int faults;

  static LongStream seeds() {
    return Seeds.countedBy("fdl.copies.seeds", 2);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void noAcknowledgedCommitIsLostAndAllEndAlike(long seed) throws IOException {
    random = new Random(seed);
    try (TestLake lake = TestLake.in(folder.resolve("0"))) {
      lake.sql(
              "CREATE TABLE log (id INT)",
              "CREATE TABLE counts AS SELECT range AS writer, 0 AS commits FROM range(3)")
          .commit("Start");
    }
    try {
      IntStream.range(0, 3)
          .forEach(i -> stores.add(new FaultyStore(TestLake.store(folder.resolve(i + "/repo")))));
      repos.add(Repo.open(stores.get(0), TestLake.options()));
      repos.get(0).createRef(Ref.Kind.BRANCH, "side", Revision.head());
      for (FaultyStore store : stores.subList(1, 3)) {
        while (!withFaults("clone", () -> repos.get(0).cloneTo(store, CloneOptions.defaults()))
            && !isCloned(store)) {
          story.add("again");
        }
        repos.add(Repo.open(store, TestLake.options()));
      }
      for (int step = 0; step < STEPS; step++) {
        step(step);
      }
      Stream.of(1, 2, 1).forEach(i -> repos.get(i).sync(stores.get(0), SyncOptions.defaults()));
      check();
    } catch (RuntimeException | AssertionError e) {
      throw new AssertionError("Seed " + seed + ": " + e + "\n" + String.join("\n", story), e);
    } finally {
      repos.forEach(Repo::close);
    }
  }

  private static boolean isCloned(Store store) throws IOException {
    return Storage.find(store, TestLake.options()).isPresent()
        && Storage.open(store, TestLake.options())
            .origin()
            .filter(origin -> !origin.agreed().isEmpty())
            .isPresent();
  }

  private void step(int step) {
    int who = random.nextInt(3);
    int clone = 1 + random.nextInt(2);
    Repo repo = repos.get(who);
    String branch = BRANCHES.get(random.nextInt(4) / 3);
    switch (random.nextInt(10)) {
      case 0, 1, 2, 3 -> commit(who, branch, step);
      case 4 -> {
        if (withFaults(
            who + " branches",
            () -> repo.createRef(Ref.Kind.BRANCH, "b" + step, Revision.of(branch)))) {
          commit(who, "b" + step, step);
        }
      }
      case 5 ->
          withFaults(
              clone + " fetches",
              () ->
                  repos
                      .get(clone)
                      .fetch(
                          stores.get(3 - clone), FetchOptions.of(branch).withName("pr/" + branch)));
      case 6 -> {
        RetentionOptions tips = RetentionOptions.defaults().withKeep(1).withGrace(Duration.ZERO);
        story.add(who + " prunes");
        repo.prune(repo.planPrune(tips));
      }
      default ->
          withFaults(
              clone + " syncs", () -> repos.get(clone).sync(stores.get(0), SyncOptions.defaults()));
    }
  }

  private void commit(int who, String branch, int id) {
    writerOf.put(id, who);
    RunOptions options =
        RunOptions.of(CommitOptions.of("Row " + id))
            .withRevision(Revision.of(branch))
            .withWork(folder.resolve(id + ".sqlite"));
    Job job =
        work -> {
          try (Duck duck = new Duck()) {
            duck.run(
                work.attach(),
                "INSERT INTO lake.log VALUES (" + id + ")",
                "UPDATE lake.counts SET commits = commits + 1 WHERE writer = " + who);
          }
        };
    if (withFaults(
        who + " commits " + id + " to " + branch, () -> repos.get(who).run(options, job))) {
      acknowledged.computeIfAbsent(branch, unused -> new TreeSet<>()).add(id);
    }
  }

  /**
   * Half of the calls meet a fault at one write. After a crash, no request of theirs gets through.
   */
  private boolean withFaults(String what, Runnable call) {
    AtomicInteger writesLeft =
        new AtomicInteger(random.nextBoolean() ? random.nextInt(16) : Integer.MAX_VALUE);
    FaultyStore.Fate fate =
        List.of(
                FaultyStore.Fate.NORMAL,
                FaultyStore.Fate.NORMAL,
                FaultyStore.Fate.REPLY_LOST,
                FaultyStore.Fate.REQUEST_LOST)
            .get(random.nextInt(4));
    boolean crashes = fate == FaultyStore.Fate.NORMAL || random.nextBoolean();
    for (FaultyStore store : stores) {
      store
          .onWrite(write -> writesLeft.decrementAndGet() == -1 ? fate : FaultyStore.Fate.NORMAL)
          .before(
              request -> {
                if (crashes && writesLeft.get() < 0) {
                  throw new FaultyStore.Crash(request);
                }
              });
    }
    try {
      call.run();
      story.add(what);
      return true;
    } catch (FaultyStore.Crash | FdlException e) {
      story.add(what + ": " + e);
      // A fetched branch can be cut short and then pruned, which expires its tip for good.
      boolean isExpected =
          writesLeft.get() < 0
              || (what.endsWith("fetches")
                  && String.valueOf(e.getMessage()).endsWith("has expired"));
      if (!isExpected || e instanceof DamageException || e instanceof ConflictException) {
        throw e;
      }
      return false;
    } finally {
      faults += writesLeft.get() < 0 ? 1 : 0;
      stores.forEach(FaultyStore::heal);
      // Stands for the hour after which a crashed publisher's holds no longer count.
      IntStream.range(0, 3)
          .forEach(i -> Errors.run(() -> LocalFiles.deleteTree(folder.resolve(i + "/repo/holds"))));
    }
  }

  private void check() {
    assertThat(faults).isPositive();
    for (Repo repo : repos) {
      assertThat(repo.verify(VerifyOptions.defaults().withDeep(true)).damage()).isEmpty();
    }
    for (String branch : acknowledged.keySet()) {
      assertThat(repos.stream().map(repo -> repo.resolve(Revision.of(branch)).pin()).distinct())
          .as(branch)
          .hasSize(1);
      for (Repo repo : repos) {
        try (Duck duck = new Duck()) {
          duck.run(repo.attach(repo.resolve(Revision.of(branch)), "lake"));
          List<Integer> ids =
              duck.rows("FROM lake.log").stream().map(row -> Integer.valueOf(row.get(0))).toList();
          assertThat(ids).as(branch).doesNotHaveDuplicates().containsAll(acknowledged.get(branch));
          List<List<String>> counts =
              IntStream.range(0, 3)
                  .mapToObj(
                      who ->
                          List.of("" + ids.stream().filter(id -> writerOf.get(id) == who).count()))
                  .toList();
          assertThat(duck.rows("SELECT commits FROM lake.counts ORDER BY writer"))
              .as(branch)
              .isEqualTo(counts);
        }
      }
    }
  }
}
