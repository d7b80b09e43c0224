package dev.fdl.checks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import dev.fdl.Change;
import dev.fdl.FdlException;
import dev.fdl.MergeOptions;
import dev.fdl.Repo;
import dev.fdl.RevertOptions;
import dev.fdl.Revision;
import dev.fdl.RunOptions;
import dev.fdl.Version;
import dev.fdl.lake.LakeView;
import dev.fdl.store.Store;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeclarationsTest {
  private static final String KEY = "[tables.t]\nkey = [\"k\"]\n";

  @TempDir Path folder;

  private static String declared(TestLake lake, Version version) {
    try (LakeView view = lake.repo().read(version)) {
      return view.declarations().toToml();
    }
  }

  @Test
  void aKeyFollowsRenamesAndStaysThroughARebuild() {
    try (TestLake lake = TestLake.in(folder)) {
      lake.repo().declare(lake.work(), KEY);
      assertThat(declared(lake, lake.commit("Before the table"))).isEqualTo(KEY);
      lake.sql("CREATE TABLE t AS SELECT 1 AS k").commit("Create");
      lake.sql(
          "CREATE TABLE tmp AS SELECT 2 AS k",
          "ALTER TABLE t RENAME TO backup",
          "ALTER TABLE tmp RENAME TO t");
      assertThat(declared(lake, lake.commit("Rebuild"))).isEqualTo(KEY);
      Version renamed =
          lake.sql("ALTER TABLE t RENAME TO \"a.b\"", "ALTER TABLE \"a.b\" RENAME k TO id")
              .commit("Rename");
      assertThat(renamed.changes())
          .extracting(Change::kind)
          .containsExactly("rename_table", "rename_column");
      String printed = declared(lake, renamed);
      assertThat(printed).isEqualTo("[tables.\"\\\"a.b\\\"\"]\nkey = [\"id\"]\n");
      lake.repo().declare(lake.work(), printed);
      assertThat(lake.repo().commit(lake.work(), "The same").version()).isEmpty();
      assertThat(lake.read(renamed).one("FROM \"a.b\"")).isEqualTo("2");
    }
  }

  @Test
  void theyAreMergedRevertedAndMirroredWithTheData() throws IOException {
    try (TestLake lake = TestLake.in(folder)) {
      Version plain = lake.sql("CREATE TABLE t AS SELECT 1 AS k").commit("Create");
      try (TestLake other = lake.another("other", "main")) {
        other.repo().declare(other.work(), KEY);
        other.commitToNewBranch("key");
      }
      lake.repo().declare(lake.work(), "title = 'Tówns'");
      lake.sql("ALTER TABLE t RENAME TO u").commit("Title");
      Version merged =
          lake.repo()
              .merge(lake.work(), MergeOptions.of(Revision.of("key")))
              .version()
              .orElseThrow();
      String both = "title = \"Tówns\"\n\n[tables.u]\nkey = [\"k\"]\n";
      assertThat(declared(lake, merged)).isEqualTo(both);
      assertThat(lake.repo().declarations(lake.work()).toToml()).isEqualTo(both);
      try (Store copy = TestLake.store(folder.resolve("copy"))) {
        lake.repo().mirror(copy);
      }
      try (Repo mirror = Repo.open(TestLake.store(folder.resolve("copy")));
          LakeView view = mirror.read(mirror.resolve(Revision.head()))) {
        assertThat(view.declarations().toToml()).isEqualTo(both);
      }
      assertThat(
              declared(
                  lake,
                  lake.repo().revert(RevertOptions.to(Revision.of(plain.id()))).orElseThrow()))
          .isEmpty();
    }
  }

  @Test
  void anEmptyTextIsRefusedAndRemovingAllIsSaidOutright() {
    try (TestLake lake = TestLake.in(folder)) {
      lake.repo().declare(lake.work(), KEY);
      lake.commit("Declare");
      for (String empty : List.of("", "\ufeff", " \r\n\t", "# To do\n", "[tables.t]\n[checks]\n")) {
        assertThatThrownBy(() -> lake.repo().declare(lake.work(), empty))
            .hasMessageContaining("declarations are empty");
        assertThatThrownBy(
                () ->
                    lake.repo()
                        .run(
                            RunOptions.of("Nightly").withDeclarations(empty),
                            workspace -> fail("The job ran")))
            .hasMessageContaining("declarations are empty");
      }
      for (String unclear : List.of("none = false", "none = true\ntitle = 'x'")) {
        assertThatThrownBy(() -> lake.repo().declare(lake.work(), unclear))
            .hasMessageContaining("the only setting");
      }
      assertThat(lake.repo().declarations(lake.work()).toToml()).isEqualTo(KEY);
      lake.repo().declare(lake.work(), "none = true");
      assertThat(declared(lake, lake.commit("Remove them"))).isEmpty();
    }
  }

  @Test
  void aMistakeGetsItsLineAndChangesNothing() {
    try (TestLake lake = TestLake.in(folder)) {
      lake.sql("CREATE TABLE t AS SELECT 1 AS iata").commit("Create");
      Map.of(
              "\n[tables.t]\nkeys = ['iata']",
              "Line 3.*no setting.*key.*",
              "[tables.t]\nkey = ['iatta']",
              "Line 2.*no column.*iata.*",
              "[tables.t]\nkey = 'iata'",
              "Line 2.*wrong kind.*",
              "[tables.sales.orders]\nkey = ['id']",
              "Line 1.*sales.orders.*",
              "[checks]\ntitle = 'x'",
              "Line 2.*Move it above.*",
              "title = “x”",
              "Line 1.*plain quotes.*",
              "a = " + "[".repeat(100_000),
              ".*(Line 1|nested).*",
              "#".repeat(2 << 20),
              ".*limit of 1 MB.*")
          .forEach(
              (toml, message) ->
                  assertThatThrownBy(() -> lake.repo().declare(lake.work(), toml))
                      .isInstanceOfSatisfying(
                          FdlException.class,
                          e -> assertThat(e.getMessage() + e.hint()).matches("(?s)" + message)));
      assertThat(lake.repo().commit(lake.work(), "Nothing").version()).isEmpty();
    }
  }
}
