package dev.fdl.retention;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.CommitOptions;
import dev.fdl.FdlException;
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
import dev.fdl.testing.Duck;
import dev.fdl.testing.Seeds;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Damages one or two stored files, then repairs and prunes. {@code -Dfdl.damage.seeds} sets how
 * often, and {@code -Dfdl.seed} the first seed.
 */
class DamageThenPruneTest {
  private static final RepairOptions YES = RepairOptions.defaults().withDryRun(false);
  private static final RetentionOptions DEFAULTS = RetentionOptions.defaults();
  private static final List<String> TABLES = List.of("a", "b", "c");

  /** A ref before the damage: its version, the files that it needed, and each table's rows. */
  private record Before(Ref ref, Set<String> needs, Map<String, String> rows) {
    String file(String name) {
      return "versions/" + ref.version() + "/" + name;
    }
  }

  private record Fixture(Path root, List<Before> refs) {}

  @TempDir static Path shared;
  private static Duck duck;
  private static Fixture single;
  private static Fixture branched;

  @TempDir Path root;
  private Fixture fixture;
  private final Map<String, String> damaged = new TreeMap<>();

  @BeforeAll
  static void build() throws IOException {
    duck = new Duck();
    try (TestLake lake = TestLake.in(shared.resolve("single"))) {
      load(lake);
      single = describe(lake);
    }
    try (TestLake lake = TestLake.in(shared.resolve("branched"))) {
      Version first = load(lake);
      lake.sql("INSERT INTO b VALUES (11)").commit("two");
      lake.repo().createRef(Ref.Kind.TAG, "two", Revision.head());
      // Only the tag needs the first files of b, though two other versions name them.
      lake.sql("INSERT INTO a VALUES (3)").commit("three");
      lake.sql("CREATE OR REPLACE TABLE b AS SELECT 12 AS n")
          .commit(CommitOptions.of("four").withForgetSnapshots(true));
      lake.sql("INSERT INTO c VALUES (21)").commitToNewBranch("side");
      lake.checkout("main");
      lake.sql("DELETE FROM a WHERE n = 2").commit("five");
      lake.repo().expire(lake.repo().planExpire(List.of(Revision.of(first.id()))));
      branched = describe(lake);
    }
  }

  private static Version load(TestLake lake) {
    return lake.sql(
            "CREATE TABLE a AS SELECT range AS n FROM range(3)",
            "DELETE FROM a WHERE n = 1",
            "CREATE TABLE b AS SELECT 10 AS n",
            "CREATE TABLE c AS SELECT 20 AS n")
        .commit("one");
  }

  private static Fixture describe(TestLake lake) throws IOException {
    List<Before> refs = new ArrayList<>();
    for (Ref ref : lake.repo().refs()) {
      Set<String> needs =
          Files.readAllLines(lake.root().resolve("versions/" + ref.version() + "/manifest.sha256"))
              .stream()
              .map(line -> line.substring(66))
              .filter(path -> path.startsWith("data/"))
              .collect(toSet());
      refs.add(new Before(ref, needs, rows(lake.repo(), ref.name(), TABLES)));
    }
    return new Fixture(lake.root(), refs);
  }

  @AfterAll
  static void stop() {
    duck.close();
  }

  private static Map<String, String> rows(Repo repo, String ref, Collection<String> tables) {
    duck.run(repo.attach(repo.resolve(Revision.of(ref)), "lake"));
    try {
      Map<String, String> rows = new TreeMap<>();
      tables.forEach(t -> rows.put(t, duck.one("SELECT list(n ORDER BY n) FROM lake." + t)));
      return rows;
    } finally {
      duck.run("DETACH lake");
    }
  }

  static LongStream seeds() {
    return Seeds.countedBy("fdl.damage.seeds", 4);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void noIntactFileThatARefNeededIsGone(long seed) throws IOException {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    List<String> files = copy(random.nextInt(4) == 0 ? single : branched);
    for (int left = random.nextInt(4) == 0 ? 1 : 2; left > 0; left--) {
      // Two files of one version are the hardest case, and chance alone would seldom pick them.
      List<String> near =
          files.stream()
              .filter(file -> damaged.keySet().stream().anyMatch(other -> isNear(file, other)))
              .toList();
      List<String> among = near.isEmpty() || random.nextBoolean() ? files : near;
      String file = among.get(random.nextInt(among.size()));
      files.remove(file);
      damage(file, random);
    }
    repairAndPrune();
  }

  private static boolean isNear(String file, String other) {
    return file.startsWith(other.startsWith("versions/") ? other.substring(0, 45) : "refs");
  }

  @Test
  void theOnlyManifestAndADataFileCostOnlyThatFile() throws IOException {
    List<String> files = copy(single);
    lose(single.refs().get(0).file("manifest.sha256"));
    lose(files.stream().filter(file -> file.startsWith("data/main/b/")).findFirst().orElseThrow());
    repairAndPrune();
  }

  @Test
  void aTagThatLostCatalogAndManifestStillKeepsItsFiles() throws IOException {
    copy(branched);
    Before tag = branched.refs().get(2);
    lose(tag.file("manifest.sha256"));
    lose(tag.file("ducklake.duckdb"));
    repairAndPrune();
  }

  @Test
  void aLostBranchIsDamageThatStopsAPruneUntilItIsMended() throws IOException {
    copy(branched);
    lose("refs/heads/side");
    try (Repo repo = open()) {
      assertThat(repo.verify(VerifyOptions.defaults()).damage())
          .singleElement()
          .asString()
          .contains("refs/heads/side", "is missing");
    }
    assertThat(tryPrune(DEFAULTS)).isFalse();
    repairAndPrune();
  }

  @Test
  void aLostDefaultBranchIsNoticedWithoutTheIndexToo() throws IOException {
    copy(single);
    lose("refs/heads/main");
    lose("refs.json");
    assertThat(tryPrune(DEFAULTS)).isFalse();
    repairAndPrune();
  }

  @Test
  void theDataFileOfALostDeleteFileStaysUntilItsVersionIsExpiredByName() throws IOException {
    List<String> ofA = copy(single).stream().filter(file -> file.contains("/main/a/")).toList();
    Path intact = root.resolve(ofA.stream().filter(f -> !f.contains("delete")).findAny().get());
    lose(ofA.stream().filter(file -> file.contains("delete")).findAny().orElseThrow());
    repairAndPrune();

    try (Repo repo = open()) {
      VersionId retired = single.refs().get(0).ref().version();
      assertThat(repo.planPrune(DEFAULTS).spared().retired()).containsExactly(retired);
      assertThat(repo.planPrune(DEFAULTS).spared().retiredBytes()).isEqualTo(Files.size(intact));
      repo.expire(repo.planExpire(List.of(Revision.of(retired))));
      assertThat(repo.prune(repo.planPrune(DEFAULTS)).files()).isOne();
      assertThat(intact).doesNotExist();
      assertThat(LocalFiles.filesBelow(root.resolve("versions/" + retired)))
          .containsExactlyInAnyOrder("version.json", "expired.json");
    }
  }

  /** The copies are years old, so that no grace period spares them. */
  private List<String> copy(Fixture from) throws IOException {
    fixture = from;
    List<String> files = new ArrayList<>(LocalFiles.filesBelow(from.root()));
    files.sort(null);
    for (String file : files) {
      Files.createDirectories(root.resolve(file).getParent());
      Files.copy(from.root().resolve(file), root.resolve(file));
      Files.setLastModifiedTime(root.resolve(file), FileTime.fromMillis(0));
    }
    return files;
  }

  private void lose(String file) throws IOException {
    Files.delete(root.resolve(file));
    damaged.put(file, "lost");
  }

  private void damage(String file, Random random) throws IOException {
    byte[] bytes = Files.readAllBytes(root.resolve(file));
    int at = random.nextInt(bytes.length - 1);
    switch (random.nextInt(3)) {
      case 0 -> lose(file);
      case 1 -> {
        Files.write(root.resolve(file), Arrays.copyOf(bytes, at));
        damaged.put(file, "cut at " + at);
      }
      default -> {
        bytes[at] ^= (byte) (1 << random.nextInt(8));
        Files.write(root.resolve(file), bytes);
        damaged.put(file, "garbled at " + at);
      }
    }
  }

  private void repairAndPrune() {
    tryPrune(DEFAULTS);
    RepairOptions answers = YES;
    for (RepairResult.Choice choice : repair(YES).undecided()) {
      tryPrune(DEFAULTS);
      for (Before before : fixture.refs()) {
        if (before.ref().path().equals(choice.ref())) {
          answers = answers.withRef(choice.ref(), Revision.of(before.ref().version()));
        }
      }
    }
    if (!answers.refs().isEmpty()) {
      assertThat(repair(answers).undecided()).as("%s", damaged).isEmpty();
    }
    assertThat(tryPrune(DEFAULTS)).as("%s", damaged).isTrue();
    // With a ref and its entry in refs.json both gone, nothing tells that it ever existed.
    if (damaged.containsKey("refs.json")
        && fixture.refs().stream()
            .anyMatch(
                before ->
                    !before.ref().name().equals("main")
                        && "lost".equals(damaged.get(before.ref().path())))) {
      return;
    }
    assertThat(tryPrune(DEFAULTS.withKeep(1))).as("%s", damaged).isTrue();
    assertThat(tryPrune(PruneTest.ONLY_TIPS)).as("%s", damaged).isTrue();
    try (Repo repo = open()) {
      assertThat(repo.verify(VerifyOptions.defaults()).damage()).as("%s", damaged).isEmpty();
      fixture.refs().forEach(before -> requireIntactTables(repo, before));
    }
  }

  /** Only its catalog tells which tables a version has. */
  private void requireIntactTables(Repo repo, Before before) {
    if (before.ref().kind() == Ref.Kind.BRANCH
        && !damaged.containsKey(before.file("ducklake.duckdb"))) {
      Map<String, String> intact = new TreeMap<>(before.rows());
      damaged.keySet().stream()
          .filter(before.needs()::contains)
          .forEach(file -> intact.remove(file.split("/", -1)[2]));
      assertThat(rows(repo, before.ref().name(), intact.keySet()))
          .as("%s after %s", before.ref(), damaged)
          .isEqualTo(intact);
    }
  }

  /** False if it was refused. In either case, the files that the refs needed must be there. */
  private boolean tryPrune(RetentionOptions options) {
    boolean done = true;
    try (Repo repo = open()) {
      repo.prune(repo.planPrune(options));
    } catch (FdlException refused) {
      done = false;
    }
    for (Before before : fixture.refs()) {
      for (String file : before.needs()) {
        if (!damaged.containsKey(file)) {
          assertThat(root.resolve(file))
              .as("%s after %s", before.ref(), damaged)
              .hasSameBinaryContentAs(fixture.root().resolve(file));
        }
      }
    }
    return done;
  }

  private RepairResult repair(RepairOptions options) {
    try {
      return Repo.repair(TestLake.store(root), TestLake.options(), options);
    } catch (FdlException e) {
      throw new AssertionError("No way out of " + damaged, e);
    }
  }

  private Repo open() {
    return Repo.open(TestLake.store(root), TestLake.options());
  }
}
