package dev.fdl.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.FdlException;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.store.StoreContract;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderStoreTest extends StoreContract {
  @TempDir Path temp;
  private Path root;

  @Override
  protected Store newStore() {
    root = temp.resolve("it's a lake");
    return Stores.open(root.toString());
  }

  /** Waits for its input to end, so that rivals start together, then adds to the counter. */
  static final class Counter {
    public static void main(String[] arguments) throws IOException {
      try (Store store = Stores.open(arguments[0])) {
        System.out.write('.');
        System.out.flush();
        System.in.readAllBytes();
        increment(store, KEY, 100);
      }
    }
  }

  /** Copies each object to a key that ends in an accent. */
  static final class Copier {
    public static void main(String[] arguments) throws IOException {
      try (Store store = Stores.open(arguments[0])) {
        List<Key> keys = new ArrayList<>();
        store.list("", entry -> keys.add(entry.key()));
        for (Key key : keys) {
          store.write(new Key(key + "é"), Body.of(store.read(key, 9).orElseThrow().bytes()), ANY);
        }
      }
    }
  }

  @Test
  void racingProcessesLoseNoIncrement() throws Exception {
    put(KEY, "0");
    List<Process> rivals = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      rivals.add(ChildJvm.start(Map.of(), Counter.class.getName(), root.toString()));
    }
    for (Process rival : rivals) {
      assertThat(rival.getInputStream().read()).isEqualTo('.');
    }
    for (Process rival : rivals) {
      rival.getOutputStream().close();
    }
    increment(store, KEY, 100);
    for (Process rival : rivals) {
      ChildJvm.finish(rival);
    }
    assertThat(text(KEY)).isEqualTo("400");
  }

  @Test
  void worksInAnAsciiLocaleAndLoadsNoAwsClass() throws Exception {
    put(new Key("data/Zü rich%20+/東京"), "x");
    String classes =
        ChildJvm.finish(
            ChildJvm.start(
                Map.of("LC_ALL", "C"), "-verbose:class", Copier.class.getName(), root.toString()));
    assertThat(list("")).containsExactly("data/Zü rich%20+/東京", "data/Zü rich%20+/東京é");
    assertThat(classes).contains("dev.fdl.stores.FolderWriter").doesNotContain("software.amazon");
  }

  @Test
  void onlyAWriteCreatesAnything() throws IOException {
    aNewStoreHoldsNothing();
    assertThat(store.write(KEY, body("x"), new Store.Expect.Unchanged("x"))).isEqualTo(REFUSED);
    assertThat(root).doesNotExist();

    Path file = Files.writeString(Files.createDirectories(root).resolve("HEAD"), "x");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("r--r--r--"));
    assertThat(text(new Key("HEAD"))).isEqualTo("x");
    store.sync(List.of(new Key("HEAD")));
    assertThat(LocalFiles.children(root)).containsExactly(file);
  }

  @Test
  void filesGetOrdinaryPermissions() throws IOException {
    put(KEY, "x");
    assertThat(Files.getPosixFilePermissions(root.resolve(KEY.path())))
        .isEqualTo(Files.getPosixFilePermissions(Files.createFile(temp.resolve("plain"))));
  }

  @Test
  void aFrozenCatalogIsReadOnlyAndCanStillBeReplacedAndDeleted() throws IOException {
    Key catalog = new Key("versions/1/ducklake.duckdb");
    put(catalog, "x");
    assertThat(
            PosixFilePermissions.toString(
                Files.getPosixFilePermissions(root.resolve(catalog.path()))))
        .startsWith("r")
        .doesNotContain("w");
    put(catalog, "y");
    assertThat(text(catalog)).isEqualTo("y");
    assertThat(store.delete(List.of(catalog))).isEmpty();
    assertThat(list("")).isEmpty();
  }

  @Test
  void draftsAreHiddenAndAbandonedOnesAreRemoved() throws IOException {
    Path scratch = Files.createDirectories(root.resolve(".fdl-tmp"));
    Path fresh = Files.createFile(scratch.resolve("fresh.tmp"));
    Path lock = Files.createFile(scratch.resolve("lock"));
    for (Path old : List.of(lock, Files.createFile(scratch.resolve("old.tmp")))) {
      Files.setLastModifiedTime(old, FileTime.from(Instant.EPOCH));
    }
    assertThat(store.isEmpty()).isTrue();
    assertThat(list(".fdl-tmp/")).isEmpty();
    assertAbsent(new Key(".fdl-tmp/lock"));
    assertThatThrownBy(() -> put(new Key(".fdl-tmp/lock"), "x")).isInstanceOf(StoreException.class);

    put(KEY, "x");
    assertThat(LocalFiles.children(scratch)).containsExactlyInAnyOrder(fresh, lock);
    assertThat(Files.getLastModifiedTime(lock).toInstant()).isEqualTo(Instant.EPOCH);
  }

  @Test
  void aBodyIsCopiedOutsideTheLockAndComparedAfterwards() throws IOException {
    Body overtaken =
        new Body() {
          @Override
          public long size() {
            return 4;
          }

          @Override
          public InputStream open() throws IOException {
            put(KEY, "fast");
            return body("slow").open();
          }
        };
    assertThat(store.write(KEY, overtaken, ABSENT)).isEqualTo(REFUSED);
    assertThat(text(KEY)).isEqualTo("fast");
  }

  @Test
  void deleteTidiesOnlyFdlsOwnFolders() throws IOException {
    List<Key> keys = Stream.of("refs/heads/a/b", "versions/1/x", "data/t/x").map(Key::new).toList();
    for (Key key : keys) {
      put(key, "x");
    }
    assertThat(store.delete(keys)).isEmpty();
    assertThat(root.resolve("refs")).isEmptyDirectory();
    assertThat(root.resolve("versions")).isEmptyDirectory();
    assertThat(root.resolve("data/t")).isEmptyDirectory();
  }

  @Test
  void aWriteDestroysNothingThatIsInItsWay() throws IOException {
    put(KEY, "x");
    assertThatThrownBy(() -> put(new Key("refs/heads"), "y"))
        .isInstanceOf(StoreException.class)
        .hasMessageContaining("A folder is in the way");
    assertThatThrownBy(() -> put(new Key(KEY + "/a/b"), "y"))
        .isInstanceOf(StoreException.class)
        .hasMessageContaining("A file is in the way");
    assertThat(list("")).containsExactly(KEY.path());
  }

  @Test
  void aRootThatIsAFileIsNamedAsOne() throws IOException {
    Files.createFile(root);
    assertAbsent(KEY);
    assertThatThrownBy(store::isEmpty).hasMessage(root + " is a file, not a folder");
  }

  @Test
  void aListingStaysInsideTheRoot() throws IOException {
    Path outside = Files.createDirectories(temp.resolve("outside"));
    Path secret = Files.createFile(outside.resolve("secret"));
    put(new Key("data/x"), "x");
    Files.createSymbolicLink(root.resolve("data/folder"), outside);
    Files.createSymbolicLink(root.resolve("data/file"), secret);
    Files.createSymbolicLink(root.resolve("data/loop"), root);
    Files.createSymbolicLink(root.resolve("data/broken"), temp.resolve("none"));
    Files.createSymbolicLink(root.resolve("data/y"), root.resolve("data/x"));
    assertThat(list("")).containsExactly("data/x", "data/y");
    assertThatThrownBy(() -> list("data/folder/")).hasMessageContaining("symbolic link");
    assertThatThrownBy(() -> list("../outside/")).isInstanceOf(FdlException.class);

    store = Stores.open(Files.createSymbolicLink(temp.resolve("alias"), root).toString());
    assertThat(list("data/")).containsExactly("data/x", "data/y");
  }

  @Test
  void aLinkedRefIsNeverSilentlyLeftOut() throws IOException {
    put(KEY, "x");
    Files.createSymbolicLink(root.resolve("refs/tags"), temp);
    assertThatThrownBy(() -> list("refs/")).hasMessageContaining("symbolic link");
  }

  @Test
  void aListingToleratesFilesThatVanish() throws IOException {
    List<Key> keys =
        Stream.of("a/1", "a/2", "b/1", "b/2").map(path -> new Key("refs/" + path)).toList();
    for (Key key : keys) {
      put(key, "x");
    }
    List<Key> seen = new ArrayList<>();
    store.list(
        "refs/",
        entry -> {
          seen.add(entry.key());
          try {
            store.delete(keys);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
    assertThat(seen).hasSize(1);
  }
}
