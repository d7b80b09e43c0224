package dev.fdl.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.common.json.Json;
import dev.fdl.testing.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunCommandTest {
  @TempDir Path folder;

  @Test
  void aNightlyScriptIsCheckedTaggedAndPublishedOnlyIfItChangedSomething() throws IOException {
    Shell shell = new Shell(folder);
    shell.run("init", "~/repo").ok();
    Files.writeString(
        folder.resolve("load.sql"),
        "CREATE OR REPLACE TABLE t AS FROM range(3); SELECT 'loaded' AS note");
    Files.writeString(
        folder.resolve("lake.toml"),
        "\uFEFFtitle = 'Numbers'\r\nlicense = 'CC0'\r\n[checks]\r\nsmall = 'FROM t WHERE range > 5'\r\n");
    assertThat(
            shell.transcript(
                "run",
                "~/repo",
                "-m",
                "Nightly",
                "--sql",
                "~/load.sql",
                "--declare",
                "~/lake.toml",
                "--tag",
                "first",
                "--meta",
                "git=a=b"))
        .contains("loaded", "to main: Nightly", "The tag first names v1");
    assertThat(shell.transcript("show", "~/repo"))
        .contains("Meta:    git=a=b", "Title:    Numbers", "License:  CC0");
    assertThat(shell.transcript("log", "~/repo", "--json")).contains("\"git\": \"a=b\"");
    Cli.Result again =
        shell.run("run", "~/repo", "-m", "Nightly", "--sql", "~/load.sql", "--json").ok();
    assertThat(Json.parse(again.stdout(), "stdout").members())
        .containsEntry("version", Json.Null.NULL)
        .containsKey("tip");
    assertThat(again.stderr()).contains("loaded");

    Files.writeString(folder.resolve("load.sql"), "INSERT INTO t VALUES (9)");
    assertThat(shell.transcript("run", "~/repo", "-m", "Nightly", "--sql", "~/load.sql"))
        .contains("!   small: it returns 1 row\n!     range = 9\n")
        .endsWith("fdl run --no-check ~/repo -m Nightly --sql ~/load.sql\nexit 6\n");
    shell.run("run", "--no-check", "~/repo", "-m", "Nightly", "--sql", "~/load.sql").ok();
    assertThat(shell.run("check", "~/repo").exitCode()).isEqualTo(6);
    assertThat(shell.transcript("check", "~/repo", "--ref", "first")).isEqualTo("small: passed\n");
  }

  @Test
  void anEmptyFileIsRefused() throws IOException {
    Shell shell = new Shell(folder).withCheckout();
    Path file = Files.writeString(folder.resolve("file"), "title = 'Numbers'");
    shell.run("run", "~/repo", "-m", "Declare", "--declare", "~/file", "--", "true").ok();
    for (String comment : List.of("", "\uFEFF", " \r\n", "%s Later\n")) {
      Files.writeString(file, comment.replace("%s", "--"));
      assertThat(shell.transcript("run", "~/repo", "-m", "Load", "--sql", "~/file"))
          .contains("~/file holds no SQL statement")
          .endsWith("exit 1\n");
      Files.writeString(file, comment.replace("%s", "#"));
      assertThat(
              List.of(
                  shell.transcript("run", "~/repo", "-m", "M", "--declare", "~/file", "--", "true"),
                  shell.transcript("declare", "~/work", "~/file")))
          .allSatisfy(
              said -> assertThat(said).contains("are empty", "none = true").endsWith("exit 1\n"));
    }
    assertThat(shell.transcript("declare", "~/repo")).contains("Numbers");
    Files.writeString(file, "none = true");
    shell.run("run", "~/repo", "-m", "Remove", "--declare", "~/file", "--", "true").ok();
    assertThat(shell.transcript("declare", "~/repo")).contains("Nothing is declared");
  }

  @Test
  void aCommandGetsItsVariablesAndItsFailureIsReported() {
    Shell shell = new Shell(folder);
    shell.run("init", "~/repo").ok();
    Cli.Result failed =
        shell.run(
            "run",
            "~/repo",
            "-m",
            "Nightly",
            "--json",
            "--",
            "sh",
            "-c",
            "test -f \"$FDL_CATALOG\" && echo \"$FDL_ATTACH in $FDL_DATA_PATH\"; exit 7");
    assertThat(failed.exitCode()).isEqualTo(1);
    assertThat(Json.parse(failed.stdout(), "stdout").members())
        .containsExactly(Map.entry("status", 7L));
    assertThat(failed.stderr())
        .contains("ATTACH 'ducklake:", "/repo/data/\n", "exited with status 7");
    assertThat(shell.transcript("run", "~/repo", "-m", "Nightly", "--", "no such program"))
        .contains("cannot be started", "sh -c")
        .endsWith("exit 1\n");
    assertThat(shell.transcript("run", "~/repo", "-m", "Nightly")).endsWith("exit 2\n");
    assertThat(shell.transcript("run", "~/repo", "-m", "Nightly", "--", "true"))
        .isEqualTo("Nothing changed\n");
  }
}
