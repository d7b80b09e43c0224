package dev.fdl.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.CommitOptions;
import dev.fdl.ExpiredException;
import dev.fdl.PushOptions;
import dev.fdl.Ref;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.Status;
import dev.fdl.VerifyOptions;
import dev.fdl.VerifyResult;
import dev.fdl.Version;
import dev.fdl.lake.DataFile;
import dev.fdl.lake.LakeView;
import dev.fdl.stores.Stores;
import dev.fdl.testing.Cli;
import dev.fdl.testing.Duck;
import dev.fdl.testing.TestLake;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Opens what a release stored. {@code scripts/release-fixture} tells how it came about. */
@ParameterizedClass
@ValueSource(strings = {"0.1.0", "0.1.0-5d2504b"})
class ReleasedFilesTest {
  private static final String SALES =
      "SELECT region, count(*), sum(id) FROM sales GROUP BY ALL ORDER BY ALL";
  private static final String TOWNS =
      "SELECT name, place.lat, len(place.tags), people[2020] FROM towns ORDER BY ALL";
  private static final String ALL_SALES = "[[north, 50, 2450], [south, 50, 2500]]";
  private static final String PUSHED_SALES = "[[north, 35, 2240], [south, 35, 2275]]";
  private static final String UNPUSHED_SALES =
      "[[east, 20, 2190], [north, 35, 2240], [south, 35, 2275]]";
  private static final String WORKING_SALES =
      "[[east, 20, 2190], [north, 35, 2240], [south, 34, 2176], [west, 20, 2590]]";
  private static final String GHENT = "[[Ghent, 51, 1, 263]]";
  private static final String PUSHED_TOWNS = "[[Bruges, 52, 0, null], [Ghent, 51, 1, 263]]";
  private static final String WORKING_TOWNS =
      "[[Bruges, 52, 0, null], [Ghent, 51, 1, 263], [Leuven, null, null, 102]]";

  private final String release;
  @TempDir Path folder;
  private Path work;
  private Repo repo;

  ReleasedFilesTest(String release) {
    this.release = release;
  }

  @BeforeEach
  void unpack() throws Exception {
    unpack(release, folder);
    work = folder.resolve("work.sqlite");
    repo = Repo.open(Stores.open(folder.resolve("repo").toString()), TestLake.options());
  }

  static void unpack(String release, Path folder) throws Exception {
    Path zip = Path.of(ReleasedFilesTest.class.getResource(release + ".zip").toURI());
    try (FileSystem contents = FileSystems.newFileSystem(zip);
        Stream<Path> files = Files.walk(contents.getPath("/"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path copy = folder.resolve(file.toString().substring(1));
        Files.createDirectories(copy.getParent());
        Files.copy(file, copy);
      }
    }
  }

  @AfterEach
  void close() {
    repo.close();
  }

  @Test
  void everyVersionReads() {
    assertThat(repo.refs()).map(Ref::name).containsExactly("main", "side", "first");
    assertThat(repo.history().walk(100))
        .map(Version::message)
        .containsExactly(
            "Bring the towns back",
            "Delete the towns",
            "Merge side",
            "Delete 30 sales",
            "Add Bruges",
            "Add the tables",
            "Add a draft");
    assertThat(version("main~2").parents())
        .containsExactly(version("main~3").id(), version("side").id());
    assertRows("first", ALL_SALES, GHENT);
    assertRows("side", ALL_SALES, PUSHED_TOWNS);
    assertRows("main~3", PUSHED_SALES, GHENT);
    assertRows("main~2", PUSHED_SALES, PUSHED_TOWNS);
    assertRows("main~1", PUSHED_SALES, "[]");
    assertRows("main", PUSHED_SALES, PUSHED_TOWNS);
    assertThatThrownBy(() -> repo.read(version("v1"))).isInstanceOf(ExpiredException.class);
    try (LakeView lake = repo.read(version("main"))) {
      assertThat(lake.files(lake.table("main", "sales").orElseThrow()))
          .map(DataFile::rows)
          .containsExactly(35L, 35L);
    }
    assertIntact();
  }

  @Test
  void waitingWorkIsPushedAndCommitted() {
    Status status = repo.status(work);
    assertThat(status.unpushed()).map(Version::message).containsExactly("Add the east");
    assertThat(status.dirty()).isTrue();

    repo.push(work);
    assertRows("main", UNPUSHED_SALES, PUSHED_TOWNS);
    repo.commit(work, "Add the west");
    assertRows("main", WORKING_SALES, WORKING_TOWNS);
    assertThat(repo.status(work).dirty()).isFalse();
    String release = Cli.in(folder).run("--version").ok().stdout().strip();
    assertThat(version("main").toJson()).contains("\"written_by\": \"" + release + "\"");
    assertIntact();
  }

  @Test
  void waitingWorkIsRebased() {
    Path other = folder.resolve("other.sqlite");
    try (Duck duck = new Duck()) {
      duck.run(repo.checkout(other).attach(), "CREATE TABLE lake.notes AS SELECT 'kept' AS note");
      repo.commit(other, "Add notes");
      repo.commit(
          work, CommitOptions.of("Add the west").withPush(PushOptions.defaults().withRebase(true)));
      duck.run(repo.attach(version("main"), "tip"));
      assertThat(duck.one("FROM tip.notes")).isEqualTo("kept");
    }
    assertThat(version("main~2").message()).isEqualTo("Add notes");
    assertRows("main~1", UNPUSHED_SALES, PUSHED_TOWNS);
    assertRows("main", WORKING_SALES, WORKING_TOWNS);
    assertIntact();
  }

  private Version version(String revision) {
    return repo.resolve(Revision.of(revision));
  }

  private void assertRows(String revision, String sales, String towns) {
    try (Duck duck = new Duck()) {
      duck.run(repo.attach(version(revision), "lake"), "USE lake");
      assertThat(duck.rows(SALES)).as(revision).hasToString(sales);
      assertThat(duck.rows(TOWNS)).as(revision).hasToString(towns);
    }
  }

  private void assertIntact() {
    VerifyResult result = repo.verify(VerifyOptions.defaults().withDeep(true));
    assertThat(result.damage()).isEmpty();
    assertThat(result.files()).isPositive();
  }
}
