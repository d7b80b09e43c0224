package dev.fdl.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.common.sql.Sql;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DuckTest {
  @Test
  void pinnedExtensionsLoadIntoThePinnedDuckDb(@TempDir Path folder) {
    try (Duck duck = new Duck()) {
      duck.run(
          "ATTACH %s AS lake (DATA_PATH %s)"
              .formatted(
                  Sql.literal("ducklake:sqlite:" + folder.resolve("c.sqlite")),
                  Sql.literal(folder.resolve("data").toString())),
          "CREATE TABLE lake.t AS SELECT 1 AS a, NULL::VARCHAR AS b");
      assertThat(duck.rows("FROM lake.t")).containsExactly(Arrays.asList("1", null));
      assertThat(duck.one("SELECT current_setting('autoinstall_known_extensions')"))
          .isEqualTo("false");
    }
  }
}
