package dev.fdl.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.CommitOptions;
import dev.fdl.DamageException;
import dev.fdl.MirrorResult;
import dev.fdl.Ref;
import dev.fdl.RefusedException;
import dev.fdl.Repo;
import dev.fdl.RetentionOptions;
import dev.fdl.RevertOptions;
import dev.fdl.Revision;
import dev.fdl.VerifyOptions;
import dev.fdl.VerifyResult;
import dev.fdl.Version;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.internal.format.HistoryFile;
import dev.fdl.store.FaultyStore;
import dev.fdl.store.Key;
import dev.fdl.store.MemoryStore;
import dev.fdl.store.Store;
import dev.fdl.stores.MinioBucket;
import dev.fdl.stores.Stores;
import dev.fdl.testing.Duck;
import dev.fdl.testing.Nginx;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MirrorTest {
  @TempDir Path folder;
  private TestLake lake;
  private Shell fdl;
  private Path copy;

  @BeforeEach
  void start() {
    lake = TestLake.in(folder);
    fdl = new Shell(folder);
    copy = folder.resolve("copy");
    lake.sql(
        "CALL lake.set_option('hive_file_pattern', true)",
        "CREATE TABLE t (id INT, r VARCHAR)",
        "ALTER TABLE t SET PARTITIONED BY (r)");
    insert(1);
    insert(2);
  }

  @AfterEach
  void stop() {
    lake.close();
  }

  private Version insert(int id) {
    return lake.sql("INSERT INTO t VALUES (" + id + ", 'a b')").commit("row " + id);
  }

  private MirrorResult mirror() {
    return lake.repo().mirror(Stores.open(copy.toString()));
  }

  /** The hash of each file that a mirror is to have. It builds a history index of its own. */
  private static Map<String, String> contents(Store store) throws IOException {
    List<Key> keys = new ArrayList<>();
    store.list("", file -> keys.add(file.key()));
    Map<String, String> hashes = new TreeMap<>();
    for (Key key : keys) {
      if (!key.path().matches("sweep.json|holds/.*|history(-recent)?.gz")) {
        hashes.put(
            key.path(), DigestUtils.sha256Hex(store.read(key, 1 << 24).orElseThrow().bytes()));
      }
    }
    return hashes;
  }

  private static Map<String, String> contents(Path root) throws IOException {
    return contents(Stores.open(root.toString()));
  }

  private static void assertSound(Store store) {
    VerifyResult result =
        Repo.open(store, TestLake.options()).verify(VerifyOptions.defaults().withDeep(true));
    assertThat(result.damage()).isEmpty();
    assertThat(result.warnings()).isEmpty();
  }

  @Test
  void aCopyThroughEveryStoreIsTheSameAndStandsAlone() throws Exception {
    fdl.run("tag", "~/repo", "old/two").ok();
    Path record = lake.root().resolve("versions/" + insert(3).id() + "/version.json");
    Files.writeString(
        record, Files.readString(record).replaceFirst("\\{", "{ \"other\":1.50,\r\n"));
    // The next commit must pin the record as it is now.
    try (TestLake before = lake) {
      lake = before.another("after", "main");
    }
    fdl.run("branch", "~/repo", "trunk").ok();
    fdl.run("expire", "~/repo", "v1").ok();
    MinioBucket bucket = MinioBucket.create();
    fdl.environment.putAll(bucket.environment());
    try (Nginx nginx =
        new Nginx(folder.resolve("nginx"), lake.root(), "error_page 404 =403 /fdl.json;")) {
      assertThat(fdl.transcript("mirror", nginx.url(), bucket.url()))
          .startsWith("Copied 3 versions and 3 data files (")
          .contains("The branch main is now at <end>\n", "The tag old/two is now at <end>\n");
      assertThat(fdl.transcript("mirror", "~/repo", nginx.url())).contains("is a read-only store");
    }
    insert(4);
    assertThat(fdl.transcript("mirror", "~/repo", bucket.url()))
        .startsWith("Copied 1 version and 1 data file (");
    fdl.run("mirror", bucket.url(), "~/copy").ok();
    assertThat(contents(copy)).isEqualTo(contents(lake.root()));
    assertThat(HistoryFile.parse(Files.readAllBytes(copy.resolve("history.gz"))).records())
        .hasSize(4);
    assertThat(fdl.transcript("mirror", "~/repo", "~/copy")).isEqualTo("~/copy/ is up to date\n");

    LocalFiles.deleteTree(lake.root());
    fdl.run("checkout", "~/copy", "~/next").ok();
    fdl.run("sql", "~/next", "INSERT INTO t VALUES (5, 'c')").ok();
    fdl.run("commit", "~/next", "-m", "on the copy").ok();
    assertSound(Stores.open(copy.toString()));
    assertThat(fdl.run("url", "~/copy", "--ref", "v1").stderr()).contains("has expired");
    try (Duck analyst = new Duck()) {
      analyst.run(fdl.run("url", "~/copy", "--attach").stdout().replace("~/", folder + "/"));
      assertThat(analyst.one("SELECT sum(id) FROM copy.t")).isEqualTo("15");
    }
  }

  @Test
  void noRefNamesAFileThatTheSlowerOfTwoPrunesGoesOnToDelete() throws IOException {
    Version full = lake.repo().resolve(Revision.head());
    Version empty =
        lake.sql("DROP TABLE t").commit(CommitOptions.of("Drop").withForgetSnapshots(true));
    mirror();
    lake.repo().revert(RevertOptions.to(Revision.of(full.id())));
    RetentionOptions tips = RetentionOptions.defaults().withKeep(1).withGrace(Duration.ZERO);
    FaultyStore stalling = new FaultyStore(Stores.open(copy.toString()));
    try (Repo slow = Repo.open(stalling, TestLake.options());
        Repo quick = Repo.open(Stores.open(copy.toString()), TestLake.options())) {
      stalling.before(
          call -> {
            if (call.is(FaultyStore.Op.DELETE, "data/")) {
              quick.prune(quick.planPrune(tips));
              assertThatThrownBy(this::mirror).hasMessageContaining("may still delete");
            }
          });
      slow.prune(slow.planPrune(tips));
      assertThat(quick.resolve(Revision.head())).isEqualTo(empty);
    }

    try (Stream<Path> lists = Files.list(copy.resolve("sweeps"))) {
      Files.setLastModifiedTime(lists.findFirst().orElseThrow(), FileTime.fromMillis(0));
    }
    assertThat(mirror().files()).isEqualTo(2);
    assertSound(Stores.open(copy.toString()));
  }

  @Test
  void aCrashAfterAnyWriteLeavesWholeRefsAndNothingIsSentTwice() throws IOException {
    lake.repo().createRef(Ref.Kind.TAG, "first", Revision.of("v1"));
    Map<String, String> expected = contents(lake.root());
    int crashes = 0;
    for (boolean crashed = true; crashed; crashes++) {
      MemoryStore target = new MemoryStore();
      AtomicInteger left = new AtomicInteger(crashes);
      FaultyStore faulty =
          new FaultyStore(target)
              .before(
                  call -> {
                    if (call.op() == FaultyStore.Op.WRITE
                        ? left.getAndDecrement() <= 0
                        : left.get() < 0) {
                      throw new FaultyStore.Crash(call);
                    }
                  });
      try {
        lake.repo().mirror(faulty);
        crashed = false;
      } catch (FaultyStore.Crash crash) {
        Set<String> there = contents(target).keySet();
        if (there.stream().anyMatch(key -> key.startsWith("refs/"))) {
          assertThat(there)
              .containsAll(expected.keySet().stream().filter(MirrorTest::isContent).toList());
        }
        faulty.heal().resetCalls();
        lake.repo().mirror(faulty);
        assertThat(faulty.calls())
            .noneMatch(
                call ->
                    call.op() == FaultyStore.Op.WRITE
                        && isContent(call.path())
                        && there.contains(call.path()));
      }
      assertThat(contents(target)).isEqualTo(expected);
    }
    assertThat(crashes).isGreaterThan(15);
  }

  private static boolean isContent(String key) {
    return key.matches("(data|versions)/.*");
  }

  @Test
  void aDamagedFileNeverLandsAndNoRefMoves() throws IOException {
    Path file = lake.dataFiles().get(0);
    byte[] good = Files.readAllBytes(file);
    byte[] bad = good.clone();
    bad[10] ^= 1;
    Files.write(file, bad);
    String key = lake.root().relativize(file).toString();
    try (Store bucket = MinioBucket.create().open()) {
      for (Store target : List.of(Stores.open(copy.toString()), bucket)) {
        assertThatThrownBy(() -> lake.repo().mirror(target))
            .isInstanceOf(DamageException.class)
            .hasMessage(file + " is damaged: it does not match its recorded sha256");
        assertThat(contents(target)).doesNotContainKeys(key, "refs/heads/main");
      }
    }
    Files.write(file, good);
    Files.createDirectories(copy.resolve(key).getParent());
    Files.write(copy.resolve(key), bad);
    assertThatThrownBy(this::mirror).hasMessageContaining("is already there, and differs");
    Files.delete(copy.resolve(key));
    mirror();
    Files.delete(copy.resolve(key));
    assertThat(mirror().files()).isEqualTo(1);
    assertThat(contents(copy)).isEqualTo(contents(lake.root()));
  }

  @Test
  void refusesAnUnrelatedOrDivergedTargetAndChangesNothing() throws IOException {
    fdl.run("init", "~/other").ok();
    assertRefused(folder.resolve("other"), "unrelated");
    assertThat(fdl.run("mirror", "~/repo", "~/repo/").stderr()).contains("is the source itself");
    assertThat(fdl.run("mirror", "~/repo", "~/").stderr()).contains("is not empty");

    mirror();
    insert(3);
    fdl.run("tag", "~/repo", "release").ok();
    fdl.run("tag", "~/copy", "release", "v1").ok();
    assertRefused(copy, "has diverged: its tag release");
    fdl.run("tag", "~/copy", "-d", "release").ok();
    fdl.run("branch", "~/copy", "release").ok();
    assertRefused(copy, "cannot stand beside the branch release");
    fdl.run("branch", "~/copy", "-d", "release").ok();
    fdl.run("revert", "~/copy", "--to", "v1").ok();
    assertRefused(copy, "has diverged: its branch main");
  }

  private void assertRefused(Path target, String cause) throws IOException {
    Map<String, String> before = contents(target);
    assertThat(fdl.transcript("mirror", "~/repo", target.toString()))
        .contains(cause)
        .endsWith("exit 3\n");
    assertThat(contents(target)).isEqualTo(before);
  }

  @Test
  void eachSideKeepsItsOwnRetentionAndRefs() {
    fdl.run("tag", "~/repo", "kept", "v1").ok();
    insert(3);
    mirror();
    fdl.run("tag", "~/repo", "-d", "kept").ok();
    fdl.run("expire", "~/repo", "v1").ok();
    fdl.run("expire", "~/copy", "v2").ok();
    insert(4);
    assertThat(fdl.run("mirror", "~/repo", "~/copy").ok().stderr())
        .isEqualTo("The tag kept is not in the source, and was left as it is.\n");
    fdl.run("url", "~/copy", "--ref", "kept").ok();
    assertThat(fdl.run("url", "~/copy", "--ref", "v2").stderr()).contains("has expired");
    assertSound(Stores.open(copy.toString()));
    fdl.run("tag", "~/repo", "late", "v2").ok();
    assertThatThrownBy(this::mirror)
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("has expired in");
  }

  @Test
  void outlivesASweepOfTheSource() {
    AtomicBoolean swept = new AtomicBoolean();
    Store target =
        new FaultyStore(Stores.open(copy.toString()))
            .before(
                call -> {
                  if (call.is(FaultyStore.Op.WRITE, "data/") && !swept.getAndSet(true)) {
                    fdl.run("expire", "~/repo", "v1").ok();
                  }
                });
    lake.repo().mirror(target);
    assertThat(fdl.run("url", "~/copy", "--ref", "v1").stderr()).contains("has expired");
    assertSound(target);
  }

  @Test
  void aSweepOfTheTargetSparesWhatIsBeingPublished() {
    AtomicBoolean swept = new AtomicBoolean();
    Store target =
        new FaultyStore(Stores.open(copy.toString()))
            .before(
                call -> {
                  if (call.is(FaultyStore.Op.WRITE, "refs/") && !swept.getAndSet(true)) {
                    fdl.run("prune", "~/copy", "--keep", "1", "--grace", "0s", "--yes").ok();
                  }
                });
    lake.repo().mirror(target);
    assertThat(swept).isTrue();
    fdl.run("url", "~/copy", "--ref", "v1").ok();
    assertSound(target);
  }

  @Test
  void copiesThePythonToolsLayoutAndAnotherDefaultBranch() throws IOException {
    fdl.run("branch", "~/repo", "trunk").ok();
    Files.writeString(
        lake.root().resolve("fdl.json"), "{\"fdl\": \"0.1\", \"data_dir\": \"data/\"}");
    for (Version version : lake.repo().log()) {
      Path record = lake.root().resolve("versions/" + version.id() + "/version.json");
      Files.writeString(
          record,
          Files.readString(record)
              .replace("\"catalog\"", "\"metadata\"")
              .replace("\"manifest\"", "\"other\"")
              .replace("\"pins\"", "\"more\""));
      Files.delete(record.resolveSibling("manifest.sha256"));
    }
    fdl.run("mirror", "~/repo", "~/copy").ok();
    assertThat(contents(copy)).isEqualTo(contents(lake.root()));
    Files.writeString(lake.root().resolve("HEAD"), "ref: refs/heads/trunk\n");
    fdl.run("mirror", "~/repo", "~/copy").ok();
    assertThat(copy.resolve("HEAD")).hasContent("ref: refs/heads/trunk");
  }
}
