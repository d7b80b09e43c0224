package dev.fdl.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.RefusedException;
import dev.fdl.common.json.Json;
import dev.fdl.internal.format.Layout;
import dev.fdl.store.Body;
import dev.fdl.store.FaultyStore;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.InputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * Races the real publish, expire and prune. {@code -Dfdl.schedules} sets how many schedules run,
 * and {@code -Dfdl.seed} the first one.
 */
class SimulationTest {
  private static final long SCHEDULES = Long.getLong("fdl.schedules", 1500);
  private static final long FIRST_SEED = Long.getLong("fdl.seed", 0);

  @Test
  void noScheduleLosesDataOrNeedsRepair() {
    Map<String, Long> totals = new TreeMap<>();
    for (long seed = FIRST_SEED; seed < FIRST_SEED + SCHEDULES; seed++) {
      Schedule schedule = new Schedule(seed, store -> store);
      assertThat(schedule.failure()).isEmpty();
      schedule.counts.forEach((event, count) -> totals.merge(event, count, Long::sum));
    }
    System.out.println(SCHEDULES + " schedules: " + totals);
    if (SCHEDULES >= 1000) {
      assertThat(totals)
          .as("the schedules reach what they are meant to test")
          .containsKeys(
              "commit crashed",
              "prune crashed",
              "ref refused",
              "delayed writes",
              "limited writes",
              "delete done")
          .doesNotContainValue(0L);
    }
  }

  @Test
  void aSeedAlwaysGivesTheSameSteps() {
    for (long seed = 0; seed < 20; seed++) {
      assertThat(new Schedule(seed, store -> store).trace())
          .isEqualTo(new Schedule(seed, store -> store).trace());
    }
  }

  @Test
  void withoutHoldsDataIsLost() {
    assertLosesData((key, text) -> key.path().startsWith(Layout.HOLDS));
  }

  @Test
  void withoutTheSealDataIsLost() {
    assertLosesData((key, text) -> key.equals(Layout.SWEEP) && text.contains("sealed"));
  }

  @Test
  void aRefusalAfterAPublishIsCaught() {
    UnaryOperator<Store> refusesLate =
        store -> {
          AtomicBoolean wroteRef = new AtomicBoolean();
          return new FaultyStore(store)
              .before(
                  call -> {
                    if (wroteRef.getAndSet(call.is(FaultyStore.Op.WRITE, Layout.REFS))) {
                      throw new RefusedException("Too late", "None.");
                    }
                  });
        };
    assertThat(
            LongStream.range(0, 20)
                .mapToObj(seed -> new Schedule(seed, refusesLate).failure())
                .flatMap(Optional::stream))
        .anyMatch(failure -> failure.contains("was refused, but has published"));
  }

  private static void assertLosesData(BiPredicate<Key, String> leftOut) {
    Optional<String> loss =
        LongStream.range(0, 2000)
            .mapToObj(seed -> new Schedule(seed, store -> dropping(leftOut, store)).failure())
            .flatMap(Optional::stream)
            .filter(failure -> failure.startsWith("Data loss"))
            .findFirst();
    assertThat(loss).isPresent();
    System.out.println("As expected: " + String.join(" ", loss.get().lines().limit(2).toList()));
  }

  /** A store that only pretends to make some writes. */
  private static Store dropping(BiPredicate<Key, String> leftOut, Store store) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (method.getName().equals("write")) {
            Key key = (Key) arguments[0];
            try (InputStream body = ((Body) arguments[1]).open()) {
              if (leftOut.test(key, new String(body.readAllBytes(), UTF_8))) {
                return new Store.Outcome.Written(
                    store.read(key, Json.MAX_BYTES).map(Store.Tagged::etag).orElse(""));
              }
            }
          }
          return method.invoke(store, arguments);
        };
    return (Store)
        Proxy.newProxyInstance(Store.class.getClassLoader(), new Class<?>[] {Store.class}, handler);
  }
}
