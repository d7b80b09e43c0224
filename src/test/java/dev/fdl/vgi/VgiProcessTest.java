package dev.fdl.vgi;

import static dev.fdl.common.sql.Sql.literal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.common.files.LocalFiles;
import dev.fdl.testing.Cli;
import dev.fdl.testing.Duck;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The built {@code fdl vgi}, started by the extension. */
@NeedsVgi
class VgiProcessTest {
  @TempDir static Path folder;
  private static TestLake lake;

  @BeforeAll
  static void publish() throws IOException {
    lake = BigLake.in(folder);
  }

  @AfterAll
  static void close() {
    lake.close();
  }

  @Test
  void scansAndCommitsOnStandardStreams() throws IOException {
    Path temporary = Files.createDirectory(folder.resolve("tmp"));
    String command =
        Analyst.command("-Xmx64m -Djava.io.tmpdir=" + temporary, lake.root(), "--writable");
    try (Duck duck = Analyst.attach(command, "pool_timeout 60")) {
      BigLake.assertScans(duck);
      duck.run(
          "COPY (FROM range(10000)) TO 'fdl://main/more' (FORMAT 'towns.fdl', message 'More')");
      assertThat(duck.rows("SELECT author, message FROM towns.fdl.versions WHERE seq = 2"))
          .hasToString("[[tester, More]]");
      duck.run("FROM vgi_worker_pool_flush()");
    }
    assertThat(lake.read("main").one("SELECT count(*) FROM more")).isEqualTo("10000");
    assertThat(temporary).isDirectoryNotContaining("glob:**/fdl-*");
  }

  @Test
  void oneLaunchedProcessServesTwoSessionsThenExits() throws Exception {
    Path state = Files.createTempDirectory("launch");
    String location = "launch:" + Analyst.command("", lake.root(), "");
    String[] options = {
      "launcher_idle_timeout 5", "launcher_state_dir " + literal(state.toString())
    };
    List<ProcessHandle> workers;
    try (Duck second = Analyst.start();
        Duck first = Analyst.attach(location, options)) {
      second.run(Analyst.attachment(location, options));
      BigLake.assertScans(first);
      assertThat(second.one("SELECT alias FROM towns.fdl.versions WHERE seq = 1"))
          .isEqualTo("towns_v1");
      workers =
          ProcessHandle.allProcesses()
              .filter(process -> process.info().commandLine().orElse("").contains(state.toString()))
              .toList();
      assertThat(workers).hasSize(1);
      assertThat(state).isDirectoryContaining("glob:**.sock");
    }
    Instant deadline = Instant.now().plusSeconds(30);
    while (workers.get(0).info().commandLine().isPresent() && Instant.now().isBefore(deadline)) {
      Thread.sleep(100);
    }
    assertThat(state).isDirectoryNotContaining("glob:**.sock");
    LocalFiles.deleteTree(state);
  }

  @Test
  void aClientOfVersion3ReadsAndCommitsOnStandardStreams(@TempDir Path own) throws Exception {
    try (TestLake towns = PythonClient.towns(own)) {
      assertThat(
              PythonClient.run(
                  own, Analyst.command("", towns.root(), "--writable --name towns"), "3.4.0"))
          .isEqualTo(PythonClient.reads("3.4.0", towns.repo().location()) + "copied\n");
      assertThat(towns.read("main").one("SELECT count(*) FROM copied")).isEqualTo("2");
    }
  }

  @Test
  void aWrongLocationIsExplained() {
    assertThatThrownBy(() -> Analyst.attach(Analyst.command("", folder.resolve("nowhere"), "")))
        .hasMessageContaining("nowhere/ is not an fdl repository");
  }

  @Test
  void withNoRequestItPrintsNothing() {
    assertThat(Cli.in(folder).run("vgi", "repo")).isEqualTo(new Cli.Result(0, "", ""));
  }

  @Test
  void otherCommandsLoadNothingOfArrow() {
    Cli cli = Cli.in(folder).withEnv("FDL_JAVA_OPTS", "-Xlog:class+load:stderr");
    // The help sets up every command, this one included.
    assertThat(cli.run("--help").ok().stderr())
        .contains("VgiCommand")
        .doesNotContain("org.apache.arrow");
  }
}
