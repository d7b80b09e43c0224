package dev.fdl.ops;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.AttachOptions;
import dev.fdl.CommitOptions;
import dev.fdl.CommitResult;
import dev.fdl.ConflictException;
import dev.fdl.MergeOptions;
import dev.fdl.MergeResult;
import dev.fdl.OutcomeUnknownException;
import dev.fdl.PushOptions;
import dev.fdl.Ref;
import dev.fdl.RefusedException;
import dev.fdl.Repo;
import dev.fdl.RetentionOptions;
import dev.fdl.Revision;
import dev.fdl.VerifyOptions;
import dev.fdl.Version;
import dev.fdl.common.errors.Errors;
import dev.fdl.store.FaultyStore;
import dev.fdl.testing.Notes;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a command reports when someone else acts in the middle of it. */
class RacesTest {
  private static final CommitOptions REBASE =
      CommitOptions.of("mine").withPush(PushOptions.defaults().withRebase(true));

  @TempDir Path folder;
  private final Notes notes = new Notes();
  private TestLake lake;
  private FaultyStore store;
  private Repo repo;

  @BeforeEach
  void start() {
    lake = TestLake.in(folder);
    lake.sql("CREATE TABLE t AS FROM range(5) r(id)").commit("first");
    store = new FaultyStore(TestLake.store(lake.root()));
    repo = Repo.open(store, TestLake.options().withProgress(notes));
  }

  @AfterEach
  void stop() {
    repo.close();
    lake.close();
  }

  private static FaultyStore.Hook once(FaultyStore.Op op, String path, Errors.Action rival) {
    AtomicBoolean done = new AtomicBoolean();
    return call -> {
      if (call.is(op, path) && !done.getAndSet(true)) {
        Errors.run(rival);
      }
    };
  }

  private void duringRefWrite(Errors.Action rival) {
    store.before(once(FaultyStore.Op.WRITE, "refs/", rival));
  }

  private String ids(String revision) {
    return lake.read(revision).one("SELECT list(id ORDER BY id)::VARCHAR FROM t");
  }

  private void rivalCommits(String sql) {
    try (TestLake rival = lake.another("rival", "main")) {
      rival.sql(sql).commit("theirs");
    }
  }

  @Test
  void aRebaseStandsWhenALaterWriteConflictsWithIt() {
    rivalCommits("DROP TABLE t");
    lake.sql("CREATE TABLE mine AS SELECT 9 AS id");
    duringRefWrite(() -> lake.sql("DELETE FROM t WHERE id = 2"));
    CommitResult done = repo.commit(lake.work(), REBASE);

    assertThat(done.version()).contains(repo.resolve(Revision.head()));
    assertThat(done.push().orElseThrow().note().orElseThrow())
        .contains("v3", "is published", "main.t", "new branch");
    assertThatThrownBy(() -> repo.commit(lake.work(), REBASE))
        .isInstanceOf(ConflictException.class);
    assertThat(repo.log()).hasSize(3);
    repo.push(lake.work(), PushOptions.defaults().withNewBranch("rest"));
    assertThat(ids("rest")).isEqualTo("[0, 1, 3, 4]");
    assertThat(lake.read("main").one("SELECT count(*) FROM mine")).isEqualTo("1");
  }

  @Test
  void aMergeStandsWhenALaterWriteConflictsWithIt() {
    try (TestLake side = lake.another("side", "main")) {
      side.sql("DROP TABLE t").commitToNewBranch("side");
    }
    duringRefWrite(() -> lake.sql("DELETE FROM t WHERE id = 2"));
    MergeResult done = repo.merge(lake.work(), MergeOptions.of(Revision.of("side")));

    assertThat(done.version()).contains(repo.resolve(Revision.head()));
    assertThat(done.moved()).isFalse();
    assertThat(done.note().orElseThrow()).contains("is published");
    lake.commitToNewBranch("rest");
    assertThat(ids("rest")).isEqualTo("[0, 1, 3, 4]");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aPublishStandsWhenTheWorkFolderFails(boolean rebased) throws IOException {
    if (rebased) {
      rivalCommits("CREATE TABLE other (id INT)");
    }
    lake.sql("INSERT INTO t VALUES (9)");
    Path state = Path.of(lake.work() + ".fdl", "state.json");
    Path aside = folder.resolve("aside");
    Path blocked = rebased ? state.resolveSibling("state.next.json") : state;
    duringRefWrite(
        () -> {
          Files.copy(state, aside);
          Files.deleteIfExists(blocked);
          Files.createDirectories(blocked.resolve("in-the-way"));
        });
    assertThat(repo.commit(lake.work(), REBASE).push().orElseThrow().note().orElseThrow())
        .contains("is published");

    Files.delete(blocked.resolve("in-the-way"));
    Files.delete(blocked);
    Files.copy(aside, state, StandardCopyOption.REPLACE_EXISTING);
    lake.sql("INSERT INTO t VALUES (10)").commit(REBASE);
    assertThat(ids("main")).isEqualTo("[0, 1, 2, 3, 4, 9, 10]");
  }

  @Test
  void aMirrorThatHasMovedARefIsNotRefused() {
    repo.createRef(Ref.Kind.TAG, "x", Revision.head());
    lake.sql("INSERT INTO t VALUES (9)").commit("second");
    Path copy = folder.resolve("copy");
    FaultyStore target = new FaultyStore(TestLake.store(copy));
    target.before(
        once(
            FaultyStore.Op.WRITE,
            "refs/tags/x",
            () -> {
              try (Repo rival = Repo.open(TestLake.store(copy))) {
                rival.createRef(Ref.Kind.TAG, "x", Revision.head());
              }
            }));
    assertThatThrownBy(() -> repo.mirror(target))
        .isNotInstanceOf(RefusedException.class)
        .hasMessageContainingAll("incomplete", "tag x already exists", "refs/heads/main");
    assertThatThrownBy(() -> repo.mirror(target)).isInstanceOf(RefusedException.class);
  }

  @Test
  void aTagIsRefusedWhileABranchOfItsNameIsWritten() {
    lake.sql("INSERT INTO t VALUES (9)");
    duringRefWrite(
        () ->
            assertThatThrownBy(() -> lake.repo().createRef(Ref.Kind.TAG, "x", Revision.head()))
                .isInstanceOf(RefusedException.class));
    repo.commit(
        lake.work(), CommitOptions.of("x").withPush(PushOptions.defaults().withNewBranch("x")));
    assertThat(repo.refs())
        .extracting(Ref::path)
        .containsExactly("refs/heads/main", "refs/heads/x");
  }

  @Test
  void anUnansweredPushToABranchThatIsThenDeletedIsNotRefused() {
    lake.sql("INSERT INTO t VALUES (8)").commitToNewBranch("x");
    lake.sql("INSERT INTO t VALUES (9)");
    store
        .onWrite(
            call ->
                call.path().startsWith("refs/")
                    ? FaultyStore.Fate.REPLY_LOST
                    : FaultyStore.Fate.NORMAL)
        .after(
            once(FaultyStore.Op.WRITE, "refs/", () -> lake.repo().deleteRef(Ref.Kind.BRANCH, "x")));
    assertThatThrownBy(() -> repo.commit(lake.work(), "late"))
        .isInstanceOf(OutcomeUnknownException.class);
  }

  @Test
  void aNameThatIsABranchAndATagIsAmbiguous() throws IOException {
    repo.createRef(Ref.Kind.TAG, "x", Revision.head());
    Files.copy(lake.root().resolve("refs/tags/x"), lake.root().resolve("refs/heads/x"));
    assertThatThrownBy(() -> repo.resolve(Revision.of("x"))).hasMessageContaining("ambiguous");
    assertThat(
            repo.attachment(AttachOptions.of(Revision.of("refs/heads/x")).withFollow(true)).sql())
        .contains("refs/heads/x");
    repo.deleteRef(Ref.Kind.TAG, "x");
    assertThat(repo.attachment(AttachOptions.of(Revision.of("x")).withFollow(true)).sql())
        .contains("refs/heads/x");
  }

  @Test
  void aDeleteReportsAPushThatGotInBeforeIt() {
    lake.sql("INSERT INTO t VALUES (8)").commitToNewBranch("x");
    lake.sql("INSERT INTO t VALUES (9)");
    store.before(once(FaultyStore.Op.DELETE, "refs/", () -> lake.commit("late")));
    Ref deleted = repo.deleteRef(Ref.Kind.BRANCH, "x");

    repo.createRef(Ref.Kind.BRANCH, "x", Revision.of(deleted.version()));
    assertThat(ids("x")).isEqualTo("[0, 1, 2, 3, 4, 8, 9]");
    assertThat(notes.heard()).isEmpty();
  }

  @Test
  void aDeleteNotesAPushThatHasNotReturned() {
    lake.sql("INSERT INTO t VALUES (8)").commitToNewBranch("x");
    Version late =
        lake.sql("INSERT INTO t VALUES (9)").commit(CommitOptions.of("late").withoutPush());
    FaultyStore stalls = new FaultyStore(TestLake.store(lake.root()));
    stalls
        .failDeletes(key -> true)
        .onWrite(
            call ->
                call.path().equals("refs.json")
                    ? FaultyStore.Fate.DELAYED
                    : FaultyStore.Fate.NORMAL);
    try (Repo writer = Repo.open(stalls)) {
      store.before(once(FaultyStore.Op.DELETE, "refs/", () -> writer.push(lake.work())));
      repo.deleteRef(Ref.Kind.BRANCH, "x");
    }
    assertThat(notes.heard())
        .singleElement()
        .asString()
        .contains(late.id().text(), "create the branch x again");
  }

  @Test
  void theIndexIsWrittenWhileRivalsUseUpTheRate() {
    Iterator<String> rivals = List.of("a", "b", "c", "d", "e").iterator();
    store.before(
        call -> {
          if (call.is(FaultyStore.Op.WRITE, "refs.json") && rivals.hasNext()) {
            lake.repo().createRef(Ref.Kind.TAG, rivals.next(), Revision.head());
            throw new IOException("429 Too Many Requests");
          }
        });
    repo.createRef(Ref.Kind.TAG, "f", Revision.head());
    assertThat(repo.refs()).hasSize(7);
    assertThat(lake.root().resolve("refs.json"))
        .content()
        .contains(repo.refs().stream().map(Ref::path).toList());
    assertThat(notes.heard()).isEmpty();
  }

  @Test
  void anIndexThatStaysBehindGetsANote() {
    store.before(
        call -> {
          if (call.is(FaultyStore.Op.WRITE, "refs.json")) {
            throw new IOException("429 Too Many Requests");
          }
        });
    repo.createRef(Ref.Kind.TAG, "f", Revision.head());
    assertThat(notes.heard())
        .singleElement()
        .asString()
        .contains("refs.json is out of date", "429", "prune");
    store.heal();
    assertThat(repo.verify(VerifyOptions.defaults()).warnings())
        .singleElement()
        .asString()
        .contains("refs.json", "out of date for refs/tags/f.");
    repo.prune(repo.planPrune(RetentionOptions.defaults()));
    assertThat(repo.verify(VerifyOptions.defaults()).warnings()).isEmpty();
    assertThat(lake.root().resolve("refs.json")).content().contains("refs/tags/f");
  }
}
