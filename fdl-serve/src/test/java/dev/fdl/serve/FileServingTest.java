package dev.fdl.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.FdlException;
import dev.fdl.Repo;
import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import dev.fdl.serve.Served.Answer;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.stores.Stores;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.reflect.Proxy;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** HTTP itself, and what is and is not served. */
class FileServingTest {
  private static final String FILE = "data/main/t/a.parquet";
  private static final String ID = "019a3c4e-7b21-7f3a-9c55-2f0d8e1a4b6c";

  @TempDir Path folder;
  private Path root;
  private Served served;

  @BeforeEach
  void start() throws IOException {
    root = folder.resolve("repo");
    Repo.init(Stores.open(root.toString())).close();
    put(FILE, "0123456789");
    served = new Served(root);
  }

  @AfterEach
  void stop() throws IOException {
    served.close();
    assertThat(served.problems).isEmpty();
  }

  private Path put(String key, String text) throws IOException {
    Files.createDirectories(root.resolve(key).getParent());
    return Files.writeString(root.resolve(key), text);
  }

  @Test
  void headGivesWhatGetDoesWithoutTheBody() throws IOException {
    Answer get = served.get(FILE);
    Answer head = served.ask("HEAD", FILE);
    assertThat(get.body()).isEqualTo("0123456789");
    assertThat(head.body()).isEmpty();
    assertThat(head.headers())
        .containsEntry("Content-Length", "10")
        .containsEntry("Accept-Ranges", "bytes")
        .containsEntry("Cache-Control", "max-age=31536000, immutable")
        .containsEntry("ETag", get.headers().get("ETag"));
    put("data/empty", "");
    assertThat(served.get("data/empty").headers()).containsEntry("Content-Length", "0");
    assertThat(served.ask("HEAD", "data/absent"))
        .extracting(Answer::status, Answer::body)
        .containsExactly(404, "");
  }

  @Test
  void rangesAndConditions() {
    Map.of("2-4", "234", "7-", "789", "-2", "89", "8-99", "89", "-99", "0123456789", "0-0", "0")
        .forEach(
            (range, body) ->
                assertThat(served.get(FILE, "Range: bytes=" + range))
                    .as(range)
                    .extracting(Answer::status, Answer::body)
                    .containsExactly(206, body));
    assertThat(served.get(FILE, "Range: bytes=8-99").headers())
        .containsEntry("Content-Range", "bytes 8-9/10");
    for (String range : List.of("10-", "10-12", "-0", "5-2")) {
      Answer answer = served.get(FILE, "Range: bytes=" + range);
      assertThat(answer.status()).as(range).isEqualTo(416);
      assertThat(answer.headers()).containsEntry("Content-Range", "bytes */10");
    }
    for (String range : List.of("bytes=0-1,4-5", "rows=1-2", "bytes=x")) {
      assertThat(served.get(FILE, "Range: " + range).body()).isEqualTo("0123456789");
    }
    String etag = served.get(FILE).headers().get("ETag");
    assertThat(served.get(FILE, "If-None-Match: \"other\", " + etag).status()).isEqualTo(304);
    assertThat(served.get(FILE, "If-None-Match: W/" + etag).status()).isEqualTo(304);
    assertThat(served.get(FILE, "If-None-Match: \"other\"").status()).isEqualTo(200);
    assertThat(served.get(FILE, "If-Match: " + etag).status()).isEqualTo(200);
    assertThat(served.get(FILE, "If-Match: \"other\"").status()).isEqualTo(412);
    assertThat(served.get(FILE, "Range: bytes=0-1", "If-Range: " + etag).status()).isEqualTo(206);
    assertThat(served.get(FILE, "Range: bytes=0-1", "If-Range: \"other\"").status()).isEqualTo(200);
  }

  @Test
  void aRangePastFourGigabytes() throws IOException {
    try (RandomAccessFile sparse = new RandomAccessFile(put("data/big", "").toFile(), "rw")) {
      sparse.seek(5L << 30);
      sparse.write("PAR1".getBytes(UTF_8));
    }
    assertThat(served.get("data/big", "Range: bytes=-4").body()).isEqualTo("PAR1");
  }

  @Test
  void refsAreNeverCachedAndTheirIndexNeverLags() throws IOException {
    put(
        "refs.json",
        "{\"head\": \"refs/heads/main\", \"refs\": {\"refs/heads/gone\": \"" + ID + "\"}}");
    put("refs/heads/team/new", ID + "\n");
    put("refs/tags/broken", "?");
    Answer index = served.get("refs.json");
    assertThat(
            Json.parse(index.body().getBytes(UTF_8), "index")
                .get("refs", JsonObject.class)
                .members())
        .containsOnlyKeys("refs/heads/team/new", "refs/tags/broken")
        .containsEntry("refs/heads/team/new", ID);
    for (String key :
        List.of("refs.json", "HEAD", "fdl.json", "refs/heads/team/new", "data/absent")) {
      assertThat(served.get(key).headers()).as(key).containsEntry("Cache-Control", "no-store");
    }
    String before = served.get("refs/heads/team/new").headers().get("ETag");
    put("refs/heads/team/new", ID.replace('c', 'd') + "\n");
    assertThat(served.get("refs/heads/team/new", "If-None-Match: " + before).status())
        .isEqualTo(200);
  }

  @Test
  void aKeyIsFoundRawOrEscaped() throws IOException {
    Random random = new Random(5);
    List<String> pieces =
        List.of(
            "%20",
            "%2F", "%25", "%2E", "%C3%A9", "%FF", "%5C", "%0A", "%3F", "+", ";", "a", "=", "'");
    for (int i = 0; i < 150; i++) {
      String value = random.ints(3, 0, pieces.size()).mapToObj(pieces::get).collect(joining());
      String key = "data/p=" + value + "/" + i;
      put(key, key);
      assertThat(served.get(key).body()).isEqualTo(key);
      assertThat(served.get(URLEncoder.encode(key, UTF_8).replace("%2F", "/")).body())
          .isEqualTo(key);
    }
  }

  @Test
  void nothingOutsideTheLayoutIsServed() throws IOException {
    Files.writeString(folder.resolve("beside"), "private");
    List<String> keys =
        List.of(
            "notes.txt",
            "holds/" + ID,
            "sweeps/a",
            ".fdl-tmp/draft",
            "data/.env",
            "data/.git/config",
            "versions/notes",
            "versions/" + ID + "/notes",
            "versions/" + ID + "/x/version.json",
            "refs/notes",
            "site/notes.html");
    for (String key : keys) {
      put(key, "private");
    }
    List<String> steps =
        List.of(
            "../beside",
            "data/../notes.txt",
            "data/%2e%2e/notes.txt",
            "data/..%2Fnotes.txt",
            "data/..%2F..%2Fbeside",
            "data/%252e%252e/notes.txt",
            "data/..%5Cnotes.txt",
            "data/..;/notes.txt",
            folder + "/beside",
            "data/",
            "data/main",
            FILE + "/x",
            FILE + "%00",
            "data/" + "x".repeat(300),
            "data/" + "x/".repeat(900) + "x",
            "data/%");
    for (String path : Stream.concat(keys.stream(), steps.stream()).toList()) {
      Answer answer = served.get(path);
      assertThat(answer.status()).as(path).isIn(400, 404);
      assertThat(answer.body()).doesNotContain("private");
    }
    // By this a reader tells whether the history index is current.
    put("sweep.json", "{}");
    assertThat(served.get("sweep.json").headers()).containsEntry("Cache-Control", "no-store");
    assertThat(served.get("sweep.json").status()).isEqualTo(200);
    put("data/page.html", "<p>");
    assertThat(served.get("data/page.html").headers())
        .containsEntry("Content-Type", "application/octet-stream")
        .containsEntry("X-Content-Type-Options", "nosniff");
    for (String method : List.of("PUT", "DELETE", "POST")) {
      assertThat(served.ask(method, FILE).status()).isEqualTo(405);
    }
  }

  @Test
  void aLinkIsFollowedOnlyWithinTheLayout() throws IOException {
    Path outside = Files.writeString(Files.createDirectory(folder.resolve("out")).resolve("f"), ID);
    Files.createSymbolicLink(root.resolve("data/file"), outside);
    Files.createSymbolicLink(root.resolve("data/folder"), outside.getParent());
    Files.createSymbolicLink(root.resolve("data/notes"), put("notes.txt", "private"));
    Files.createSymbolicLink(root.resolve("data/loop"), Path.of("loop"));
    Files.createSymbolicLink(
        Files.createDirectories(root.resolve("refs/tags")).resolve("out"), outside);
    Files.createSymbolicLink(root.resolve("data/alias"), root.resolve(FILE));
    for (String path :
        List.of("data/file", "data/folder/f", "data/notes", "data/loop", "refs/tags/out")) {
      assertThat(served.get(path).status()).as(path).isEqualTo(404);
    }
    assertThat(served.get("refs.json").status()).isEqualTo(500);
    assertThat(served.problems.remove(0)).contains("refs/tags/out", "symbolic link");
    try (Served linked = new Served(Files.createSymbolicLink(folder.resolve("link"), root))) {
      assertThat(linked.get("data/alias").body()).isEqualTo("0123456789");
    }
  }

  @Test
  void onLoopbackTheHostsNameCountsAndNotItsPort() throws IOException {
    for (String host :
        List.of("localhost", "LOCALHOST:9", "127.0.0.1:1", "[::1]:80", "lake.localhost")) {
      assertThat(served.get(FILE, "Host: " + host).status()).as(host).isEqualTo(200);
    }
    for (String host :
        List.of("lake.example", "localhost.example", "127.0.0.1.example", "notlocalhost")) {
      assertThat(served.get(FILE, "Host: " + host).status()).as(host).isEqualTo(403);
    }
    try (Served proxied =
        new Served(Stores.open(root.toString()), null, "https://lake.example/towns")) {
      assertThat(proxied.get(FILE, "Host: lake.example").status()).isEqualTo(200);
      assertThat(proxied.get(FILE, "Host: other.example").status()).isEqualTo(403);
    }
  }

  @Test
  void aTokenGuardsEverything() throws IOException {
    try (Served guarded = new Served(Stores.open(root.toString()), "open:sesame\n", null)) {
      for (String path :
          List.of(
              "",
              "index.html",
              FILE,
              "HEAD",
              "refs.json",
              "absent",
              "health",
              "vgi.v2/catalog_attach")) {
        for (String method : List.of("GET", "HEAD", "POST", "OPTIONS")) {
          assertThat(guarded.ask(method, path).status()).as(method + path).isEqualTo(401);
        }
      }
      for (String wrong :
          List.of(
              "Bearer open",
              "Bearer open:sesame2",
              "Bearer",
              "open:sesame",
              "Basic !",
              basic("open:sesame"))) {
        assertThat(guarded.get(FILE, "Authorization: " + wrong).status()).as(wrong).isEqualTo(401);
      }
      assertThat(guarded.get("").headers().get("WWW-Authenticate")).contains("Basic", "Bearer");
      for (String right :
          List.of("Bearer open:sesame", "bearer open:sesame", basic("any:open:sesame"))) {
        Answer answer = guarded.get(FILE, "Authorization: " + right);
        assertThat(answer.body()).isEqualTo("0123456789");
        assertThat(answer.headers().get("Cache-Control")).startsWith("private");
      }
    }
    assertThatThrownBy(() -> new Served(Stores.open(root.toString()), "two words", null))
        .isInstanceOf(FdlException.class)
        .hasMessageNotContaining("two words");
  }

  private static String basic(String pair) {
    return "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8));
  }

  @Test
  void aStoreThatFailsNeverLooksLikeAFileOrItsAbsence() throws IOException {
    Store real = Stores.open(root.toString());
    put("data/long", "x".repeat(300_000));
    Store failing =
        (Store)
            Proxy.newProxyInstance(
                Store.class.getClassLoader(),
                new Class<?>[] {Store.class},
                (self, method, arguments) -> {
                  if (!method.getName().equals("openRange")) {
                    return method.invoke(real, arguments);
                  }
                  if (arguments[0].equals(new Key(FILE))) {
                    throw new IOException("The disk at /mnt/lake failed");
                  }
                  return real.openRange((Key) arguments[0], 0, 200_000);
                });
    try (Served broken = new Served(failing, null, null)) {
      Answer refused = broken.get(FILE);
      assertThat(refused.status()).isEqualTo(500);
      assertThat(refused.body()).doesNotContain("/mnt");
      Answer cut = broken.get("data/long");
      assertThat(cut.headers()).containsEntry("Content-Length", "300000");
      assertThat(cut.body().length()).isLessThan(300_000);
      assertThat(broken.problems).hasSize(2).first().asString().contains(FILE, "/mnt/lake");
    }
  }
}
