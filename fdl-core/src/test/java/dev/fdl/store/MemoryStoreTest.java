package dev.fdl.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class MemoryStoreTest extends StoreContract {
  @Override
  protected Store newStore() {
    return new MemoryStore();
  }

  @Test
  void timeMovesOnlyWhenTold() throws IOException {
    MemoryStore memory = (MemoryStore) store;
    memory.setTime(Instant.EPOCH);
    put(KEY, "x");
    memory.advance(Duration.ofDays(8));
    assertThat(memory.stat(KEY).orElseThrow().modified()).isEqualTo(Instant.EPOCH);
    assertThat(memory.now()).isEqualTo("1970-01-09T00:00:00Z");
  }
}
