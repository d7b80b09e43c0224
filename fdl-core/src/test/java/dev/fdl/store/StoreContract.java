package dev.fdl.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.store.Store.Entry;
import dev.fdl.store.Store.Expect;
import dev.fdl.store.Store.Outcome;
import dev.fdl.store.Store.Tagged;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every {@link Store} must do. Extend it to test one. */
public abstract class StoreContract {
  protected static final Key KEY = new Key("refs/heads/main");
  protected static final Expect ABSENT = new Expect.Absent();
  protected static final Expect ANY = new Expect.Any();
  protected static final Outcome REFUSED = new Outcome.Refused();

  protected Store store;

  /** Opens a store that holds nothing. */
  protected abstract Store newStore() throws Exception;

  @BeforeEach
  protected void openStore() throws Exception {
    store = newStore();
  }

  @AfterEach
  protected void closeStore() throws IOException {
    store.close();
  }

  @Test
  protected void aNewStoreHoldsNothing() throws IOException {
    assertThat(store.location()).endsWith("/");
    assertThat(store.isEmpty()).isTrue();
    assertAbsent(KEY);
    assertThat(list("")).isEmpty();
    assertThat(list("refs/")).isEmpty();
    assertThat(store.delete(List.of(KEY))).isEmpty();
    assertThat(store.delete(List.of())).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 3_000_001})
  protected void whatIsWrittenReadsBack(int size, @TempDir Path temp) throws IOException {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    Outcome outcome = store.write(KEY, Body.of(Files.write(temp.resolve("body"), bytes)), ABSENT);
    store.sync(List.of(KEY));

    Tagged read = store.read(KEY, Integer.MAX_VALUE).orElseThrow();
    assertThat(read.bytes()).isEqualTo(bytes);
    assertThat(outcome).isEqualTo(new Outcome.Written(read.etag()));
    try (InputStream in = store.open(KEY).orElseThrow()) {
      assertThat(in.readAllBytes()).isEqualTo(bytes);
    }
    assertThat(store.stat(KEY).orElseThrow().size()).isEqualTo(size);
    assertThat(store.isEmpty()).isFalse();
  }

  @Test
  protected void aReadStopsOneBytePastItsLimit() throws IOException {
    put(KEY, "0123456789");
    assertThat(store.read(KEY, 10).orElseThrow().bytes()).asString(UTF_8).isEqualTo("0123456789");
    assertThat(store.read(KEY, 4).orElseThrow().bytes()).asString(UTF_8).isEqualTo("01234");
    assertThat(store.read(KEY, 0).orElseThrow().bytes()).asString(UTF_8).isEqualTo("0");
  }

  @Test
  protected void aRangeStopsAtItsLengthOrAtTheEnd() throws IOException {
    assertThat(store.openRange(KEY, 0, 1)).isEmpty();
    put(KEY, "0123456789");
    assertThat(range(0, 1)).isEqualTo("0");
    assertThat(range(3, 4)).isEqualTo("3456");
    assertThat(range(8, 5)).isEqualTo("89");
    assertThat(range(2, Long.MAX_VALUE)).isEqualTo("23456789");
    assertThat(range(10, 1)).isEmpty();
    assertThat(range(1L << 33, 1)).isEmpty();
    assertThatThrownBy(() -> range(-1, 1)).isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> range(0, 0)).isInstanceOf(IllegalArgumentException.class);
  }

  private String range(long offset, long length) throws IOException {
    try (InputStream in = store.openRange(KEY, offset, length).orElseThrow()) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  @Test
  protected void absentRefusesAKeyThatExists() throws IOException {
    put(KEY, "first");
    assertThat(store.write(KEY, body("second"), ABSENT)).isEqualTo(REFUSED);
    assertThat(store.write(KEY, body("first"), ABSENT)).isEqualTo(REFUSED);
    assertThat(text(KEY)).isEqualTo("first");
  }

  @Test
  protected void unchangedTakesOnlyTheCurrentTag() throws IOException {
    Expect first = new Expect.Unchanged(put(KEY, "first"));
    assertThat(store.write(KEY, body("second"), first)).isInstanceOf(Outcome.Written.class);
    assertThat(store.write(KEY, body("third"), first)).isEqualTo(REFUSED);
    assertThat(text(KEY)).isEqualTo("second");
  }

  @Test
  protected void unchangedDoesNotBringADeletedKeyBack() throws IOException {
    Expect first = new Expect.Unchanged(put(KEY, "first"));
    assertThat(store.delete(List.of(KEY))).isEmpty();
    assertThat(store.write(KEY, body("second"), first)).isEqualTo(REFUSED);
    assertAbsent(KEY);
    assertThat(store.isEmpty()).isTrue();
  }

  @Test
  protected void anyCreatesAndReplaces() throws IOException {
    String first = put(KEY, "first");
    assertThat(put(KEY, "second")).isNotEqualTo(first);
    assertThat(text(KEY)).isEqualTo("second");
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 100})
  protected void aBodyOfAnotherSizeThanItGaveIsNotWritten(long claimed) throws IOException {
    put(KEY, "first");
    Body changing =
        new Body() {
          @Override
          public long size() {
            return claimed;
          }

          @Override
          public InputStream open() throws IOException {
            return body("0123456789").open();
          }
        };
    assertThatThrownBy(() -> store.write(KEY, changing, ANY)).isInstanceOf(IOException.class);
    assertThat(text(KEY)).isEqualTo("first");
  }

  @Test
  protected void aBodyThatCannotBeReadIsNotWritten(@TempDir Path temp) throws IOException {
    assertThatThrownBy(() -> store.write(KEY, Body.of(temp.resolve("gone")), ABSENT))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("gone");
    assertThat(store.isEmpty()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "r=New%20York",
        "r=New York",
        "100%",
        "a+b",
        "it's \"so\"",
        "Zürich 東京 🦆",
        "a&b<c>;d",
        "what?#x",
        " edge ",
        "a\\b",
        "two\nlines",
        "*~[x]"
      })
  protected void keysAreTakenLiterally(String odd) throws IOException {
    Key key = new Key("data/" + odd + "/" + odd + ".parquet");
    put(key, odd);
    assertThat(text(key)).isEqualTo(odd);
    assertThat(store.stat(key).orElseThrow().key()).isEqualTo(key);
    assertThat(list("")).containsExactly(key.path());
    assertThat(list("data/" + odd + "/")).containsExactly(key.path());

    Key other = new Key("data/other");
    put(other, "");
    assertThat(store.delete(List.of(key, other))).isEmpty();
    assertThat(list("")).isEmpty();
  }

  @Test
  protected void aListingCoversItsFolderAtAnyDepthAndNoMore() throws IOException {
    for (String path : List.of("HEAD", "refs.json", "refs/heads/a/b", "refs/tags/v", "refs2/x")) {
      put(new Key(path), path);
    }
    assertThat(list("refs/")).containsExactly("refs/heads/a/b", "refs/tags/v");
    assertThat(list("")).hasSize(5);
    assertThat(list("HEAD/")).isEmpty();
  }

  @Test
  protected void aFolderOrAPathBelowAKeyIsAbsent() throws IOException {
    put(KEY, "x");
    for (Key absent : List.of(new Key("refs/heads"), new Key(KEY + "/below/it"))) {
      assertAbsent(absent);
      assertThat(store.delete(List.of(absent))).isEmpty();
    }
    assertThat(text(KEY)).isEqualTo("x");
  }

  @Test
  protected void aDeletedKeysFolderCanBecomeAKey() throws IOException {
    for (String top : List.of("refs/heads/a", "data/a")) {
      put(new Key(top + "/b/c"), "deep");
      assertThat(store.delete(List.of(new Key(top + "/b/c")))).isEmpty();
      assertThat(store.write(new Key(top), body("x"), ABSENT)).isInstanceOf(Outcome.Written.class);
      assertThat(text(new Key(top))).isEqualTo("x");
    }
  }

  @Test
  protected void entriesAreStampedByTheStoresClock() throws IOException {
    Instant before = store.now();
    put(KEY, "four");
    List<Entry> entries = new ArrayList<>(List.of(store.stat(KEY).orElseThrow()));
    store.list("", entries::add);
    Instant after = store.now();
    assertThat(entries)
        .hasSize(2)
        .allSatisfy(
            entry -> {
              assertThat(entry.size()).isEqualTo(4);
              // HTTP gives whole seconds.
              assertThat(entry.modified()).isBetween(before.minusSeconds(2), after.plusSeconds(2));
            });
  }

  @Test
  protected void listsAndDeletesMoreThanAPage() throws Exception {
    List<Key> keys = IntStream.range(1000, 2005).mapToObj(i -> new Key("data/" + i)).toList();
    inParallel(keys.size(), i -> put(keys.get(i), ""));
    assertThat(list("data/")).isEqualTo(keys.stream().map(Key::path).toList());
    assertThat(store.delete(keys.subList(1, keys.size()))).isEmpty();
    assertThat(list("data/")).containsExactly("data/1000");
  }

  @Test
  protected void listsByTheStartOfAName() throws Exception {
    for (String path : List.of("data/t/a-1", "data/t/a-2/x", "data/t/ab", "data/u/a-1")) {
      put(new Key(path), "");
    }
    List<String> found = new ArrayList<>();
    store.listStarting("data/t/a-", entry -> found.add(entry.key().path()));
    assertThat(found).containsExactlyInAnyOrder("data/t/a-1", "data/t/a-2/x");
  }

  @Test
  protected void oneOfManyCreatorsWins() throws Exception {
    for (int round = 0; round < 5; round++) {
      Key key = new Key("refs/tags/" + round);
      CyclicBarrier start = new CyclicBarrier(8);
      List<Outcome> outcomes =
          inParallel(
              8,
              writer -> {
                start.await();
                return store.write(key, body("" + writer), ABSENT);
              });
      assertThat(outcomes).filteredOn(REFUSED::equals).hasSize(7);
      assertThat(outcomes.get(Integer.parseInt(text(key)))).isInstanceOf(Outcome.Written.class);
    }
  }

  @Test
  protected void racingWritersLoseNoIncrement() throws Exception {
    put(KEY, "0");
    inParallel(6, writer -> increment(store, KEY, 10));
    assertThat(text(KEY)).isEqualTo("60");
  }

  /** Adds to a decimal counter one at a time, and returns the last value it wrote. */
  public static int increment(Store store, Key counter, int times) throws IOException {
    int value = 0;
    for (int done = 0; done < times; ) {
      Tagged seen = store.read(counter, 100).orElseThrow();
      value = Integer.parseInt(new String(seen.bytes(), UTF_8)) + 1;
      Outcome outcome = store.write(counter, body("" + value), new Expect.Unchanged(seen.etag()));
      if (outcome instanceof Outcome.Unknown unknown) {
        throw unknown.cause();
      }
      done += outcome instanceof Outcome.Written ? 1 : 0;
    }
    return value;
  }

  protected static Body body(String text) {
    return Body.of(text.getBytes(UTF_8));
  }

  /** Writes whatever is there, and returns the new tag. */
  protected String put(Key key, String text) throws IOException {
    Outcome outcome = store.write(key, body(text), ANY);
    assertThat(outcome).isInstanceOf(Outcome.Written.class);
    return ((Outcome.Written) outcome).etag();
  }

  protected String text(Key key) throws IOException {
    return new String(store.read(key, 1000).orElseThrow().bytes(), UTF_8);
  }

  protected List<String> list(String folder) throws IOException {
    List<Key> keys = new ArrayList<>();
    store.list(folder, entry -> keys.add(entry.key()));
    return keys.stream().sorted().map(Key::path).toList();
  }

  protected void assertAbsent(Key key) throws IOException {
    assertThat(store.read(key, 10)).isEmpty();
    assertThat(store.open(key)).isEmpty();
    assertThat(store.stat(key)).isEmpty();
  }

  private interface Task<T> {
    T run(int index) throws Exception;
  }

  private static <T> List<T> inParallel(int count, Task<T> task) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(8);
    try {
      List<Future<T>> running =
          IntStream.range(0, count).mapToObj(i -> threads.submit(() -> task.run(i))).toList();
      List<T> results = new ArrayList<>();
      for (Future<T> each : running) {
        results.add(each.get(5, TimeUnit.MINUTES));
      }
      return results;
    } finally {
      threads.shutdownNow();
    }
  }
}
