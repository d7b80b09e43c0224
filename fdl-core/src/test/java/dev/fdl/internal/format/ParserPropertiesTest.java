package dev.fdl.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.fdl.FdlException;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.VersionId;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.MemoryStore;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.From;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

/** Whatever is stored or typed gives a value or a clear error, and no path outside the root. */
class ParserPropertiesTest {
  static final VersionId ID = new VersionId("019a3c4e-7b21-7f3a-9c55-2f0d8e1a4b6c");
  static final String HASH = "ab".repeat(32);
  static final String RECORD =
      """
      {"fdl":"0.1","id":"%s","seq":1,"parents":[],"created_at":"2026-12-01T09:00:00Z",\
      "author":{"name":"a"},"message":"m","catalog":{"path":"c","bytes":1,"sha256":"%s"}}"""
          .formatted(ID, HASH);
  static final List<String> SAMPLES =
      List.of(
          RECORD,
          ID + "\n",
          "ref: refs/heads/a/b\n",
          "{\"fdl\":\"0.1\",\"data_dir\":\"a/b/\"}",
          "{\"state\":\"sealed\",\"id\":\"" + ID + "\"}",
          "\\" + HASH + "  a/b\\nc\n" + HASH + "  a/b\n",
          "version " + ID + "\nfile a/b\n");

  @Provide
  Arbitrary<String> text() {
    return Arbitraries.of(
            "/",
            "..",
            "../",
            "/../",
            ".",
            "\\",
            "\\\\",
            "\\n",
            "\n",
            "\r",
            "\0",
            " ",
            "\"",
            "{",
            "}",
            "[",
            "]",
            ",",
            ":",
            "null",
            "-",
            "1",
            "1e9999999999",
            "99999999999999999999",
            "é",
            "😀",
            "\ufeff",
            "a",
            "~",
            "v",
            "main",
            "HEAD",
            "refs/heads/",
            "4b6c")
        .list()
        .ofMaxSize(5)
        .map(parts -> String.join("", parts));
  }

  static void valueOrClearError(Runnable parse) {
    try {
      parse.run();
    } catch (FdlException refusal) {
      if (refusal.getMessage().contains("Exception") || refusal.hint().isBlank()) {
        throw refusal;
      }
    }
  }

  static void assertInside(String path) {
    for (String spelling : List.of(path, path.replace('\\', '/'))) {
      assertThat(spelling).doesNotStartWith("/");
      assertThat(spelling.split("/", -1)).doesNotContain("..");
    }
  }

  static void parseAsEverything(byte[] bytes) {
    valueOrClearError(() -> RefFile.parse(bytes, "f"));
    valueOrClearError(() -> assertInside(RefFile.parseHead(bytes, "f").key().path()));
    valueOrClearError(() -> assertInside(Config.parse(bytes, "f").dataDir()));
    valueOrClearError(() -> assertInside(SweepState.parse(bytes, "f").id()));
    valueOrClearError(
        () -> assertInside(VersionRecord.parse(bytes, ID, "f").catalog().key().path()));
    valueOrClearError(
        () -> Manifest.parse(bytes, "f").keys().forEach(key -> assertInside(key.path())));
    valueOrClearError(
        () -> SweepList.parse(bytes, "f").files().forEach(key -> assertInside(key.path())));
  }

  @Property(seed = "1", tries = 40)
  void editedFiles(@ForAll("text") String edit, @ForAll @IntRange(max = 4) int cut) {
    for (String sample : SAMPLES) {
      for (int at = edit.length() % 5; at <= sample.length(); at += 5) {
        String rest = sample.substring(Math.min(at + cut, sample.length()));
        parseAsEverything((sample.substring(0, at) + edit + rest).getBytes(UTF_8));
      }
    }
  }

  @Property(seed = "2")
  void anyBytes(@ForAll byte[] bytes) {
    parseAsEverything(bytes);
  }

  @Property(seed = "3", tries = 300)
  void listsKeepAnyKey(@ForAll @Size(max = 6) List<@From("text") String> paths) {
    Map<Key, String> hashes = new HashMap<>();
    paths.stream().filter(Key::isValid).forEach(path -> hashes.put(new Key(path), HASH));
    assertEquals(hashes.keySet(), Manifest.parse(new Manifest(hashes).toBytes(), "f").keys());
    SweepList list = new SweepList(Set.of(ID), hashes.keySet());
    assertEquals(list, SweepList.parse(list.toBytes(), "f"));
  }

  @Property(seed = "4")
  void anyRevision(@ForAll("text") String revision) throws IOException {
    MemoryStore store = new MemoryStore();
    store.write(Layout.CONFIG, Body.of(SAMPLES.get(3).getBytes(UTF_8)), new Store.Expect.Absent());
    store.write(
        Layout.inVersion(ID, Layout.RECORD),
        Body.of(RECORD.getBytes(UTF_8)),
        new Store.Expect.Absent());
    store.write(RefName.MAIN.key(), RefFile.body(ID), new Store.Expect.Absent());
    try (Repo repo = Repo.open(store)) {
      assertEquals(ID, repo.resolve(Revision.of("4b6c")).id());
      valueOrClearError(() -> assertEquals(ID, repo.resolve(Revision.of(revision)).id()));
    }
    assertEquals(
        revision.matches("[a-z0-9][a-z0-9._-]*(/[a-z0-9][a-z0-9._-]*)*"),
        RefName.isValid(revision));
  }
}
