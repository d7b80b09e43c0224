package dev.fdl.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.Version;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.internal.format.Digest;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PinTest {
  @TempDir Path folder;
  private Shell fdl;
  private TestLake lake;
  private final List<Version> versions = new ArrayList<>();

  @BeforeEach
  void start() {
    fdl = new Shell(folder);
    lake = TestLake.in(folder);
    lake.sql("CREATE TABLE t (id INT)");
    IntStream.rangeClosed(1, 3)
        .forEach(
            id -> versions.add(lake.sql("INSERT INTO t VALUES (" + id + ")").commit("Row " + id)));
  }

  @AfterEach
  void stop() {
    lake.close();
  }

  private Path record(int number) {
    return lake.root().resolve("versions/" + versions.get(number - 1).id() + "/version.json");
  }

  private void edit(int number, String pattern, String replacement) throws IOException {
    Files.writeString(
        record(number), Files.readString(record(number)).replaceFirst(pattern, replacement));
  }

  private void loseTheIndex() throws IOException {
    Files.deleteIfExists(lake.root().resolve("history.gz"));
    Files.deleteIfExists(lake.root().resolve("history-recent.gz"));
  }

  private String sum(String revision) {
    return fdl.transcript(
        "sql", "~/repo", "--ref", revision, "SELECT sum(id) AS s FROM t", "--csv");
  }

  @Test
  void aPinIsTheHashOfTheRecordAndNamesItsVersion() throws IOException {
    String pin = Digest.of(record(2)).sha256();
    assertThat(fdl.run("show", "~/repo", "v2").stdout()).contains("Pin:     " + pin);
    assertThat(fdl.run("log", "~/repo").stdout()).contains("@" + pin.substring(0, 16) + "  Row 2");
    assertThat(
            Stream.of(
                    "v2@" + pin,
                    "@" + pin.substring(0, 16),
                    "main~1@" + pin.toUpperCase(Locale.ROOT),
                    "main@" + versions.get(2).pin() + "~1")
                .map(this::sum))
        .containsOnly("s\n3\n");
    assertThat(sum("main@" + pin))
        .contains("has the pin " + versions.get(2).pin())
        .doesNotContain("fdl repair")
        .endsWith("exit 5\n");
    assertThat(sum(pin)).contains("write @ before it");
    assertThat(
            fdl.transcript("url", "~/repo", "--follow", "--ref", "main@" + versions.get(2).pin()))
        .contains("Only a branch can be followed");
    assertThat(fdl.transcript("verify", "~/repo", "--pin", "v2")).contains("is not a pin");

    Files.writeString(record(2), "\ufeff" + Files.readString(record(2)).replace("\n", "\r\n"));
    fdl.run("expire", "~/repo", "v1").ok();
    assertThat(fdl.transcript("verify", "~/repo", "--pin", pin))
        .endsWith("no damage, and the pin matches\n");
    fdl.run("clone", "~/repo", "~/copy", "--depth", "1", "--pin", pin).ok();
    fdl.run("url", "~/copy", "--ref", "@" + pin).ok();
  }

  @Test
  void changedRowsOfTheSameSizeAreRefused() throws IOException {
    Path file = lake.dataFiles().get(0);
    byte[] bytes = Files.readAllBytes(file);
    bytes[bytes.length / 2] ^= 1;
    Files.write(file, bytes);
    String pinned = "v3@" + versions.get(2).pin();
    for (String command :
        List.of(
            "url ~/repo --ref",
            "checkout ~/repo ~/w --ref",
            "verify ~/repo --pin",
            "verify ~/repo --deep --pin",
            "clone ~/repo ~/copy --pin")) {
      assertThat(fdl.transcript((command + " " + pinned).split(" ")))
          .as(command)
          .endsWith("exit 5\n");
    }
  }

  @Test
  void anEditedRecordIsDamageWhichARepairPutsBack() throws IOException {
    byte[] original = Files.readAllBytes(record(1));
    edit(1, "Row 1", "Row one");
    assertThat(fdl.transcript("verify", "~/repo"))
        .contains("version.json has been edited: it does not match its pin in v2")
        .endsWith("exit 5\n");
    assertThat(fdl.transcript("clone", "~/repo", "~/copy")).endsWith("exit 5\n");
    assertThat(folder.resolve("copy")).doesNotExist();
    assertThat(sum("v3@" + versions.get(2).pin() + "~2"))
        .contains("has been edited")
        .endsWith("exit 5\n");
    assertThat(fdl.run("repair", "~/repo", "--yes").ok().stdout())
        .contains("Put it back from the history index");
    assertThat(record(1)).hasBinaryContent(original);
    assertThat(fdl.run("verify", "~/repo").ok().stdout()).doesNotContain("warning");
  }

  @Test
  void aHistoryThatIsForgedToTheTipFailsOnlyAPinOrATag() throws IOException {
    fdl.run("tag", "~/repo", "release").ok();
    edit(2, "Row 2", "Row two");
    edit(3, versions.get(1).pin(), Digest.of(record(2)).sha256());
    loseTheIndex();
    assertThat(fdl.transcript("verify", "~/repo"))
        .contains("does not match its pin in the note of the tag release")
        .endsWith("exit 5\n");
    LocalFiles.deleteTree(lake.root().resolve("ref-notes"));
    fdl.run("verify", "~/repo").ok();
    assertThat(fdl.transcript("verify", "~/repo", "--pin", versions.get(2).pin()))
        .contains("No version")
        .endsWith("exit 5\n");
    assertThat(
            fdl.transcript("clone", "~/repo", "~/copy", "--pin", "main@" + versions.get(2).pin()))
        .endsWith("exit 5\n");
  }

  @Test
  void aRepairWithNoCopyShowsAsOneAndWorkGoesOn() throws IOException {
    fdl.run("clone", "~/repo", "~/copy").ok();
    Files.writeString(record(3), "{");
    edit(1, "Row 1", "Row one");
    loseTheIndex();
    fdl.run("repair", "~/repo", "--yes").ok();
    assertThat(fdl.run("log", "~/repo").stdout().lines().map(line -> line.contains("[repaired]")))
        .containsExactly(true, false, true);
    assertThat(fdl.run("verify", "~/repo").ok().stdout())
        .contains("was written again by a repair, so no earlier pin proves v1");
    assertThat(sum("v2@" + versions.get(1).pin())).isEqualTo("s\n3\n");
    assertThat(sum("v2@" + versions.get(1).pin() + "~1"))
        .contains("a repair has written that record again");
    try (TestLake later = lake.another("later", "main")) {
      later.sql("INSERT INTO t VALUES (4)").commit("Row 4");
    }
    fdl.run("sync", "~/copy").ok();
    fdl.run("verify", "~/copy").ok();
    fdl.run("clone", "~/repo", "~/second").ok();
  }

  @Test
  void theFirstNewVersionCoversAHistoryWithoutPins() throws IOException {
    for (int number = 1; number <= 3; number++) {
      edit(number, "(?s),\\s+\"pins\": \\{.*?\\}", "");
    }
    loseTheIndex();
    try (TestLake later = lake.another("later", "main")) {
      later.sql("INSERT INTO t VALUES (4)").commit("Row 4");
      Version fifth = later.sql("INSERT INTO t VALUES (5)").commit("Row 5");
      assertThat(fifth.toJson()).doesNotContain(versions.get(0).id().text());
      assertThat(sum("@" + fifth.pin() + "~4")).isEqualTo("s\n1\n");
    }
    fdl.run("verify", "~/repo").ok();
    edit(1, "Row 1", "Row one");
    assertThat(fdl.transcript("verify", "~/repo"))
        .contains("does not match its pin in v4")
        .endsWith("exit 5\n");
  }
}
