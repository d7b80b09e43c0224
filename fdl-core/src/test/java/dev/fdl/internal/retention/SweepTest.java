package dev.fdl.internal.retention;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.FdlException;
import dev.fdl.Ref;
import dev.fdl.RefusedException;
import dev.fdl.Repo;
import dev.fdl.RepoOptions;
import dev.fdl.RetentionOptions;
import dev.fdl.Revision;
import dev.fdl.SweepPlan;
import dev.fdl.SweepResult;
import dev.fdl.VersionId;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.SweepState;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Staged;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Sweeps;
import dev.fdl.internal.storage.Versions;
import dev.fdl.simulation.OpaqueVersions;
import dev.fdl.store.Body;
import dev.fdl.store.FaultyStore;
import dev.fdl.store.Key;
import dev.fdl.store.MemoryStore;
import dev.fdl.store.Store;
import dev.fdl.store.StoreException;
import dev.fdl.testing.Publishing;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SweepTest {
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
  private static final RetentionOptions NO_GRACE =
      RetentionOptions.defaults().withGrace(Duration.ZERO);
  private static final RetentionOptions ONLY_TIPS = NO_GRACE.withKeep(1);

  private final MemoryStore store = new MemoryStore();
  private final FaultyStore faults = new FaultyStore(store);
  private Repo repo;
  private Storage plain;
  private Key oldFile;
  private VersionRecord v1;
  private VersionRecord v2;
  private VersionRecord v3;

  @BeforeEach
  void threeVersionsWithAFileEach() throws IOException {
    store.setTime(START);
    repo = Repo.init(faults);
    advance(Duration.ZERO);
    oldFile = file();
    v1 = commit("main", List.of(), oldFile);
    advance(Duration.ofDays(1));
    v2 = commit("main", List.of(v1), file());
    advance(Duration.ofDays(1));
    v3 = commit("main", List.of(v2), file());
  }

  @Test
  void aPlanOnlyReadsAndTellsExactlyWhatIsFreed() {
    faults.resetCalls();
    SweepPlan plan = repo.planPrune(ONLY_TIPS);
    assertThat(faults.count(FaultyStore.Op.WRITE) + faults.count(FaultyStore.Op.DELETE)).isZero();
    assertThat(plan.expiring()).containsExactly(v2, v1);
    // Two files of one byte, two catalogs of 36, and two manifests of 260.
    assertThat(plan.bytes()).isEqualTo(594);
    assertThat(repo.prune(plan))
        .isEqualTo(new SweepResult(List.of(v2.id(), v1.id()), List.of(), 2, 594, Map.of()));
    assertThat(paths("versions/" + v1.id()).stream().map(path -> new Key(path).name()))
        .containsExactly("expired.json", "version.json");
    assertThat(repo.log()).containsExactly(v3, v2, v1);
    assertThat(repo.planPrune(ONLY_TIPS).bytes()).isZero();
  }

  @Test
  void eitherACountOrATimeKeepsAVersionAndWithNeitherAllStay() {
    assertThat(repo.planPrune(NO_GRACE).expiring()).isEmpty();
    assertThat(repo.planExpire(NO_GRACE.withKeep(2)).expiring()).containsExactly(v1);
    assertThat(repo.planExpire(ONLY_TIPS.withSince(v2.createdAt())).expiring()).containsExactly(v1);
    assertThat(repo.planExpire(NO_GRACE.withKeep(3).withSince(v3.createdAt())).expiring())
        .isEmpty();
    assertThat(repo.planExpire(NO_GRACE.withSince(Instant.MAX)).expiring()).containsExactly(v2, v1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"refs/tags/old", "refs/heads/Not Valid", "refs/notes/x", "holds/h"})
  void anythingUnderRefsOrHoldsKeepsItsVersion(String path) throws IOException {
    SweepPlan stale = repo.planPrune(ONLY_TIPS);
    put(path, v1.id() + "\r\n");
    assertThat(repo.planPrune(ONLY_TIPS).expiring()).containsExactly(v2);
    assertThatThrownBy(() -> repo.planExpire(List.of(Revision.of("v1"))))
        .isInstanceOf(RefusedException.class);
    assertThat(repo.prune(stale).spared()).containsExactly(v1.id());
    assertThat(store.stat(oldFile)).isPresent();
  }

  @Test
  void bothMergeBasesOfACrissCrossStayAndSoDoesTheirs() throws IOException {
    VersionRecord ours = commit("main", List.of(v3));
    VersionRecord theirs = commit("side", List.of(v3));
    commit("main", List.of(ours, theirs));
    commit("side", List.of(theirs, ours));
    assertThat(repo.planPrune(ONLY_TIPS).expiring()).containsExactly(v2, v1);
    assertThatThrownBy(() -> repo.planExpire(List.of(Revision.of(theirs.id()))))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("merge base");
  }

  @Test
  void aVersionTaggedSinceThePlanRefusesTheWholeExpire() throws IOException {
    SweepPlan plan = repo.planExpire(List.of(Revision.of("v1"), Revision.of("v2")));
    Publishing.create(plain.versions(), RefName.tag("kept"), v1, List.of());
    assertThatThrownBy(() -> repo.expire(plan)).hasMessageContaining("tag kept names it");
    assertThat(plain.versions().list().expired()).isEmpty();
    assertThat(new Sweeps(plain).read().is(SweepState.Phase.IDLE)).isTrue();
  }

  @Test
  void theGracePeriodSparesFilesUnreachableVersionsAndHalfUploads() throws IOException {
    VersionRecord dropped = commit("side", List.of(v3), file());
    repo.deleteRef(Ref.Kind.BRANCH, "side");
    VersionId half = plain.ids().after(List.of(dropped));
    put(Layout.inVersion(half, Layout.CATALOG).path(), "cut short");
    file();
    RetentionOptions week = RetentionOptions.defaults().withKeep(3).withGrace(Duration.ofDays(7));
    advance(Duration.ofDays(7));
    SweepPlan early = repo.planPrune(week);
    assertThat(List.of(early.bytes(), early.youngBytes())).containsExactly(0L, 1L);
    advance(Duration.ofSeconds(1));
    assertThat(repo.planPrune(NO_GRACE).unreachable()).isEmpty();
    SweepPlan plan = repo.planPrune(week);
    assertThat(plan.unreachable()).containsExactly(half, dropped.id());
    assertThat(repo.prune(plan).files()).isEqualTo(2);
    assertThat(paths("versions/" + half)).containsExactly("versions/" + half + "/expired.json");
  }

  @Test
  void withNoGraceGivenOnlyFilesOfExpiredVersionsGoAndTheRestIsReported() throws IOException {
    VersionRecord dropped = commit("side", List.of(v3), oldFile, file());
    repo.deleteRef(Ref.Kind.BRANCH, "side");
    Key stray = file();
    RetentionOptions tips = RetentionOptions.defaults().withKeep(1);
    assertThat(prune(tips))
        .extracting(SweepResult::expired, SweepResult::files)
        .containsExactly(List.of(v2.id(), v1.id()), 0L);

    advance(Duration.ofDays(400));
    SweepPlan plan = repo.planPrune(tips);

    assertThat(plan.spared().unreachable()).containsExactly(dropped.id());
    assertThat(plan.spared().strays()).containsOnlyKeys(stray.path());
    assertThat(repo.prune(plan).files()).isOne();
    assertThat(paths("data/")).hasSize(4).contains(oldFile.path(), stray.path());
    assertThat(paths("versions/" + v2.id())).hasSize(2);
  }

  @Test
  void aListOfUnpushedFilesThatComesAfterThePlanSparesThem() throws IOException {
    advance(Duration.ofDays(30));
    SweepPlan plan = repo.planPrune(RetentionOptions.defaults().withKeep(1));
    put(Layout.UNPUSHED + plain.ids().next(), "file " + oldFile + "\n");

    assertThat(repo.prune(plan).files()).isOne();
    assertThat(store.stat(oldFile)).isPresent();
    assertThat(paths("versions/" + v1.id())).anyMatch(path -> path.endsWith(Layout.MANIFEST));

    prune(ONLY_TIPS);
    assertThat(store.stat(oldFile)).isEmpty();
    assertThat(paths(Layout.UNPUSHED)).isEmpty();
  }

  @Test
  void aDeleteThatIsCutShortIsNoLostRefAndALaterLossIsOne() throws IOException {
    commit("side", List.of(v3), file());
    faults.after(
        call -> {
          if (call.is(FaultyStore.Op.DELETE, Layout.REFS)) {
            throw new FaultyStore.Crash(call);
          }
        });
    assertThatThrownBy(() -> repo.deleteRef(Ref.Kind.BRANCH, "side"))
        .isInstanceOf(FaultyStore.Crash.class);
    faults.heal();
    assertThat(prune(NO_GRACE).failures()).isEmpty();

    commit("again", List.of(v3));
    repo.deleteRef(Ref.Kind.BRANCH, "again");
    commit("again", List.of(v3));
    store.delete(List.of(RefName.branch("again").key()));
    assertThatThrownBy(() -> prune(NO_GRACE)).hasMessageContaining("again is missing");
  }

  @Test
  void holdsLastAnHourEvenWithNoGrace() throws IOException {
    put("holds/h", v1.id().text());
    put("holds/probe-1", plain.ids().next());
    advance(Duration.ofMinutes(59));
    assertThat(prune(ONLY_TIPS).expired()).containsExactly(v2.id());
    advance(Duration.ofMinutes(2));
    prune(ONLY_TIPS.withGrace(Duration.ofDays(1)));
    assertThat(paths("holds/")).hasSize(2);
    assertThat(prune(ONLY_TIPS).expired()).containsExactly(v1.id());
    assertThat(paths("holds/")).isEmpty();
  }

  @Test
  void onlyDuckLakesNamesAndThoseOfExpiredVersionsGo() throws IOException {
    put("data/notes.parquet", "mine");
    Key added = put("data/added.parquet", "taken in");
    String name = OpaqueVersions.dataFile(plain).name();
    put("data/r=EU/" + name, "listed in another case");
    VersionRecord v4 = commit("main", List.of(v3), added);
    Staged v5 =
        OpaqueVersions.stage(
            plain, List.of(v4), List.of(put("data/r=eu/" + name.toUpperCase(Locale.ROOT), "kept")));
    Publishing.move(plain.versions(), RefName.MAIN, List.of(v5));
    assertThat(repo.expire(repo.planExpire(ONLY_TIPS)).files()).isZero();
    prune(NO_GRACE);
    assertThat(paths("data/"))
        .containsExactly(
            "data/notes.parquet",
            "data/r=EU/" + name,
            "data/r=eu/" + name.toUpperCase(Locale.ROOT));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "refs/tags/t",
        "holds/h",
        "sweep.json",
        "versions/TIP/version.json",
        "versions/TIP/manifest.sha256",
        "versions/TIP/ducklake.duckdb",
        "versions/TIP/expired.json"
      })
  void damageToWhatIsKeptStopsThePlan(String path) throws IOException {
    put(path.replace("TIP", v3.id().text()), "garbage");
    assertThatThrownBy(() -> repo.planPrune(ONLY_TIPS))
        .isInstanceOf(FdlException.class)
        .hasMessageContaining(path.contains("TIP") ? v3.id().text() : path);
  }

  @Test
  void aLostDefaultBranchDoesNotMakeItsHistoryGarbage() {
    store.delete(List.of(RefName.MAIN.key()));
    assertThatThrownBy(() -> repo.planPrune(ONLY_TIPS)).hasMessageContaining("main is missing");
  }

  @ParameterizedTest
  @ValueSource(strings = {"holds/", "refs/", "versions/", "sweep.json"})
  void aRefusalStopsTheSweep(String prefix) {
    SweepPlan plan = repo.planPrune(ONLY_TIPS);
    faults.before(
        call -> {
          if (call.path().startsWith(prefix)) {
            throw new StoreException.Denied("403", "Ask for access.", null);
          }
        });
    assertThatThrownBy(() -> repo.prune(plan)).hasMessage("403");
    assertThat(paths("data/")).hasSize(3);
  }

  @Test
  void aStoreThatIgnoresConditionsIsNotSwept() {
    List<Key> before = store.keys();
    faults.ignoreConditions();
    assertThatThrownBy(() -> prune(ONLY_TIPS)).hasMessageContaining("ignores the condition");
    assertThat(store.keys()).isEqualTo(before);
  }

  @Test
  void aFileThatCannotBeDeletedStaysDoomedUntilTheNextPrune() throws IOException {
    faults.failDeletes(oldFile::equals);
    assertThat(prune(ONLY_TIPS).failures()).containsOnlyKeys(oldFile.path());
    Key respelled = put(oldFile.path().replace("/t/", "/T/"), "the same file, on macOS");
    for (Key doomed : List.of(oldFile, respelled)) {
      assertThatThrownBy(() -> commit("main", List.of(v3), doomed))
          .hasMessageContaining("being pruned");
    }
    commit("main", List.of(v3), file());
    faults.heal();
    SweepPlan plan = repo.planPrune(RetentionOptions.defaults());
    assertThat(plan.resumes()).isTrue();
    assertThat(repo.prune(plan).files()).isOne();
    assertThat(store.stat(oldFile)).isEmpty();
  }

  @Test
  void finishingACrashedSweepSparesWhatAnotherToolHasTagged() throws IOException {
    faults.before(
        call -> {
          if (call.is(FaultyStore.Op.WRITE, "versions/")) {
            throw new FaultyStore.Crash(call);
          }
        });
    assertThatThrownBy(() -> prune(ONLY_TIPS)).isInstanceOf(FaultyStore.Crash.class);
    faults.heal();
    put("refs/tags/late", v1.id().text());
    assertThat(prune(NO_GRACE).expired()).containsExactly(v2.id());
    assertThat(store.stat(oldFile)).isPresent();
  }

  @Test
  void aPruneTidiesUpAndRebuildsTheIndex() throws IOException {
    prune(ONLY_TIPS);
    put(v1.catalog().key().path(), "a late upload");
    put("sweeps/" + plain.ids().next(), "");
    put("refs/tags/unindexed", v3.id().text());
    prune(NO_GRACE);
    assertThat(store.stat(v1.catalog().key())).isEmpty();
    assertThat(paths("sweeps/")).isEmpty();
    assertThat(new String(store.read(Layout.REF_INDEX, 999).get().bytes(), UTF_8))
        .contains("refs/tags/unindexed");
  }

  @Test
  void aSwapThatMayStillLandKeepsItsHoldIfOthersCouldHavePublishedTheVersion() throws IOException {
    RefName side = RefName.branch("side");
    Staged staged = OpaqueVersions.stage(plain, List.of(v3), List.of(file()));
    Publishing.create(plain.versions(), side, staged.record(), List.of(staged));
    repo.deleteRef(Ref.Kind.BRANCH, "side");
    faults.onWrite(
        call ->
            call.is(FaultyStore.Op.WRITE, "refs/")
                ? FaultyStore.Fate.DELAYED
                : FaultyStore.Fate.NORMAL);
    faults.after(
        call -> {
          if (call.is(FaultyStore.Op.WRITE, "refs/")) {
            Publishing.create(plain.versions(), side, staged.record(), List.of());
          }
        });
    Versions repeated = Storage.open(faults, RepoOptions.defaults()).versions();
    Publishing.create(repeated, side, staged.record(), List.of(staged));
    faults.heal();
    repo.deleteRef(Ref.Kind.BRANCH, "side");
    prune(ONLY_TIPS);
    faults.deliverDelayed();
    assertThat(repo.url(repo.resolve(Revision.of("side")))).endsWith(Layout.CATALOG);
  }

  private SweepResult prune(RetentionOptions options) {
    return repo.prune(repo.planPrune(options));
  }

  private void advance(Duration time) throws IOException {
    store.advance(time);
    Clock clock = Clock.fixed(store.now(), ZoneOffset.UTC);
    plain = Storage.open(store, RepoOptions.defaults().withClock(clock));
  }

  private Key file() throws IOException {
    return OpaqueVersions.write(store, OpaqueVersions.dataFile(plain));
  }

  private Key put(String path, String text) throws IOException {
    store.write(new Key(path), Body.of(text.getBytes(UTF_8)), new Store.Expect.Any());
    return new Key(path);
  }

  private List<String> paths(String prefix) {
    return store.keys().stream().map(Key::path).filter(path -> path.startsWith(prefix)).toList();
  }

  private VersionRecord commit(String branch, List<VersionRecord> parents, Key... files)
      throws IOException {
    RefName ref = RefName.branch(branch);
    Staged staged = OpaqueVersions.stage(plain, parents, List.of(files));
    if (plain.refs().read(ref).isEmpty()) {
      Publishing.create(plain.versions(), ref, staged.record(), List.of(staged));
    } else {
      Publishing.move(plain.versions(), ref, List.of(staged));
    }
    return staged.record();
  }
}
