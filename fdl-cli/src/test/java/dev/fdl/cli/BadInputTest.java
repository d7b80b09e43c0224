package dev.fdl.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.fdl.FdlException;
import dev.fdl.Repo;
import dev.fdl.store.FaultyStore;
import dev.fdl.store.MemoryStore;
import dev.fdl.testing.Cli;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BadInputTest {
  @TempDir Path folder;
  Shell fdl;

  @BeforeEach
  void start() {
    fdl = new Shell(folder);
  }

  void refused(int code, String cause, String... words) {
    check(fdl.run(words), code, cause);
  }

  static void check(Cli.Result result, int code, String cause) {
    assertThat(result.stderr())
        .matches("error: .+\nhint: .+\n" + (code == 5 ? "  fdl repair ~/repo\n" : ""))
        .contains(cause)
        .doesNotContain("Exception");
    assertEquals(code, result.exitCode(), result.stderr());
    assertEquals("", result.stdout());
  }

  /** Returns the new version's folder. */
  Path commit(String table) {
    fdl.run("sql", "~/work", "CREATE TABLE " + table + " (n INT)").ok();
    fdl.run("commit", "~/work", "-m", table).ok();
    return folder.resolve(fdl.run("url", "~/repo").ok().stdout().strip().substring(2)).getParent();
  }

  @Test
  void placesThatAreNoRepository() throws IOException {
    Files.writeString(folder.resolve("notes.txt"), "mine");
    refused(1, "~/none/ is not an fdl repository", "log", "~/none");
    refused(1, "is not an fdl repository", "checkout", "~/none", "~/work");
    refused(1, "is not empty", "init", "~/");
    refused(1, "notes.txt", "init", "~/notes.txt");
    refused(1, "no working catalog", "commit", "~/work", "-m", "x");
    refused(1, "not a working catalog", "push", "~/notes.txt");
    refused(1, "cannot be the data folder", "init", "~/new", "--data-dir", "../up");
    refused(1, "cannot be the data folder", "init", "~/new", "--data-dir", "refs");
    refused(1, "cannot be the data folder", "init", "~/new", "--data-dir", "unpushed");
    assertThat(folder.toFile().list()).containsExactly("notes.txt");
  }

  @Test
  void damagedAndNewerFiles() throws IOException {
    fdl.withCheckout();
    Path first = commit("a");
    Path second = commit("b");
    Path record = second.resolve("version.json");
    Path ref = folder.resolve("repo/refs/heads/main");
    Path config = folder.resolve("repo/fdl.json");
    logFails(config, text -> text.replace("\"0.1\"", "\"1.0\""), "Upgrade");
    logFails(record, text -> text.replace("\"0.1\"", "\"2.0\""), "Upgrade");
    logFails(ref, text -> text + " ".repeat(4096), "4 KB");
    logFails(ref, text -> "", "does not hold a version id");
    logFails(config, text -> text + " ".repeat(16 << 20), "16 MB");
    logFails(
        record,
        text -> "{\"x\":" + "[".repeat(64) + "]".repeat(64) + "," + text.substring(1),
        "64");
    logFails(record, text -> text.replace("\"b\"", '"' + "b".repeat(65537) + '"'), "64 KB");
    logFails(record, text -> text.replace("ducklake.duckdb", "../../x"), "leaves");
    logFails(
        first.resolve("version.json"),
        text -> text.replace("[]", "[\"" + second.getFileName() + "\"]"),
        "cycle");
    refused(1, "64 KB", "commit", "~/work", "-m", "é".repeat(32769));
    refused(1, "not a valid name", "commit", "~/work", "-m", "x", "--branch", "../HEAD");

    String log = fdl.run("log", "~/repo").ok().stdout();
    for (Path file : List.of(ref, config, record, folder.resolve("repo/HEAD"))) {
      Files.writeString(file, "\ufeff" + Files.readString(file).replace("\n", "\r\n"));
    }
    assertEquals(log, fdl.run("log", "~/repo").ok().stdout());

    byte[] catalog = Files.readAllBytes(second.resolve("ducklake.duckdb"));
    catalog[catalog.length / 2] ^= 1;
    Files.write(TestLake.writable(second.resolve("ducklake.duckdb")), catalog);
    refused(5, "sha256", "checkout", "~/repo", "~/other");
    refused(5, "sha256", "sql", "~/repo", "FROM a");
    assertThat(folder.resolve("other")).doesNotExist();
  }

  private void logFails(Path file, UnaryOperator<String> edit, String cause) throws IOException {
    String saved = Files.readString(file);
    Files.writeString(file, edit.apply(saved));
    Cli.Result result = fdl.run("log", "~/repo");
    // Only a cycle leaves versions to show, and a newer format is no damage.
    assertEquals(cause.equals("cycle") ? 2 : 0, result.stdout().lines().count());
    check(
        new Cli.Result(result.exitCode(), "", result.stderr()),
        cause.equals("Upgrade") ? 1 : 5,
        cause);
    Files.writeString(file, saved);
  }

  @Test
  void aReadOnlyDiskIsNamedAsSuch() {
    for (IOException failure :
        List.of(
            new AccessDeniedException("/mnt/lake"),
            new FileSystemException("/mnt/lake", null, "Read-only file system"))) {
      var store = new FaultyStore(new MemoryStore());
      store.before(
          call -> {
            if (call.op() == FaultyStore.Op.WRITE) {
              throw failure;
            }
          });
      FdlException refusal = assertThrows(FdlException.class, () -> Repo.init(store));
      assertThat(refusal.getMessage() + refusal.hint()).contains("/mnt/lake", "disk is writable");
    }
  }
}
