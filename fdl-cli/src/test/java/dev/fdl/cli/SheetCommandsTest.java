package dev.fdl.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.common.errors.Errors;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SheetCommandsTest {
  @TempDir Path folder;
  private Shell fdl;

  @BeforeEach
  void addTowns() throws IOException {
    fdl = new Shell(folder);
    fdl.run("init", "~/towns").ok();
    publish(
        "CREATE TABLE towns AS FROM (VALUES ('Antwerp', 545000), ('Ghent', 265000), ('Liège', 195000)) AS _(name, people)");
  }

  private void publish(String sql) throws IOException {
    Files.writeString(folder.resolve("lake.toml"), "tables.towns.key = ['name']");
    Files.writeString(folder.resolve("job.sql"), sql);
    fdl.run("run", "~/towns", "-m", "Job", "--sql", "~/job.sql", "--declare", "~/lake.toml").ok();
  }

  private void recountGhent() throws IOException {
    try (FileSystem book = FileSystems.newFileSystem(folder.resolve("towns.xlsx"))) {
      Path sheet = book.getPath("xl/worksheets/sheet1.xml");
      Files.writeString(sheet, Files.readString(sheet).replace("265000", "270000"));
    }
  }

  @Test
  void theManualsPageRuns() throws IOException {
    Files.writeString(folder.resolve("rivers.csv"), "name;km\nScheldt;350\nMeuse;925\n");
    int commands =
        ManualPage.run(
            "spreadsheets.md",
            fdl,
            Map.of("towns.xlsx", "~/towns.xlsx", "rivers.csv", "~/rivers.csv"),
            (words, i) -> {
              if (words.get(i).equals("--dry-run")) {
                Errors.run(this::recountGhent);
                Errors.run(() -> publish("INSERT INTO towns VALUES ('Bruges', 119000)"));
              }
              return i == 1 ? "~/towns" : words.get(i);
            });
    assertThat(commands).isEqualTo(5);
  }

  @Test
  void aConflictShowsItsRowsAndBothWaysOn() throws IOException {
    fdl.run("export", "~/towns", "towns", "~/towns.xlsx").ok();
    recountGhent();
    publish("UPDATE towns SET people = 1 WHERE name = 'Ghent'");

    assertThat(fdl.transcript("import", "~/towns", "towns", "~/towns.xlsx"))
        .isEqualTo(
            """
        ! error: The file conflicts with the branch:
        !   main.towns: 1 conflict in its rows
        !     row         conflict      column  base    ours  theirs
        !     name=Ghent  both changed  people  265000  1     270000
        ! hint: Nothing was published. Ours is the branch, and theirs is the file. Correct those cells, or choose a side.
        !   fdl import --ours ~/towns towns ~/towns.xlsx
        !   fdl import --theirs ~/towns towns ~/towns.xlsx
        exit 3
        """);
    assertThat(fdl.transcript("import", "--ours", "~/towns", "towns", "~/towns.xlsx"))
        .isEqualTo("Nothing changed\n");
  }
}
