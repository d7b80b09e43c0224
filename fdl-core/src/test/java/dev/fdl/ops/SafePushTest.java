package dev.fdl.ops;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.fdl.CheckoutOptions;
import dev.fdl.CommitOptions;
import dev.fdl.FdlException;
import dev.fdl.OutcomeUnknownException;
import dev.fdl.PushOptions;
import dev.fdl.PushResult;
import dev.fdl.RefusedException;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.StaleBaseException;
import dev.fdl.Version;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.common.json.Json;
import dev.fdl.internal.format.Digest;
import dev.fdl.internal.format.Manifest;
import dev.fdl.store.FaultyStore;
import dev.fdl.store.FaultyStore.Call;
import dev.fdl.store.FaultyStore.Crash;
import dev.fdl.store.FaultyStore.Fate;
import dev.fdl.store.FaultyStore.Op;
import dev.fdl.store.Key;
import dev.fdl.store.StoreException;
import dev.fdl.testing.Duck;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class SafePushTest {
  static Duck duck;
  @TempDir Path folder;
  Path root;
  FaultyStore store;
  Repo repo;
  Path work;
  int names;

  /** What goes wrong at one call. */
  enum Fault {
    CRASH,
    /** The store fails from this call on. */
    OUTAGE,
    REQUEST_LOST,
    REPLY_LOST,
    REPLY_LOST_THEN_OUTAGE,
    /** The write arrives only after the command has been repeated. */
    DELAYED_THEN_OUTAGE;

    boolean appliesTo(Call call) {
      return call.op() == Op.WRITE || this == CRASH || this == OUTAGE;
    }

    void arm(FaultyStore store, int number) {
      store.resetCalls();
      Fate fate =
          switch (this) {
            case CRASH, OUTAGE -> Fate.NORMAL;
            case REQUEST_LOST -> Fate.REQUEST_LOST;
            case REPLY_LOST, REPLY_LOST_THEN_OUTAGE -> Fate.REPLY_LOST;
            case DELAYED_THEN_OUTAGE -> Fate.DELAYED;
          };
      store.onWrite(call -> call.number() == number ? fate : Fate.NORMAL);
      int firstFailure = fate == Fate.NORMAL ? number : number + 1;
      store.before(
          call -> {
            if (call.number() >= firstFailure && this == CRASH) {
              throw new Crash(call);
            }
            if (call.number() >= firstFailure && !isBrief()) {
              throw new IOException("The store is down");
            }
          });
    }

    boolean isBrief() {
      return this == REQUEST_LOST || this == REPLY_LOST;
    }
  }

  @BeforeAll
  static void startDuckDb() {
    duck = new Duck();
  }

  @AfterAll
  static void stopDuckDb() {
    duck.close();
  }

  @BeforeEach
  void newRepository() {
    newStore();
    repo = Repo.init(store);
    work = checkout("HEAD");
  }

  void newStore() {
    root = folder.resolve("repo" + names++);
    store = new FaultyStore(TestLake.store(root));
  }

  Path checkout(String revision) {
    Path path = folder.resolve("work" + names++);
    repo.checkout(path, CheckoutOptions.of(Revision.of(revision)));
    return path;
  }

  /** Adds one data file. */
  Path change(Path path) {
    duck.run(
        "ATTACH 'ducklake:" + path + "' AS lake (META_TYPE 'sqlite')",
        "CREATE OR REPLACE TABLE lake.t AS SELECT " + names++,
        "DETACH lake");
    return path;
  }

  Version commit(Path path) {
    return repo.commit(change(path), "Change").version().orElseThrow();
  }

  Version commitLocally(Path path) {
    return repo.commit(change(path), CommitOptions.of("Local").withoutPush())
        .version()
        .orElseThrow();
  }

  static PushOptions as(String branch) {
    return PushOptions.defaults().withNewBranch(branch);
  }

  Version tip(String branch) {
    return repo.resolve(Revision.of(branch));
  }

  List<Path> files(String below) throws IOException {
    if (!Files.exists(root.resolve(below))) {
      return List.of();
    }
    try (Stream<Path> all = Files.walk(root.resolve(below))) {
      return all.filter(Files::isRegularFile).toList();
    }
  }

  void assertRefsWhole() throws IOException {
    for (Path ref : files("refs")) {
      Path version = root.resolve("versions").resolve(Files.readString(ref).strip());
      assertThat(version.resolve("version.json")).exists();
      Manifest manifest =
          Manifest.parse(Files.readAllBytes(version.resolve("manifest.sha256")), "it");
      for (Key key : manifest.keys()) {
        assertEquals(manifest.hashOf(key), Digest.of(root.resolve(key.path())).sha256());
      }
    }
  }

  void assertIndexCurrent() throws IOException {
    Map<String, Object> refs = new HashMap<>();
    for (Path ref : files("refs")) {
      refs.put(root.relativize(ref).toString(), Files.readString(ref).strip());
    }
    assertEquals(
        Map.of("head", "refs/heads/main", "refs", refs),
        Json.parse(Files.readAllBytes(root.resolve("refs.json")), "it").members());
  }

  /** Runs an action into a fault, and says whether it reported success. */
  boolean survives(Fault fault, Call call, Runnable action) {
    fault.arm(store, call.number());
    try {
      action.run();
      return true;
    } catch (Crash | FdlException e) {
      assertFalse(fault.isBrief() || e instanceof RefusedException, call + ": " + e);
      return false;
    } finally {
      store.heal();
    }
  }

  List<Call> callsOf(Fault fault, Runnable action) {
    store.resetCalls();
    action.run();
    return store.calls().stream().filter(fault::appliesTo).toList();
  }

  @ParameterizedTest
  @EnumSource(Fault.class)
  void initIsFinishedAfterAFaultAtAnyCall(Fault fault) throws IOException {
    newStore();
    for (Call call : callsOf(fault, () -> Repo.init(store))) {
      newStore();
      survives(fault, call, () -> Repo.init(store));
      repo = Repo.init(store);
      String config = Files.readString(root.resolve("fdl.json"));
      store.deliverDelayed();
      assertEquals(config, Files.readString(root.resolve("fdl.json")));
      assertEquals("ref: refs/heads/main\n", Files.readString(root.resolve("HEAD")));
      assertEquals(List.of(), repo.log());
      assertIndexCurrent();
    }
  }

  @ParameterizedTest
  @EnumSource(Fault.class)
  void aCommitIsFinishedOnceAfterAFaultAtAnyCall(Fault fault) throws IOException {
    commit(work);
    int versions = 2;
    for (Call call : callsOf(fault, () -> commit(work))) {
      change(work);
      versions++;
      boolean acknowledged = survives(fault, call, () -> repo.commit(work, "Change"));
      assertRefsWhole();
      assertThat(repo.log().size()).isBetween(acknowledged ? versions : versions - 1, versions);
      repo.commit(work, "Change");
      store.deliverDelayed();
      assertEquals(versions, repo.log().size(), call.toString());
      assertEquals(versions, root.resolve("versions").toFile().list().length);
      assertRefsWhole();
      if (!acknowledged) {
        assertIndexCurrent();
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Fault.class)
  void aFirstPushToANewBranchIsFinishedOnceAfterAFaultAtAnyWrite(Fault fault) throws IOException {
    Version made = commitLocally(work);
    Path state = Path.of(work + ".fdl/state.json");
    byte[] unpushed = Files.readAllBytes(state);
    for (Call call : callsOf(fault, () -> repo.push(work, as("new")))) {
      if (call.op() == Op.WRITE) {
        for (String published : List.of("versions", "refs", "refs.json")) {
          LocalFiles.deleteTree(root.resolve(published));
        }
        Files.writeString(
            root.resolve("refs.json"), "{\"head\": \"refs/heads/main\", \"refs\": {}}");
        Files.write(state, unpushed);
        survives(fault, call, () -> repo.push(work, as("new")));
        assertRefsWhole();
        assertEquals(Optional.of("new"), repo.push(work, as("new")).branch());
        store.deliverDelayed();
        assertEquals(made, tip("new"));
        assertEquals(List.of(), repo.log());
        assertRefsWhole();
      }
    }
  }

  @Test
  void anUnknownOutcomeKeepsItsHoldAndIsSettledThoughTheBranchHasMovedOn() throws IOException {
    commit(work);
    assertEquals(List.of(), files("holds"));
    Version mine = commitLocally(work);
    AtomicBoolean down = new AtomicBoolean();
    store.onWrite(
        call ->
            call.is(Op.WRITE, "refs/") && !down.getAndSet(true) ? Fate.REPLY_LOST : Fate.NORMAL);
    store.before(
        call -> {
          if (down.get() && call.op() == Op.READ) {
            throw new IOException("The store is down");
          }
        });
    assertThrows(OutcomeUnknownException.class, () -> repo.push(work));
    store.heal();
    assertThat(files("holds"))
        .singleElement()
        .satisfies(hold -> assertThat(hold).hasContent(mine.id().text()));
    Version theirs = commit(checkout("main"));
    assertEquals(List.of(mine), repo.push(work).published());
    assertEquals(theirs, tip("main"));
    assertIndexCurrent();
  }

  @Test
  void aStalePushKeepsTheWorkForANewBranch() throws IOException {
    commit(work);
    Path late = change(checkout("main"));
    Version theirs = commit(work);
    byte[] sqlite = Files.readAllBytes(late);
    assertThrows(StaleBaseException.class, () -> repo.commit(late, "Late"));
    assertThrows(StaleBaseException.class, () -> repo.commit(late, "Late"));
    assertThat(late).hasBinaryContent(sqlite);
    assertEquals(2, root.resolve("versions").toFile().list().length);

    PushResult parked = repo.push(late, as("parked"));
    assertTrue(parked.createdBranch());
    assertEquals(List.of(tip("parked")), parked.published());
    assertEquals(commit(late), tip("parked"));
    assertEquals(theirs, tip("main"));
    assertEquals(List.of(), files("holds"));
    assertIndexCurrent();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void ofPushesThatReachTheSwapTogetherOneWins(boolean emptyRepository) throws Exception {
    if (!emptyRepository) {
      commit(work);
    }
    List<Callable<Optional<Version>>> racers = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      Path path = checkout("main");
      commitLocally(path);
      racers.add(
          () -> {
            try {
              return Optional.of(repo.push(path).published().get(0));
            } catch (StaleBaseException lost) {
              return Optional.empty();
            }
          });
    }
    CountDownLatch together = new CountDownLatch(racers.size());
    store.before(
        call -> {
          if (call.is(Op.WRITE, "refs/")) {
            together.countDown();
            assertTrue(assertDoesNotThrow(() -> together.await(1, TimeUnit.MINUTES)));
          }
        });
    ExecutorService threads = Executors.newCachedThreadPool();
    List<Version> winners = new ArrayList<>();
    for (Future<Optional<Version>> racer : threads.invokeAll(racers)) {
      racer.get().ifPresent(winners::add);
    }
    threads.shutdown();
    assertEquals(List.of(tip("main")), winners);
    assertEquals(List.of(), files("holds"));
    assertIndexCurrent();
  }

  @Test
  void aRivalInitAtAnyCallLeavesOneRepository() throws IOException {
    newStore();
    for (Call rivalAt : callsOf(Fault.CRASH, () -> Repo.init(store))) {
      newStore();
      List<String> configs = new ArrayList<>();
      store.before(
          call -> {
            if (call.number() == rivalAt.number()) {
              Repo.init(TestLake.store(root)).close();
              configs.add(Files.readString(root.resolve("fdl.json")));
            }
          });
      Repo.init(store).close();
      assertEquals(List.of(Files.readString(root.resolve("fdl.json"))), configs);
      assertEquals(List.of(), files("holds"));
    }
  }

  @Test
  void localCommitsNeedNoWriteAccessAndArePushedAsAChain() throws IOException {
    Version first = commit(work);
    store.resetCalls();
    assertEquals(Optional.empty(), repo.commit(work, "No change").version());
    assertEquals(List.of(), repo.push(work).published());
    store.before(
        call -> {
          if (call.op() == Op.WRITE || call.op() == Op.DELETE) {
            throw new StoreException.Denied("Denied", "Ask.", null);
          }
        });
    List<Version> chain = List.of(commitLocally(work), commitLocally(work), commitLocally(work));
    assertEquals(
        chain.stream().map(version -> "unpushed/" + version.id()).toList(),
        store.calls().stream()
            .filter(call -> call.op() == Op.WRITE || call.op() == Op.DELETE)
            .map(FaultyStore.Call::path)
            .toList());
    assertThatThrownBy(() -> repo.push(work)).hasMessage("Denied");
    store.heal();
    assertEquals(chain, repo.push(work).published());
    assertEquals(List.of(chain.get(2), chain.get(1), chain.get(0), first), repo.log());
    assertEquals(List.of(), files("holds"));
  }

  @Test
  void aNewBranchNeedsAFreeNameButNoNewVersion() throws IOException {
    Version first = commit(work);
    PushResult bare = repo.push(work, as("team/a"));
    assertEquals(new PushResult(Optional.of("team/a"), List.of(), true, 0, Optional.empty()), bare);
    assertEquals(first, tip("team/a"));
    Files.createDirectories(root.resolve("refs/tags"));
    Files.writeString(root.resolve("refs/tags/release"), first.id() + "\n");

    Version mine = commitLocally(work);
    assertThatThrownBy(() -> repo.push(work, as("main")))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("already exists");
    for (String clash : List.of("team", "team/a/b", "main/x", "release")) {
      assertThatThrownBy(() -> repo.push(work, as(clash))).hasMessageContaining("There cannot be");
    }
    assertEquals(List.of(mine), repo.push(work, as("team/a")).published());
    assertEquals(first, tip("main"));

    Path detached = change(checkout("release"));
    assertThatThrownBy(() -> repo.commit(detached, "Fix")).hasMessageContaining("branch");
    repo.commit(detached, CommitOptions.of("Fix").withPush(as("fix")));
    assertEquals(List.of(first.id()), tip("fix").parents());
  }

  @Test
  void aDeletedBranchComesBackOnlyWhenAsked() throws IOException {
    repo.commit(change(work), CommitOptions.of("First").withPush(as("side")));
    Version mine = commitLocally(work);
    Path ref = root.resolve("refs/heads/side");
    store.before(
        call -> {
          if (call.is(Op.WRITE, "refs/")) {
            Files.delete(ref);
          }
        });
    assertThatThrownBy(() -> repo.push(work)).hasMessageContaining("has been deleted");
    store.heal();
    assertThrows(StaleBaseException.class, () -> repo.push(work));
    assertThat(ref).doesNotExist();
    repo.push(work, as("side"));
    assertEquals(mine, tip("side"));
    assertIndexCurrent();
  }

  @Test
  void anUploadThatExpiredIsPublishedUnderANewId() throws IOException {
    Version spent = commitLocally(work);
    commitLocally(work);
    Files.writeString(
        Files.createDirectories(root.resolve("versions/" + spent.id())).resolve("expired.json"),
        "{}");
    List<Version> published = repo.push(work).published();
    assertThat(repo.log())
        .containsExactly(published.get(1), published.get(0))
        .doesNotContain(spent);
    assertRefsWhole();
    assertEquals(Optional.empty(), repo.commit(work, "No change").version());
  }

  @Test
  void aBrokenIndexIsRebuilt() throws IOException {
    commit(work);
    Files.writeString(root.resolve("refs.json"), "{");
    repo.push(work, as("side"));
    assertIndexCurrent();
  }

  @Test
  void aStoreThatIgnoresConditionsIsRefused() throws IOException {
    store.ignoreConditions();
    String config = Files.readString(root.resolve("fdl.json"));
    assertThatThrownBy(() -> commit(work)).hasMessageContaining("condition");
    assertEquals(List.of(), files("versions"));
    assertEquals(config, Files.readString(root.resolve("fdl.json")));
    assertThatThrownBy(() -> Repo.init(store)).hasMessageContaining("condition");
    store.heal();
    assertEquals(1, repo.push(work).published().size());

    newStore();
    assertThatThrownBy(() -> Repo.init(store.ignoreConditions())).hasMessageContaining("condition");
    assertTrue(store.isEmpty());
    assertEquals(List.of(), Repo.init(store.heal()).log());
  }
}
