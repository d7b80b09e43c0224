package dev.fdl.freeze;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.CommitResult;
import dev.fdl.Progress;
import dev.fdl.Repo;
import dev.fdl.RepoOptions;
import dev.fdl.VerifyOptions;
import dev.fdl.common.sql.Db;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.CatalogTable;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.freeze.ChangeLog;
import dev.fdl.internal.ducklake.freeze.Freeze;
import dev.fdl.internal.ducklake.freeze.IncrementalFreeze;
import dev.fdl.internal.engine.Databases;
import dev.fdl.testing.ManyFiles;
import dev.fdl.testing.Migration;
import dev.fdl.testing.TestEngines;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever writes to a working catalog, an incremental freeze equals a full one or steps aside. */
class IncrementalFreezeTest {
  private static final List<String> TABLES =
      List.of("data_file", "file_column_stats", "delete_file", "snapshot_changes", "column", "tag");

  @TempDir Path folder;
  private int files;

  static IntStream seeds() {
    return IntStream.rangeClosed(1, Integer.getInteger("fdl.seeds", 2));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void anyWritesGiveTheSameRowsAsAFullFreeze(int seed) throws Exception {
    Random random = new Random(seed);
    try (TestLake lake = TestLake.in(folder);
        Catalogs catalogs = TestEngines.catalogs()) {
      ManyFiles.create(lake, "t", 12);
      lake.sql("INSERT INTO t (c0) FROM range(5)", "DELETE FROM t WHERE c0 = 3");
      lake.sql("COMMENT ON TABLE t IS 'x'");
      Step last = next(lake, catalogs, null);
      int incremental = 0;
      for (int round = 0; round < 20; round++) {
        // Raw writes soon make nonsense of the lake, so DuckDB goes first.
        for (int left = 1 + random.nextInt(2); left > 0; left--) {
          if (round < 6) {
            lake.sql(throughDuckLake(random));
          } else {
            lake.sqlite(straightToSqlite(random));
          }
        }
        last = next(lake, catalogs, last);
        incremental += last.incremental() ? 1 : 0;
      }
      assertThat(incremental).isGreaterThanOrEqualTo(10);
    }
  }

  @Test
  void aMigratedCatalogGivesTheSameRowsToo() throws Exception {
    try (TestLake lake = TestLake.in(folder);
        Catalogs catalogs = TestEngines.catalogs()) {
      lake.sql("CREATE TABLE t AS FROM range(5)").detach();
      lake.sqlite(Migration.up(List.of()));
      Step first = next(lake, catalogs, null);
      lake.sqlite("UPDATE ducklake_file_column_stats SET max_is_exact = 1");
      Step exact = next(lake, catalogs, first);
      assertThat(exact.incremental()).isTrue();
      lake.sqlite("UPDATE ducklake_file_column_stats SET max_is_exact = 0");
      next(lake, catalogs, exact);
    }
  }

  private static String throughDuckLake(Random random) {
    int n = random.nextInt(5);
    return switch (random.nextInt(7)) {
      case 0 -> "DELETE FROM t WHERE c0 = " + n;
      case 1 -> "UPDATE t SET c1 = 'u' WHERE c0 = " + n;
      case 2 -> "CALL ducklake_merge_adjacent_files('lake', max_file_size => 1000000)";
      case 3 -> "CALL ducklake_expire_snapshots('lake', older_than => now())";
      case 4 -> "ALTER TABLE t ADD COLUMN n" + random.nextInt(1 << 30) + " INT";
      case 5 -> "CALL lake.set_option('target_file_size', '" + (n + 1) + "MB')";
      default -> "INSERT INTO t (c0) FROM range(" + (n + 1) + ")";
    };
  }

  private static String straightToSqlite(Random random) {
    String name = TABLES.get(random.nextInt(TABLES.size()));
    CatalogTable table = CatalogTable.valueOf(name.toUpperCase(Locale.ROOT));
    String id = table.columns().get(0).name();
    String columns = table.columnList();
    String rest = columns.substring(columns.indexOf(','));
    String row = "(SELECT rowid FROM @ ORDER BY rowid LIMIT 1 OFFSET " + random.nextInt(3) + ")";
    String far = "(SELECT max(" + id + ") + 1 FROM @)";
    String text = name.equals("delete_file") || name.equals("data_file") ? "footer_size" : id;
    String sql =
        switch (random.nextInt(10)) {
          case 0 -> "DELETE FROM @ WHERE rowid = " + row;
          case 1 -> "UPDATE @ SET " + id + " = " + far + " WHERE rowid = " + row;
          case 2 -> "UPDATE OR REPLACE @ SET " + text + " = " + text + " + 1 WHERE rowid = " + row;
          case 3 -> "INSERT INTO @ SELECT " + far + rest + " FROM @ WHERE rowid = " + row;
          case 4 -> "INSERT OR REPLACE INTO @ SELECT * FROM @ WHERE rowid = " + row;
          case 5 -> "INSERT OR IGNORE INTO @ SELECT * FROM @ WHERE rowid = " + row;
          case 6 ->
              "REPLACE INTO @ (rowid, %s) SELECT rowid, %s%s FROM @ WHERE rowid = %s"
                  .formatted(columns, far, rest, row);
          case 7 -> "UPDATE OR REPLACE @ SET rowid = rowid + 1 WHERE rowid = " + row;
          case 8 -> "UPDATE @ SET " + id + " = " + id;
          default -> "VACUUM";
        };
    return sql.replace("@", table.sqlName());
  }

  private record Step(Path file, ChangeLog.Mark mark, boolean incremental) {}

  /** Freezes both ways, and goes on from the incremental result where there is one. */
  private Step next(TestLake lake, Catalogs catalogs, Step last) throws Exception {
    try (Db sqlite = Databases.sqlite(lake.work(), false)) {
      ChangeLog.Mark now = ChangeLog.mark(sqlite).orElseThrow();
      Catalog full = Freeze.rows(sqlite, catalogs, newFile(), Progress.none());
      Catalog result = full;
      Optional<ChangeLog.Changes> changes =
          last == null ? Optional.empty() : ChangeLog.between(sqlite, last.mark(), now);
      if (changes.isPresent()) {
        Catalog copy = catalogs.copy(last.file(), newFile());
        if (IncrementalFreeze.apply(sqlite, copy, changes.get(), Progress.none())) {
          for (CatalogTable table : CatalogTable.values()) {
            assertThat(copy.sameRows(table, full)).as(table.sqlName()).isTrue();
          }
          result = copy;
        }
      }
      result.finish();
      return new Step(result.file(), now, result != full);
    }
  }

  private Path newFile() {
    return folder.resolve(files++ + ".duckdb");
  }

  @Test
  void aLogThatMayHaveMissedAWriteIsNotUsed() throws Exception {
    try (TestLake lake = TestLake.in(folder)) {
      lake.sql("CREATE TABLE t AS SELECT 1 AS n").detach();
      Path backup = Files.copy(lake.work(), folder.resolve("backup"));
      lake.sql("INSERT INTO t VALUES (2)").commit("first");
      lake.detach();

      // The same writes again leave the restored log at the same length.
      Files.copy(backup, lake.work(), StandardCopyOption.REPLACE_EXISTING);
      lake.sql("INSERT INTO t VALUES (3)").commit("restored");
      assertThat(lake.read("main").one("SELECT sum(n) FROM t")).isEqualTo("4");

      assertThatThrownBy(() -> lake.sqlite("DELETE FROM fdl_change_log"))
          .hasMessageContaining("fdl needs this log");
      lake.sqlite("DROP TRIGGER fdl_log_update_ducklake_table");
      for (String name : List.of("u", "v")) {
        lake.sqlite("UPDATE ducklake_table SET table_name = '" + name + "'");
        assertThat(lake.repo().tables(lake.commit(name)).get(0).name()).isEqualTo(name);
      }
    }
  }

  @Test
  void aLargeLakeCopiesOnlyWhatChangedAndDoesNotBloat() throws Exception {
    try (TestLake lake = TestLake.in(folder)) {
      ManyFiles.create(lake, "t", 5_000);
      Set<String> tasks = ConcurrentHashMap.newKeySet();
      RepoOptions watched = TestLake.options().withProgress((task, done, of) -> tasks.add(task));
      try (Repo repo = Repo.open(TestLake.store(lake.root()), watched)) {
        long first = catalogBytes(repo, repo.commit(lake.work(), "full"));
        assertThat(tasks).contains("Freezing catalog rows");
        tasks.clear();
        for (int i = 0; i < 8; i++) {
          lake.sql(
              "INSERT INTO t (c0) VALUES (-1), (-2)", "DELETE FROM t WHERE c0 = -" + (1 + i % 2));
          assertThat(catalogBytes(repo, repo.commit(lake.work(), "more"))).isLessThan(first * 2);
        }
        assertThat(tasks).doesNotContain("Freezing catalog rows");
        assertThat(repo.verify(VerifyOptions.defaults()).isIntact()).isTrue();
        assertThat(lake.read("main").rows("SELECT c0 FROM t WHERE c0 < 0"))
            .isEqualTo(lake.rows("SELECT c0 FROM t WHERE c0 < 0"))
            .hasSize(1);
      }
    }
  }

  private static long catalogBytes(Repo repo, CommitResult done) throws IOException {
    return Files.size(Path.of(repo.url(done.version().orElseThrow())));
  }
}
