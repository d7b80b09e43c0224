package dev.fdl.freeze;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.CheckoutOptions;
import dev.fdl.CommitOptions;
import dev.fdl.DamageException;
import dev.fdl.FdlException;
import dev.fdl.Revision;
import dev.fdl.UnsavedWorkException;
import dev.fdl.Version;
import dev.fdl.common.sql.Db;
import dev.fdl.internal.engine.Databases;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CheckoutSafetyTest extends LakeCase {
  private Version first;

  @BeforeEach
  void commitATable() {
    first = lake.sql("CREATE TABLE t AS SELECT 1 a").commit("First");
  }

  private Path state(String name) {
    return folder.resolve("work.sqlite.fdl").resolve(name);
  }

  @Test
  void uncommittedOrUnpushedWorkIsKeptUnlessForced() {
    lake.sql("INSERT INTO t VALUES (2)");
    assertThatThrownBy(() -> lake.checkout("main"))
        .isInstanceOf(UnsavedWorkException.class)
        .hasMessageContaining("uncommitted");
    lake.commit(CommitOptions.of("Local").withoutPush());
    assertThatThrownBy(() -> lake.checkout("main"))
        .isInstanceOf(UnsavedWorkException.class)
        .hasMessageContaining("1 unpushed commit");
    assertThat(lake.one("SELECT sum(a) FROM t")).isEqualTo("3");

    lake.forceCheckout("main");

    assertThat(lake.one("SELECT sum(a) FROM t")).isEqualTo("1");
    assertNothingToCommit();
    assertThat(lake.checkout("main").rewritten()).isFalse();
    assertThat(lake.repo().log()).containsExactly(first);
  }

  @Test
  void someoneElsesFileIsNeverOverwritten() throws IOException, SQLException {
    Path database = folder.resolve("other.sqlite");
    try (Db sqlite = Databases.sqlite(database, true)) {
      sqlite.execute("CREATE TABLE mine (a)");
    }
    CheckoutOptions force = CheckoutOptions.of(Revision.head()).withForce(true);
    for (Path file :
        List.of(
            database,
            Files.writeString(folder.resolve("a.txt"), "notes"),
            Files.writeString(folder.resolve("b.txt"), "x"))) {
      byte[] before = Files.readAllBytes(file);
      assertThatThrownBy(() -> lake.repo().checkout(file, force))
          .hasMessageContaining("not a working catalog");
      assertThat(file).hasBinaryContent(before);
      assertThat(Path.of(file + ".fdl")).doesNotExist();
    }
  }

  @Test
  void aPathThatDuckDbCannotWriteIsRefused() {
    assertThatThrownBy(() -> lake.repo().checkout(folder.resolve("why?/work.sqlite")))
        .hasMessageContaining("has a \"?\"");
    assertThat(folder.resolve("why?")).doesNotExist();
  }

  @Test
  void aCorruptWorkingCatalogIsReplacedOnlyWhenForced() throws IOException {
    for (int intact : List.of(0, 100, 8192)) {
      lake.detach();
      byte[] bytes = Files.readAllBytes(lake.work());
      Arrays.fill(bytes, intact, bytes.length, (byte) 0x55);
      Files.write(lake.work(), bytes);

      FdlException refusal = refusedCommit();
      assertThat(refusal).hasMessageContainingAll("work.sqlite", "damaged");
      assertThat(refusal.hint()).contains("force");
      assertThatThrownBy(() -> lake.checkout("main")).isInstanceOf(UnsavedWorkException.class);
      assertThat(lake.work()).hasBinaryContent(bytes);

      lake.forceCheckout("main");
      assertThat(lake.one("FROM t")).isEqualTo("1");
    }
  }

  @Test
  void aDamagedLocalCopyOfTheBaseDoesNotStrandWork() throws IOException {
    for (String name : List.of("ducklake.duckdb", "manifest.sha256")) {
      Path copy = state("versions/" + first.id() + "/" + name);
      Files.write(copy, new byte[(int) Files.size(copy)]);
    }
    Version second = lake.sql("INSERT INTO t VALUES (2)").commit("Second");
    assertThat(lake.read(second).one("SELECT sum(a) FROM t")).isEqualTo("3");
  }

  @Test
  void aStaleLogIsNotAppliedToANewCatalog() throws IOException, SQLException {
    lake.detach();
    Path log = folder.resolve("work.sqlite-wal");
    byte[] stale;
    try (Db sqlite = Databases.sqlite(lake.work(), false)) {
      sqlite.execute("UPDATE ducklake_table SET table_name = 'stale'");
      stale = Files.readAllBytes(log);
    }
    Files.delete(lake.work());
    Files.write(log, stale);

    lake.checkout("main");

    assertThat(lake.one("SHOW TABLES")).isEqualTo("t");
  }

  @Test
  void aCheckoutCutShortEitherHappenedOrDidNot() throws IOException {
    Version second = lake.sql("INSERT INTO t VALUES (2)").commitToNewBranch("other");
    lake.detach();
    Path before = Files.createDirectory(folder.resolve("before"));
    Files.copy(lake.work(), before.resolve("work.sqlite"));
    copyTree(state(""), before.resolve("work.sqlite.fdl"));
    lake.checkout("main");
    // Both folders become what a kill leaves: the old state, and the next one beside it.
    Files.move(state("state.json"), state("state.next.json"));
    copyTree(before.resolve("work.sqlite.fdl"), state(""));
    copyTree(state(""), before.resolve("work.sqlite.fdl"));

    assertNothingToCommit();
    assertThat(lake.sql("CREATE SCHEMA s").commit("On main").parents()).containsExactly(first.id());

    Path unchanged = before.resolve("work.sqlite");
    assertThat(lake.repo().commit(unchanged, "Nothing").version()).isEmpty();
    try (TestLake same = lake.another("before/work", "other")) {
      assertThat(same.sql("CREATE SCHEMA s").commit("On other").parents())
          .containsExactly(second.id());
    }
  }

  private static void copyTree(Path from, Path to) throws IOException {
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file : files.toList()) {
        if (!Files.exists(to.resolve(from.relativize(file)))) {
          Files.copy(file, to.resolve(from.relativize(file)));
        }
      }
    }
  }

  @Test
  void aCatalogThatFailsItsSha256IsNotUsed() throws IOException {
    Path catalog = Path.of(lake.repo().url(first));
    lake.sql("INSERT INTO t VALUES (2)").commit("Second");
    byte[] bytes = Files.readAllBytes(catalog);
    bytes[bytes.length - 1] ^= 1;
    Files.write(catalog, bytes);
    Path fresh = folder.resolve("fresh.sqlite");

    for (Runnable use :
        List.<Runnable>of(
            () -> lake.forceCheckout("v1"),
            () -> lake.repo().checkout(fresh, CheckoutOptions.of(Revision.of("v1"))),
            () -> lake.repo().connect(first).close())) {
      assertThatThrownBy(use::run)
          .isInstanceOf(DamageException.class)
          .hasMessageContaining("sha256");
    }

    assertThat(fresh).doesNotExist();
    assertThat(
            folder
                .resolve("fresh.sqlite.fdl")
                .toFile()
                .list((parent, name) -> name.startsWith("draft")))
        .isNullOrEmpty();
    assertThat(lake.one("SELECT sum(a) FROM t")).isEqualTo("3");
  }
}
