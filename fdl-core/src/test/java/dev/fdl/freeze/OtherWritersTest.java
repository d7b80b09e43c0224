package dev.fdl.freeze;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.CommitOptions;
import dev.fdl.FdlException;
import dev.fdl.Lake;
import dev.fdl.PushOptions;
import dev.fdl.Repo;
import dev.fdl.Version;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.internal.format.Digest;
import dev.fdl.testing.Duck;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Repositories as the Python tool writes them, around a catalog that the extension made. */
class OtherWritersTest {
  private static final String ID = "019a3c4e-7b21-7f3a-9c55-2f0d8e1a4b6c";

  @TempDir Path folder;

  private void write(String dataDir, String key, String file) throws IOException {
    Path root = folder.resolve("repo");
    Path catalog = Files.createDirectories(root.resolve("versions/" + ID)).resolve(file);
    try (Duck duck = new Duck()) {
      duck.run(
          "ATTACH %s AS lake (DATA_PATH %s, DATA_INLINING_ROW_LIMIT 0)"
              .formatted(Sql.literal("ducklake:" + catalog), Sql.literal(root + "/" + dataDir)),
          "CREATE TABLE lake.t AS SELECT 1 a; DETACH lake");
    }
    Digest digest = Digest.of(catalog);
    Files.writeString(
        catalog.resolveSibling("version.json"),
        """
        {"fdl": "0.1", "id": "%s", "seq": 1, "parents": [], "created_at": "2026-01-01T00:00:00Z",
         "author": {"name": "python"}, "message": "First",
         "%s": {"path": "%s", "bytes": %d, "sha256": "%s"}}"""
            .formatted(ID, key, file, digest.bytes(), digest.sha256()));
    Files.writeString(
        root.resolve("fdl.json"), "{\"fdl\": \"0.1\", \"data_dir\": \"" + dataDir + "\"}");
    Files.writeString(
        Files.createDirectories(root.resolve("refs/heads")).resolve("main"), ID + "\n");
  }

  @Test
  void aVersionWithNoManifestCanBeBuiltOn() throws IOException {
    write("data/", "catalog", "ducklake.duckdb");
    try (TestLake lake = TestLake.in(folder)) {
      assertThat(lake.repo().commit(lake.work(), "Nothing").version()).isEmpty();

      Version second = lake.sql("INSERT INTO t VALUES (2)").commit("Second");

      assertThat(lake.read(second).one("SELECT sum(a) FROM t")).isEqualTo("3");
      assertThat(
              Files.readString(lake.root().resolve("versions/" + second.id() + "/manifest.sha256")))
          .hasLineCount(3)
          .contains(
              Digest.of(lake.dataFiles().get(0)).sha256(),
              Digest.of(lake.dataFiles().get(1)).sha256());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"tables/", "data/"})
  void theLaterLayoutIsReadButNeverWritten(String dataDir) throws IOException, SQLException {
    write(dataDir, "metadata", "metadata.db");
    List<Path> before = files();
    Path work = folder.resolve("work.sqlite");
    try (Repo repo = Repo.open(TestLake.store(folder.resolve("repo")), TestLake.options());
        Duck duck = new Duck()) {
      Version version = repo.log().get(0);
      duck.run(repo.attach(version, "published"), repo.checkout(work).attach());
      assertThat(duck.one("SELECT x.a + y.a FROM published.t x, lake.t y")).isEqualTo("2");
      try (Lake lake = repo.connect(version)) {
        assertThat(new Db(lake.connection()).number("FROM t")).isEqualTo(1);
      }
      try (Lake lake = repo.connect(work)) {
        Db db = new Db(lake.connection());
        assertThat(db.number("FROM t")).isEqualTo(1);
        assertThatThrownBy(() -> db.execute("INSERT INTO t VALUES (2)"))
            .hasMessageContaining("read-only");
      }
      assertThatThrownBy(() -> duck.run("INSERT INTO lake.t VALUES (2)"))
          .hasMessageContaining("read-only");

      for (Runnable write :
          List.<Runnable>of(
              () -> repo.commit(work, "No"),
              () -> repo.commit(work, CommitOptions.of("No").withoutPush()),
              () -> repo.push(work, PushOptions.defaults().withNewBranch("new")))) {
        assertThatThrownBy(write::run)
            .isInstanceOf(FdlException.class)
            .hasMessageContaining("Python");
      }
    }
    assertThat(files()).isEqualTo(before);
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> files = Files.walk(folder.resolve("repo"))) {
      return files
          .filter(Files::isRegularFile)
          .filter(file -> !file.toString().contains(".fdl-tmp"))
          .sorted()
          .toList();
    }
  }
}
