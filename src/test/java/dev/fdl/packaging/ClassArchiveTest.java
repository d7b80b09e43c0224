package dev.fdl.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.testing.Cli;
import dev.fdl.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClassArchiveTest {
  @TempDir Path folder;
  private Path lib;
  private Path cache;
  private Cli cli;
  private Cli.Result version;

  @BeforeEach
  void install() {
    // From a path with a space, Java 17 archives only its own classes.
    Path home = folder.resolve("fdl");
    Cli shell = Cli.in(folder);
    shell.withProgram(Path.of("cp")).run("-Rp", Project.distribution() + "", home + "").ok();
    lib = home.resolve("lib");
    cache = folder.resolve("my cache/classes");
    cli = shell.withProgram(home.resolve("bin/fdl")).withEnv("FDL_CACHE_DIR", "my cache");
    version = cli.withEnv("FDL_CLASS_ARCHIVE", "off").run("--version").ok();
    assertThat(version.stderr()).isEmpty();
    assertThat(cache).doesNotExist();
  }

  /** One story, because making an archive takes many seconds. */
  @Test
  void isMadeUsedAndDroppedWithoutAWord() throws Exception {
    killAMaker();
    assertThat(cached(".jsa")).isEmpty();

    var commands =
        Stream.generate(
                () ->
                    CompletableFuture.supplyAsync(
                        () -> cli.run("--version"), task -> new Thread(task).start()))
            .limit(3)
            .toList();
    assertThat(commands).map(CompletableFuture::join).containsOnly(version);
    await(() -> cached(".jsa").size() == 1 && cached("scratch").isEmpty());
    Path archive = cached(".jsa").get(0);
    byte[] whole = Files.readAllBytes(archive);

    assertThat(javaOptions(cli)).contains("-XX:SharedArchiveFile=" + archive.toRealPath());
    assertThat(cli.run("--version")).isEqualTo(version);
    assertThat(archive).as("an archive that the JVM declines is deleted").exists();
    assertThat(archivedClasses(archive))
        .contains(
            "picocli.CommandLine app_loader",
            "org.duckdb.DuckDBAppender app_loader",
            "org.sqlite.core.NativeDB app_loader")
        .contains("s3.model.PutObjectRequest app_loader", "dev.fdl.cli.rows.SqlRunner app_loader");

    // A heap this large cannot use it, which is no reason to drop it.
    assertThat(cli.withEnv("FDL_JAVA_OPTS", "-Xmx40g").run("--version")).isEqualTo(version);
    assertThat(archive).exists();
    assertThat(javaOptions(cli.withEnv("FDL_JAVA_OPTS", "-Xshare:off"))).doesNotContain(".jsa");

    // An upgrade may leave every jar's size and date as they were.
    String build = Files.readString(lib.resolve("build-id"));
    Files.writeString(lib.resolve("build-id"), "0123456789abcdef0123\n");
    assertThat(javaOptions(cli)).doesNotContain("SharedArchiveFile");
    Files.writeString(lib.resolve("build-id"), build);

    Files.write(archive, Arrays.copyOf(whole, whole.length / 5));
    Files.setLastModifiedTime(archive, FileTime.from(Instant.now().plusSeconds(1)));
    assertDropped(archive);

    // These pass the launcher, and the JVM declines them.
    Files.setLastModifiedTime(Files.write(archive, new byte[9999]), FileTime.fromMillis(0));
    assertDropped(archive);
    Files.setLastModifiedTime(Files.write(archive, whole), FileTime.fromMillis(0));
    Files.setLastModifiedTime(lib.resolve("fdl.jar"), FileTime.from(Instant.now()));
    assertDropped(archive);
  }

  @Test
  void anUnusableCacheFolderChangesNothing() throws IOException {
    Files.writeString(cache.getParent(), "a file");
    assertThat(cli.run("--version")).isEqualTo(version);
    assertThat(cli.withEnv("FDL_CLASS_ARCHIVE", "now").run("--version")).isEqualTo(version);
    assertThat(cli.withoutEnv("FDL_CACHE_DIR", "HOME").run("--version")).isEqualTo(version);
  }

  private void killAMaker() throws Exception {
    Process command = cli.withEnv("FDL_CLASS_ARCHIVE", "now").start("--version");
    await(() -> command.descendants().count() >= 2 && !cached("scratch").isEmpty());
    command.descendants().toList().forEach(ProcessHandle::destroyForcibly);
    assertThat(command.waitFor()).isZero();
    assertThat(command.getErrorStream().readAllBytes()).isEmpty();
  }

  private void assertDropped(Path archive) {
    assertThat(cli.run("--version")).isEqualTo(version);
    assertThat(archive).doesNotExist();
  }

  /** The command line of a command that waits for its input, and is killed before it can end. */
  private static String javaOptions(Cli cli) throws Exception {
    Process waiting = cli.start("sql", "lake", "-f", "-");
    try {
      await(() -> waiting.info().commandLine().orElse("").contains("fdl.jar"));
      return waiting.info().commandLine().orElseThrow();
    } finally {
      waiting.toHandle().destroyForcibly();
      waiting.waitFor();
    }
  }

  private String archivedClasses(Path archive) {
    return cli.withProgram(Path.of(System.getProperty("java.home"), "bin/java"))
        .run(
            "-XX:SharedArchiveFile=" + archive,
            "-XX:+PrintSharedArchiveAndExit",
            "-cp",
            lib + "/fdl.jar")
        .ok()
        .stdout();
  }

  private List<Path> cached(String kind) throws IOException {
    if (!Files.isDirectory(cache)) {
      return List.of();
    }
    try (var files = Files.list(cache)) {
      return files
          .filter(f -> f.toString().endsWith(kind) || f.getFileName().toString().startsWith(kind))
          .toList();
    }
  }

  private static void await(Callable<Boolean> condition) throws Exception {
    Instant deadline = Instant.now().plusSeconds(600);
    while (!condition.call()) {
      assertThat(Instant.now()).as("still waiting").isBefore(deadline);
      Thread.sleep(50);
    }
  }
}
