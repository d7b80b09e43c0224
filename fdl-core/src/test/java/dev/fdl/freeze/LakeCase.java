package dev.fdl.freeze;

import static dev.fdl.common.sql.Sql.literal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.fdl.FdlException;
import dev.fdl.testing.TestLake;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test an empty lake. */
abstract class LakeCase {
  @TempDir Path folder;
  TestLake lake;

  @BeforeEach
  void startLake() {
    lake = TestLake.in(folder);
  }

  @AfterEach
  void closeLake() {
    lake.close();
  }

  FdlException refusedCommit() {
    int versions = lake.repo().log().size();
    FdlException refusal = assertThrows(FdlException.class, () -> lake.commit("Refused"));
    assertThat(lake.repo().log()).hasSize(versions);
    return refusal;
  }

  void assertNothingToCommit() {
    assertThat(lake.repo().commit(lake.work(), "Nothing").version()).isEmpty();
  }

  /** The statement that adds a file to a table. */
  static String add(String table, Object file) {
    return "CALL ducklake_add_data_files('lake', '%s', %s)"
        .formatted(table, literal(file.toString()));
  }
}
