package dev.fdl.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.common.files.LocalFiles;
import dev.fdl.stores.MinioBucket;
import dev.fdl.testing.Cli;
import dev.fdl.testing.Project;
import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RunProcessTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"TERM", "HUP"})
  void aSignalReachesTheCommandAndNothingIsLeft(String signal) throws Exception {
    Path temporary = Files.createDirectory(folder.resolve("tmp"));
    Cli fdl = Cli.in(folder).withEnv("TMPDIR", temporary.toString());
    fdl.run("init", "repo").ok();
    String job =
        "'%s' sql \"$FDL_CATALOG\" 'CREATE TABLE t AS SELECT 1'; trap 'echo trapped; exit 0' %s; echo ready; while :; do sleep 0.1; done"
            .formatted(Project.root().resolve("packaging/target/fdl/bin/fdl"), signal);
    // Whatever started the tests may ignore the signal, and a child would inherit that.
    Process run =
        fdl.withProgram(Path.of("perl"))
            .start(
                "-e",
                "$SIG{HUP} = 'DEFAULT'; exec @ARGV",
                Project.root().resolve("packaging/target/fdl/bin/fdl").toString(),
                "run",
                "repo",
                "-m",
                "Nightly",
                "--",
                "sh",
                "-c",
                job);
    try (BufferedReader output = run.inputReader(UTF_8)) {
      assertThat(output.readLine()).isEqualTo("ready");
      new ProcessBuilder("sh", "-c", "kill -s " + signal + " " + run.pid()).start().waitFor();
      assertThat(output.readLine()).isEqualTo("trapped");
      assertThat(run.waitFor()).isEqualTo(1);
    } finally {
      run.descendants().forEach(ProcessHandle::destroyForcibly);
      run.destroyForcibly();
    }
    assertThat(folder.resolve("repo"))
        .satisfies(
            repo ->
                assertThat(LocalFiles.filesBelow(repo))
                    .noneMatch(file -> file.startsWith("data/") || file.startsWith("versions/")));
    assertThat(temporary).isEmptyDirectory();
  }

  @Test
  void onS3TheCommandGetsNoSecretThatItLackedAndNeitherDoesACheck() throws Exception {
    MinioBucket bucket = MinioBucket.create();
    Cli fdl = Cli.in(folder).withEnv(bucket.environment());
    String secret = bucket.environment().get("AWS_SECRET_ACCESS_KEY");
    fdl.run("init", bucket.url()).ok();
    assertThat(
            fdl.run("run", bucket.url(), "-m", "Look", "--", "env")
                .ok()
                .stdout()
                .lines()
                .filter(line -> line.startsWith("FDL_")))
        .anyMatch(line -> line.startsWith("FDL_DATA_PATH=s3://"))
        .noneMatch(line -> line.contains(secret));
    Files.writeString(
        folder.resolve("lake.toml"),
        "tables.t.key = ['range']\nchecks.leak = \"FROM t WHERE current_setting('s3_secret_access_key') <> '' OR range < 0\"");
    for (int rows : List.of(100, 100, 101)) {
      Files.writeString(
          folder.resolve("load.sql"), "CREATE OR REPLACE TABLE t AS FROM range(" + rows + ")");
      fdl.run("run", bucket.url(), "-m", "Nightly", "--sql", "load.sql", "--declare", "lake.toml")
          .ok();
    }
    assertThat(fdl.run("verify", bucket.url(), "--deep").ok().stdout())
        .contains("2 versions and 2 data files");
  }
}
