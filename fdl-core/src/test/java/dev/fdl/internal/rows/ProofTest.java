package dev.fdl.internal.rows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.FdlException;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.replay.Replay;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.TablePair;
import dev.fdl.internal.storage.Storage;
import dev.fdl.testing.TestEngines;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Breaks the patch of a rebuild that updates a row, deletes one and inserts two. */
class ProofTest {
  private static final String REMOVED = "other rows were removed";
  private static final String WRITTEN = "other rows were written";

  @TempDir static Path folder;
  private static TestLake lake;
  private static Storage repo;
  private static Path older;
  private static Path newer;

  @BeforeAll
  static void rebuild() throws IOException {
    lake = TestLake.in(folder);
    lake.sql(
        "CREATE TABLE t AS SELECT range AS k, 0::DOUBLE AS v FROM range(100)",
        "DELETE FROM t WHERE k = 50",
        "CREATE TABLE other (n INT)",
        "CREATE VIEW w AS SELECT 1");
    lake.repo().declare(lake.work(), "tables.t.key = ['k']");
    older = Path.of(lake.repo().url(lake.commit("Load")));
    lake.sql(
        "CREATE OR REPLACE TABLE t AS SELECT k, if(k = 1, 1, v) AS v FROM t WHERE k <> 2 UNION ALL VALUES (100, 0), (101, 0)");
    newer = Path.of(lake.repo().url(lake.commit("Rebuild")));
    repo = Storage.open(TestLake.store(lake.root()), TestLake.options());
  }

  @AfterAll
  static void close() {
    lake.close();
  }

  @Test
  void thePatchAsItIsPasses() throws IOException, SQLException {
    assertThat(patch(statements -> statements)).isEqualTo(100);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "a delete misses | DELETE | NOT p.wanted | false | " + REMOVED,
        "a delete hits another row | DELETE | = p.position | = p.position + 7 | " + REMOVED,
        "an update overwrites another row | UPDATE | = p.position | = p.position + 7 | " + REMOVED,
        "an update keeps the old value | UPDATE | p.c1 | t.v | " + WRITTEN,
        "an insert is lost | INSERT | ORDER BY turn | LIMIT 1 | " + WRITTEN,
        "an insert is doubled | INSERT | ORDER BY turn | , range(2) | " + WRITTEN,
        "an insert gets a look-alike | INSERT | c0, c1 | c0, -c1 | " + WRITTEN,
        "another table gets a row | INSERT | BY turn | BY turn; INSERT INTO target.other VALUES (1) | another table"
      })
  void aBrokenPatchIsRefused(String fault, String verb, String right, String wrong, String reason) {
    assertThatThrownBy(
            () ->
                patch(
                    statements ->
                        statements.stream()
                            .map(sql -> sql.startsWith(verb) ? sql.replace(right, wrong) : sql)
                            .toList()),
            fault)
        .isInstanceOf(FdlException.class)
        .hasMessageContainingAll("nothing was published", reason);
  }

  @Test
  void aPatchThatDoesNothingIsRefused() {
    assertThatThrownBy(() -> patch(statements -> List.of())).hasMessageContaining(REMOVED);
  }

  @Test
  void aReplayThatMissesTheMergedStateIsRefused() throws IOException, SQLException {
    replay(merged -> {});
    // A replay copies a view's row from their side, so it cannot give it other SQL.
    assertThatThrownBy(
            () ->
                replay(
                    merged ->
                        merged
                            .views()
                            .replaceAll(
                                (uuid, view) ->
                                    new LakeState.View(view.name(), "duckdb", "SELECT 2", ""))))
        .hasMessageContaining("nothing was published");
    // Nor can it give a file deletes that their side lacks.
    assertThatThrownBy(
            () ->
                replay(merged -> merged.files().replaceAll((file, no) -> Optional.of(file.key()))))
        .hasMessageContaining("nothing was published");
  }

  /** Returns how many rows the patched table has. */
  private static long patch(UnaryOperator<List<String>> sabotage) throws IOException, SQLException {
    try (Catalogs catalogs = repo.catalogs();
        RowEngine engine = new RowEngine(repo, catalogs)) {
      List<CatalogState> states = states(catalogs);
      TablePair pair =
          TablePair.all(states.get(0), states.get(1)).stream()
              .filter(TablePair::isReplaced)
              .findFirst()
              .orElseThrow();
      RowPatch patch =
          new RewrittenTable(engine, pair).reuse(Optional.empty()).orElseThrow().get(0);
      Catalog patched =
          RowPatch.apply(
              engine, target(catalogs), List.of(patch), sabotage.apply(patch.statements(engine)));
      return CatalogState.read("", patched).get(0).size(pair.before().uuid()).rows();
    }
  }

  private static void replay(Consumer<LakeState> sabotage) throws IOException, SQLException {
    try (Catalogs catalogs = TestEngines.catalogs()) {
      List<CatalogState> states = states(catalogs);
      LakeState merged = states.get(1).state().renamed(Map.of());
      sabotage.accept(merged);
      Replay.run(target(catalogs), states.get(0), states.get(1), merged, Map.of(), Instant.EPOCH);
    }
  }

  private static List<CatalogState> states(Catalogs catalogs) throws SQLException {
    return CatalogState.read(repo.config().dataDir(), catalogs.read(older), catalogs.read(newer));
  }

  private static Catalog target(Catalogs catalogs) throws IOException, SQLException {
    Catalog target = catalogs.copy(older, folder.resolve(UUID.randomUUID() + ".duckdb"));
    target.setDataPath(repo.dataPath());
    return target;
  }
}
