package dev.fdl.retention;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.fdl.CommitOptions;
import dev.fdl.DamageException;
import dev.fdl.FdlException;
import dev.fdl.LogEntry;
import dev.fdl.LogOptions;
import dev.fdl.MergeOptions;
import dev.fdl.Ref;
import dev.fdl.RepairOptions;
import dev.fdl.RepairResult;
import dev.fdl.Repo;
import dev.fdl.RetentionOptions;
import dev.fdl.Revision;
import dev.fdl.VerifyOptions;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.internal.format.Digest;
import dev.fdl.store.FaultyStore;
import dev.fdl.testing.Duck;
import dev.fdl.testing.Seeds;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Damages one file of a repository at a time. {@code -Dfdl.repair.seeds} sets how many, and {@code
 * -Dfdl.seed} the first.
 */
class RepairTest {
  private static final String ROWS =
      "SELECT (SELECT list(n ORDER BY n) FROM a), (SELECT list(n ORDER BY n) FROM b)";
  private static final RepairOptions YES = RepairOptions.defaults().withDryRun(false);
  private static final VerifyOptions DEEP = VerifyOptions.defaults().withDeep(true);

  @TempDir static Path shared;
  private static final Map<VersionId, List<List<String>>> rows = new LinkedHashMap<>();
  private static final Map<VersionId, Set<String>> needs = new HashMap<>();
  private static Duck duck;

  @TempDir Path folder;

  @BeforeAll
  static void build() throws IOException {
    duck = new Duck();
    try (TestLake lake = TestLake.in(shared)) {
      Version first =
          lake.sql(
                  "CREATE TABLE a AS SELECT range AS n FROM range(3)",
                  "CREATE TABLE b AS SELECT 10 AS n")
              .commit("one");
      lake.sql("DELETE FROM a WHERE n = 1").commit("two");
      lake.repo().createRef(Ref.Kind.TAG, "two", Revision.head());
      try (TestLake dev = lake.another("dev", "main")) {
        dev.sql("INSERT INTO b VALUES (11)").commitToNewBranch("dev");
      }
      lake.sql("INSERT INTO a VALUES (3)").commit("three");
      lake.repo().merge(lake.work(), MergeOptions.of(Revision.of("dev")));
      lake.sql("INSERT INTO b VALUES (12)").commit("five");
      lake.repo().expire(lake.repo().planExpire(List.of(Revision.of(first.id()))));
      for (LogEntry entry : lake.repo().log(LogOptions.all())) {
        if (!entry.expired()) {
          VersionId id = entry.version().id();
          rows.put(id, read(lake.repo(), id));
          needs.put(
              id,
              Files.readAllLines(lake.root().resolve("versions/" + id + "/manifest.sha256"))
                  .stream()
                  .map(line -> line.substring(66))
                  .collect(toSet()));
        }
      }
    }
  }

  @AfterAll
  static void stop() {
    duck.close();
  }

  private static List<List<String>> read(Repo repo, VersionId id) {
    duck.run(repo.attach(repo.resolve(Revision.of(id)), "lake"), "USE lake");
    try {
      return duck.rows(ROWS);
    } finally {
      duck.run("USE memory", "DETACH lake");
    }
  }

  private Path copy() throws IOException {
    Path root = folder.resolve("repo");
    for (String file : LocalFiles.filesBelow(shared.resolve("repo"))) {
      Files.createDirectories(root.resolve(file).getParent());
      Files.copy(shared.resolve("repo").resolve(file), root.resolve(file));
    }
    return root;
  }

  private static RepairResult repair(Path root, RepairOptions options) {
    return Repo.repair(TestLake.store(root), TestLake.options(), options);
  }

  private static Repo open(Path root) {
    return Repo.open(TestLake.store(root), TestLake.options());
  }

  private static Map<String, Digest> contents(Path root) throws IOException {
    Map<String, Digest> contents = new TreeMap<>();
    for (String file : LocalFiles.filesBelow(root)) {
      contents.put(file, Digest.of(root.resolve(file)));
    }
    contents.keySet().removeIf(file -> file.startsWith(".fdl-tmp"));
    return contents;
  }

  static LongStream seeds() {
    return Seeds.countedBy("fdl.repair.seeds", 8);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void anyOneDamagedFileHasAWayOut(long seed) throws IOException {
    Random random = new Random(seed * 0x9E3779B97F4A7C15L);
    Path root = copy();
    List<String> files = List.copyOf(contents(root).keySet());
    String file = files.get(random.nextInt(files.size()));
    byte[] bytes = Files.readAllBytes(root.resolve(file));
    int kind = random.nextInt(4);
    int at = random.nextInt(bytes.length - 1);
    bytes[at] ^= (byte) (kind == 3 ? 1 << random.nextInt(8) : 0);
    Files.write(
        root.resolve(file), Arrays.copyOf(bytes, List.of(0, 0, at, bytes.length).get(kind)));
    if (kind == 0) {
      Files.delete(root.resolve(file));
    }
    String what = "%s, damage %d at %d".formatted(file, kind, at);

    Map<String, Digest> before = contents(root);
    RepairResult plan = repair(root, RepairOptions.defaults());
    assertThat(contents(root)).as(what).isEqualTo(before);
    if (isNoticed(root)) {
      RepairResult done = repair(root, YES);
      assertThat(done.undecided()).as(what).isEmpty();
      assertThat(done.steps())
          .as(what)
          .isNotEmpty()
          .containsAll(
              plan.steps().stream().filter(step -> !step.path().equals("refs.json")).toList());
      Map<String, Digest> after = contents(root);
      before.forEach(
          (path, digest) -> {
            if (path.startsWith("data/")) {
              assertThat(after).as(what).containsEntry(path, digest);
            }
          });
      assertThat(after.values())
          .as(what)
          .containsAll(
              before.entrySet().stream()
                  .filter(old -> !old.getKey().equals("refs.json"))
                  .map(Map.Entry::getValue)
                  .toList());
    }
    try (Repo repo = open(root)) {
      assertThat(repo.verify(DEEP).damage()).as(what).isEmpty();
      rows.forEach(
          (id, expected) -> {
            if (!needs.get(id).contains(file)) {
              assertThat(read(repo, id)).as(what).isEqualTo(expected);
            }
          });
      assertThat(repo.log(LogOptions.all())).as(what).isNotEmpty();
      repo.mirror(TestLake.store(folder.resolve("mirror")));
    }
    try (TestLake lake = TestLake.in(folder)) {
      Version next = lake.sql("INSERT INTO a VALUES (99)").commit("after");
      lake.repo()
          .prune(
              lake.repo()
                  .planPrune(RetentionOptions.defaults().withKeep(1).withGrace(Duration.ZERO)));
      assertThat(read(lake.repo(), next.id()).toString()).as(what).contains("99");
      assertThat(lake.repo().verify(DEEP).damage()).as(what).isEmpty();
    }
  }

  private static boolean isNoticed(Path root) {
    try (Repo repo = open(root)) {
      return !repo.verify(DEEP).isIntact();
    } catch (DamageException e) {
      return true;
    }
  }

  @Test
  void aLostRecordIsWrittenAgainOnItsParent() throws IOException {
    Path root = copy();
    List<Version> log;
    try (Repo repo = open(root)) {
      log = repo.log();
    }
    Files.delete(root.resolve("versions/" + log.get(0).id() + "/version.json"));
    repair(root, YES);
    try (Repo repo = open(root)) {
      assertThat(repo.log())
          .extracting(Version::id)
          .containsExactlyElementsOf(log.stream().map(Version::id).toList());
      assertThat(read(repo, log.get(0).id())).isEqualTo(rows.get(log.get(0).id()));
    }
  }

  @Test
  void aLostDataFileCostsOnlyItsOwnRows() throws IOException {
    Path root = copy();
    Files.delete(
        root.resolve(
            contents(root).keySet().stream()
                .filter(file -> file.startsWith("data/main/b/"))
                .findFirst()
                .orElseThrow()));
    assertThat(repair(root, YES).steps())
        .extracting(RepairResult.Step::action)
        .anyMatch(action -> action.endsWith("That loses 1 row of main.b"));
    try (Repo repo = open(root)) {
      assertThat(read(repo, repo.resolve(Revision.head()).id()))
          .containsExactly(List.of("[0, 2, 3]", "[11, 12]"));
      assertThat(repo.refs()).extracting(Ref::name).containsExactly("dev", "main", "two-salvaged");
    }
  }

  @Test
  void theUserChoosesWhereARefIsNotCertain() throws IOException {
    Path root = copy();
    VersionId tip = rows.keySet().iterator().next();
    Files.writeString(root.resolve("refs/heads/main"), "");
    Files.delete(root.resolve("refs.json"));
    try (Repo repo = open(root)) {
      assertThat(repo.verify(DEEP).damage())
          .singleElement()
          .asString()
          .contains("probably named", tip.abbreviated());
      assertThat(repair(root, YES).undecided())
          .singleElement()
          .satisfies(choice -> assertThat(choice.candidates().get(0).id()).isEqualTo(tip));
      assertThatThrownBy(() -> repair(root, YES.withRef("dev", Revision.of(tip))))
          .hasMessageContaining("not a branch or tag that needs repair");
      repair(root, YES.withRef("main", Revision.of(tip)));
      assertThat(repo.resolve(Revision.head()).id()).isEqualTo(tip);
      assertThat(repo.verify(DEEP).warnings()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"state.json", "version"})
  void workOutlivesDamageBesideIt(String damaged) throws IOException {
    Path root = copy();
    try (TestLake lake = TestLake.in(folder)) {
      Version unpushed =
          lake.sql("INSERT INTO a VALUES (98)").commit(CommitOptions.of("unpushed").withoutPush());
      lake.sql("INSERT INTO a VALUES (99)");
      Files.writeString(
          folder
              .resolve("work.sqlite.fdl")
              .resolve(
                  damaged.equals("version")
                      ? "versions/" + unpushed.id() + "/ducklake.duckdb"
                      : damaged),
          "");
      assertThatThrownBy(() -> lake.commit("next"))
          .isInstanceOfSatisfying(
              DamageException.class, e -> assertThat(e.hint()).contains("--work"));
      repair(root, YES.withWork(lake.work()));
      Version saved = lake.commitToNewBranch("saved");
      assertThat(saved.parents()).containsExactly(rows.keySet().iterator().next());
      assertThat(read(lake.repo(), saved.id()).get(0).get(0)).isEqualTo("[0, 2, 3, 98, 99]");
    }
  }

  @Test
  void aWorkingCatalogGivesBackTheCatalogOfItsBase() throws IOException {
    Path root = copy();
    VersionId tip = rows.keySet().iterator().next();
    try (TestLake lake = TestLake.in(folder)) {
      Files.delete(root.resolve("versions/" + tip + "/ducklake.duckdb"));
      repair(root, YES.withWork(lake.work()));
      assertThat(read(lake.repo(), tip)).isEqualTo(rows.get(tip));
    }
  }

  @Test
  void aPruneOnAFullDiskNamesFilesThatAreSafeToDelete() throws IOException {
    Path root = copy();
    FaultyStore full = new FaultyStore(TestLake.store(root));
    full.before(
        call -> {
          if (call.toString().toLowerCase(Locale.ROOT).contains("write")) {
            throw new IOException("No space left on device");
          }
        });
    RetentionOptions tips = RetentionOptions.defaults().withKeep(1);
    Repo failing = Repo.open(full, TestLake.options());
    FdlException failure =
        catchThrowableOfType(FdlException.class, () -> failing.prune(failing.planPrune(tips)));
    List<String> safe = failure.hint().lines().skip(1).map(String::strip).toList();
    assertThat(safe).isNotEmpty();
    for (String file : safe) {
      Files.delete(Path.of(file));
    }
    try (Repo repo = open(root)) {
      repo.prune(repo.planPrune(tips));
      assertThat(repo.verify(DEEP).damage()).isEmpty();
    }
  }
}
