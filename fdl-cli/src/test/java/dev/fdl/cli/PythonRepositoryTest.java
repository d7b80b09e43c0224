package dev.fdl.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.lake.Declarations;
import dev.fdl.lake.LakeView;
import dev.fdl.testing.Duck;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A repository laid out as the newest specification of the Python fdl has it, around catalogs that
 * DuckLake made.
 */
class PythonRepositoryTest {
  private static final String FIRST = "019a3c4e-7b21-7f3a-9c55-2f0d8e1a4b6c";
  private static final String SECOND = "019a3c4f-7b21-7f3a-9c55-2f0d8e1a4b6d";

  @TempDir Path folder;
  private Path root;
  private Shell fdl;

  @BeforeEach
  void start() throws IOException {
    fdl = new Shell(folder);
    root = Files.createDirectories(folder.resolve("python"));
    Files.writeString(root.resolve("fdl.json"), "{\"fdl\": \"0.1\"}");
    Files.writeString(root.resolve("HEAD"), "ref: refs/heads/main\n");
    publish(
        FIRST,
        "CREATE SCHEMA \"a.b\"; CREATE TABLE \"a.b\".Towns AS FROM (VALUES (1, 10), (2, 20)) v(Code, people); CREATE TABLE plain (n INT)");
  }

  private void publish(String id, String sql) throws IOException {
    try (Duck duck = new Duck()) {
      duck.run(
          "ATTACH 'ducklake:%s/work.db' AS lake (DATA_PATH '%s/tables/', DATA_INLINING_ROW_LIMIT 0); USE lake"
              .formatted(folder, root),
          sql,
          "USE memory; DETACH lake");
    }
    Path version = Files.createDirectories(root.resolve("versions/" + id));
    Path catalog = Files.copy(folder.resolve("work.db"), version.resolve("metadata.db"));
    Path tables =
        Files.writeString(
            version.resolve("tables.json"),
            "{\"tables\": {\"a.b.Towns\": {\"files\": [], \"primary_key\": [\"Code\"]}, \"main.plain\": {\"files\": []}}, \"views\": {}}");
    boolean first = id.equals(FIRST);
    Files.writeString(
        version.resolve("version.json"),
        """
        {"fdl": "0.1", "id": "%s", "seq": %d, "parents": [%s], "created_at": "2026-11-01T00:00:00Z",
         "author": {"name": "python"}, "message": "Load", "metadata": %s, "tables": %s}"""
            .formatted(
                id, first ? 1 : 2, first ? "" : '"' + FIRST + '"', part(catalog), part(tables)));
    Files.writeString(
        Files.createDirectories(root.resolve("refs/heads")).resolve("main"), id + "\n");
  }

  private static String part(Path file) throws IOException {
    return "{\"bytes\": %d, \"sha256\": \"%s\"}"
        .formatted(Files.size(file), DigestUtils.sha256Hex(Files.readAllBytes(file)));
  }

  private static List<Declarations.TableRules> keys(Path repository) {
    try (Repo repo = Repo.open(TestLake.store(repository), TestLake.options());
        LakeView view = repo.read(repo.resolve(Revision.head()))) {
      return view.declarations().tables();
    }
  }

  @Test
  void isReadMirroredAndAdoptedWithItsKeys() throws IOException {
    publish(
        SECOND,
        "CREATE OR REPLACE TABLE \"a.b\".Towns AS FROM (VALUES (2, 25), (1, 10)) v(Code, people)");
    String sum = "SELECT sum(people) FROM \"a.b\".towns";

    assertThat(fdl.run("sql", "~/python", sum).ok().stdout()).contains("35");
    assertThat(fdl.run("tag", "~/python", "x").stderr()).contains("read-only here", "init --from");
    fdl.run("verify", "~/python").ok();
    fdl.run("mirror", "~/python", "~/mirror").ok();
    assertThat(fdl.transcript("init", "~/ours", "--from", "~/python"))
        .isEqualTo("Adopted ~/python/ as v1 (<end>) of ~/ours/\n");
    fdl.run("init", "~/again", "--from", "~/ours").ok();

    for (String repository : List.of("python", "mirror", "ours", "again")) {
      assertThat(keys(folder.resolve(repository)))
          .as(repository)
          .containsExactly(
              new Declarations.TableRules(
                  "a.b", "towns", List.of("Code"), false, Optional.empty()));
    }
    assertThat(fdl.run("sql", "~/again", sum).ok().stdout()).contains("35");
    fdl.run("checkout", "~/ours", "~/work").ok();
    fdl.run("sql", "~/work", "INSERT INTO \"a.b\".towns VALUES (1, 0)").ok();
    assertThat(fdl.run("commit", "~/work", "-m", "Twice").stderr()).contains("1 check failed");
  }

  @Test
  void aBrokenKeyStopsAnAdoptionUnlessChecksAreSkipped() throws IOException {
    publish(SECOND, "INSERT INTO \"a.b\".Towns VALUES (1, 0)");
    assertThat(fdl.run("init", "~/ours", "--from", "~/python").stderr())
        .contains("1 check failed", "--no-check");
    fdl.run("init", "~/ours", "--from", "~/python", "--no-check").ok();
    assertThat(keys(folder.resolve("ours"))).hasSize(1);
  }

  @Test
  void aFileOutsideItOrDamagedKeysStopAnAdoption() throws IOException {
    Files.writeString(root.resolve("versions/" + FIRST + "/tables.json"), "{\"tables\": {}}");
    assertThat(fdl.run("init", "~/ours", "--from", "~/python").stderr())
        .contains("tables.json is damaged");

    publish(
        SECOND,
        "COPY (SELECT 1 AS n) TO '%s/own.parquet'; CALL ducklake_add_data_files('lake', 'plain', '%1$s/own.parquet')"
            .formatted(folder));
    assertThat(fdl.run("init", "~/ours", "--from", "~/python").stderr())
        .contains("missing:\n  ~/own.parquet");
    assertThat(folder.resolve("ours")).doesNotExist();
  }
}
