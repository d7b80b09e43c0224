package dev.fdl.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.Change;
import dev.fdl.CheckFailedException;
import dev.fdl.CheckResult;
import dev.fdl.CommitOptions;
import dev.fdl.ConflictException;
import dev.fdl.LakeDiff;
import dev.fdl.RetentionOptions;
import dev.fdl.Transaction;
import dev.fdl.common.sql.Db;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TransactionTest {
  private static final CommitOptions CHANGE = CommitOptions.of("Change");

  @TempDir Path folder;
  private Nights nights;
  private int files;

  @BeforeEach
  void startWithOneTown() {
    nights = new Nights(folder);
    try (Transaction change = begin()) {
      assertThat(change.base()).isEmpty();
      change.createTable("towns", town("'Ghent'"));
      change.commit(CHANGE);
    }
  }

  @AfterEach
  void close() {
    nights.close();
  }

  @Test
  void severalStepsBecomeOneVersionThatNeedsNoOutsideFile() throws IOException, SQLException {
    List<Path> rye = town("'Rye'");
    try (Transaction change = begin()) {
      change.addFiles("towns", rye);
      change.createTable("\"far.away\".\"it's\"", town("'Bodø'"));
      change.replaceTable("\"far.away\".\"it's\"", town("'Oslo'"));
      change.createTable("draft", rye);
      change.dropTable("draft");
      new Db(change.connection()).execute("INSERT INTO towns VALUES ('Bruges')");
      try (LakeDiff diff = change.changes()) {
        assertThat(diff.changes()).map(Change::name).contains("main.towns", "far.away.it's");
      }
      assertThat(change.commit(CHANGE).orElseThrow().seq()).isEqualTo(2);
      assertThatThrownBy(() -> change.dropTable("towns")).hasMessageContaining("already committed");
    }
    Files.delete(rye.get(0));

    assertThat(nights.rows("FROM towns UNION ALL FROM \"far.away\".\"it's\" ORDER BY 1"))
        .hasToString("[[Bruges], [Ghent], [Oslo], [Rye]]");
    nights.assertSound();
  }

  @Test
  void closingItUncommittedPublishesNothingAndRemovesWhatItWrote() throws SQLException {
    List<Path> before = nights.lake.dataFiles();
    List<Path> rye = town("'Rye'");
    try (Transaction change = begin()) {
      change.addFiles("towns", rye);
      new Db(change.connection()).execute("INSERT INTO towns VALUES ('Bruges')");
      nights.lake.parquet(Path.of(change.fileLocation("towns") + "unused.parquet"), "SELECT 1");
      assertThat(nights.lake.dataFiles()).hasSize(before.size() + 3);
    }

    assertThat(nights.repo.log()).hasSize(1);
    assertThat(nights.lake.dataFiles()).isEqualTo(before);
    assertThat(rye.get(0)).exists();
  }

  @Test
  void aPruneWithAGracePeriodTakesWhatAKilledOneLeft() {
    try (Transaction killed = begin()) {
      Path left =
          nights.lake.parquet(Path.of(killed.fileLocation("towns") + "part-0.parquet"), "SELECT 1");
      RetentionOptions defaults = RetentionOptions.defaults();

      nights.repo.prune(nights.repo.planPrune(defaults));
      assertThat(left).exists();
      nights.repo.prune(nights.repo.planPrune(defaults.withGrace(Duration.ZERO)));
      assertThat(left).doesNotExist();
    }
  }

  @Test
  void filesAtItsLocationAreNotCopied() {
    try (Transaction change = begin()) {
      Path location = Path.of(change.fileLocation("towns"));
      Path one = nights.lake.parquet(location.resolve("one.parquet"), "SELECT 'Rye' AS name");
      nights.lake.parquet(location.resolve("t[w]o.parquet"), "SELECT 'Lewes' AS name");
      change.addFiles("towns", List.of(one));
      change.addWrittenFiles("towns", List.of("t[w]o.parquet"));
      assertThatThrownBy(() -> change.addWrittenFiles("towns", List.of("../other.parquet")))
          .hasMessageContaining("below the transaction's location");
      change.commit(CHANGE);
    }

    assertThat(nights.lake.dataFiles()).hasSize(3);
    assertThat(nights.rows("FROM towns ORDER BY 1")).hasToString("[[Ghent], [Lewes], [Rye]]");
  }

  @Test
  void aPartitionedTableGetsTheRowsInItsPartitions() throws SQLException {
    try (Transaction change = begin()) {
      new Db(change.connection()).execute("ALTER TABLE towns SET PARTITIONED BY (name)");
      assertThatThrownBy(() -> change.addFiles("towns", town("1.5")))
          .hasMessageContaining("one type");
      change.addFiles("towns", town("unnest(['Rye', 'Lewes'])"));
      change.commit(CHANGE);
    }

    assertThat(nights.lake.dataFiles()).hasSize(3);
    assertThat(nights.rows("FROM towns WHERE name = 'Rye'")).hasSize(1);
  }

  @Test
  void aStepThatFailsChangesNothing() throws SQLException {
    try (Transaction change = begin()) {
      new Db(change.connection()).execute("ALTER TABLE towns ALTER name SET NOT NULL");
      assertThatThrownBy(() -> change.addFiles("towns", town("NULL::TEXT")))
          .hasMessageContaining("NOT NULL");
      assertThatThrownBy(() -> change.addFiles("towns", town("'Rye' AS more, 'Rye'")))
          .hasMessageContaining("\"more\"");
      assertThatThrownBy(() -> change.addFiles("town", town("'Rye'")))
          .hasMessageContaining("There is no table");
      assertThatThrownBy(() -> change.createTable("towns", town("'Rye'")))
          .hasMessageContaining("already exists");
      assertThatThrownBy(() -> change.replaceTable("towns", List.of(folder.resolve("none"))))
          .hasMessageContaining("is not a file");
      change.commit(CHANGE);
    }

    assertThat(nights.rows("FROM towns")).hasToString("[[Ghent]]");
    assertThat(nights.lake.dataFiles()).hasSize(1);
  }

  @Test
  void aFailedCheckCanBePreviewedAndCorrected() throws SQLException {
    try (Transaction change = begin()) {
      change.declare("checks.no_rye = \"FROM towns WHERE name = 'Rye'\"");
      change.addFiles("towns", town("unnest(['Rye', 'Lewes'])"));
      assertThat(change.check())
          .map(CheckResult::outcome)
          .containsExactly(CheckResult.Outcome.FAILED);
      assertThatThrownBy(() -> change.commit(CHANGE)).isInstanceOf(CheckFailedException.class);
      new Db(change.connection()).execute("DELETE FROM towns WHERE name = 'Rye'");
      change.commit(CHANGE);
    }

    assertThat(nights.rows("FROM towns ORDER BY 1")).hasToString("[[Ghent], [Lewes]]");
  }

  @Test
  void sqlThatIsNotCommittedStopsTheCommit() throws SQLException {
    try (Transaction change = begin()) {
      Db sql = new Db(change.connection());
      sql.execute("BEGIN; INSERT INTO towns VALUES ('Rye')");
      assertThatThrownBy(() -> change.commit(CHANGE)).hasMessageContaining("is using");
      sql.execute("COMMIT");
      change.commit(CHANGE);
    }

    assertThat(nights.rows("FROM towns")).hasSize(2);
  }

  @Test
  void racingAppendsBothLandAndARacingReplaceConflicts() {
    try (Transaction first = begin();
        Transaction second = begin();
        Transaction third = begin()) {
      first.addFiles("towns", town("'Rye'"));
      second.addFiles("towns", town("'Lewes'"));
      third.replaceTable("towns", town("'Oslo'"));
      first.commit(CHANGE);
      assertThat(second.commit(CHANGE).orElseThrow().seq()).isEqualTo(3);
      assertThatThrownBy(() -> third.commit(CHANGE)).isInstanceOf(ConflictException.class);
    }

    assertThat(nights.rows("FROM towns ORDER BY 1")).hasToString("[[Ghent], [Lewes], [Rye]]");
    assertThat(nights.lake.dataFiles()).hasSize(3);
    nights.assertSound();
  }

  private Transaction begin() {
    return nights.repo.begin("main");
  }

  private List<Path> town(String name) {
    Path file = folder.resolve("outside/" + files++ + ".parquet");
    return List.of(nights.lake.parquet(file, "SELECT " + name + " AS name"));
  }
}
