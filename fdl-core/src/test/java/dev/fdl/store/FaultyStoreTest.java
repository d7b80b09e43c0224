package dev.fdl.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.store.FaultyStore.Fate;
import dev.fdl.store.FaultyStore.Op;
import dev.fdl.store.Store.Expect;
import dev.fdl.store.Store.Outcome;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FaultyStoreTest {
  private static final Key KEY = new Key("refs/heads/main");
  private static final FaultyStore.Hook FAIL =
      call -> {
        throw new IOException("down");
      };

  private final MemoryStore memory = new MemoryStore();
  private final FaultyStore store = new FaultyStore(memory);

  @ParameterizedTest
  @CsvSource({"REQUEST_LOST,false,false", "REPLY_LOST,true,true", "DELAYED,false,true"})
  void aDoubtfulWriteLandsAsItsFateSays(Fate fate, boolean atOnce, boolean later)
      throws IOException {
    store.onWrite(call -> fate);
    assertThat(create()).isInstanceOf(Outcome.Unknown.class);
    assertThat(memory.stat(KEY).isPresent()).isEqualTo(atOnce);
    store.deliverDelayed();
    assertThat(memory.stat(KEY).isPresent()).isEqualTo(later);
  }

  @Test
  void aWriteThrowsOnlyIfItDidNotLand() throws IOException {
    store.before(FAIL);
    assertThatThrownBy(this::create).hasMessage("down");
    assertThat(memory.keys()).isEmpty();

    store.heal().after(FAIL);
    assertThat(create()).isInstanceOf(Outcome.Unknown.class);
    assertThat(memory.keys()).containsExactly(KEY);
    assertThatThrownBy(() -> store.stat(KEY)).hasMessage("down");
    assertThat(store.count(Op.WRITE)).isEqualTo(2);
    assertThat(store.calls())
        .last()
        .isEqualTo(new FaultyStore.Call(3, Op.STAT, List.of(KEY.path())));
  }

  @Test
  void canIgnoreConditionsAndKeepKeys() throws IOException {
    create();
    assertThat(create()).isInstanceOf(Outcome.Refused.class);
    store.ignoreConditions().failDeletes(KEY::equals);
    assertThat(create()).isInstanceOf(Outcome.Written.class);
    assertThat(store.delete(List.of(KEY))).containsOnlyKeys(KEY);
    assertThat(memory.keys()).containsExactly(KEY);
  }

  private Outcome create() throws IOException {
    return store.write(KEY, Body.of(new byte[1]), new Expect.Absent());
  }
}
