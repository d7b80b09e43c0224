package dev.fdl.internal.ducklake.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.common.errors.Errors;
import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.engine.Engines;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** All operations on one repository open their catalogs in one DuckDB. */
class SharedEngineTest {
  @TempDir Path folder;

  @Test
  void aCatalogIsFinishedWhileOthersAreBeingRead() throws IOException, SQLException {
    Engines engines = new Engines(TestLake.store(folder), TestLake.options());
    engines.retain();
    AtomicInteger finished = new AtomicInteger();
    Parallel.forEach(
        IntStream.range(0, 60).boxed().toList(),
        6,
        number ->
            Errors.run(
                () -> {
                  try (Catalogs catalogs = new Catalogs(engines)) {
                    Path file = folder.resolve(number + ".duckdb");
                    catalogs
                        .createEmpty(file, "/", Instant.EPOCH, new UUID(0, 0).toString())
                        .finish();
                    Catalog again = catalogs.read(file);
                    if (Catalogs.hasSmallGroups(again) && Snapshot.last(again).id() == 0) {
                      finished.incrementAndGet();
                    }
                  }
                }));
    engines.release();
    assertThat(finished).hasValue(60);
  }
}
