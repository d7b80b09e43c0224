package dev.fdl.packaging;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.testing.Cli;
import dev.fdl.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs a copy of the distribution that starts {@link Probe}, from an awkward path. */
class LauncherTest {
  private static final Path BUILT_LIB = Project.distribution().resolve("lib");

  @TempDir static Path folder;
  private static Path launcher;
  private static Cli cli;

  @BeforeAll
  static void install() throws IOException {
    Path home = folder.resolve("l'été 2026");
    launcher = Files.createDirectories(home.resolve("bin")).resolve("fdl");
    Files.copy(Project.distribution().resolve("bin/fdl"), launcher, COPY_ATTRIBUTES);
    Path lib = Files.createDirectory(home.resolve("lib"));
    for (String name : builtFiles()) {
      Files.copy(BUILT_LIB.resolve(name), lib.resolve(name));
    }
    Manifest manifest = builtManifest();
    var attributes = manifest.getMainAttributes();
    var probeClasses = Probe.class.getProtectionDomain().getCodeSource().getLocation();
    attributes.putValue("Main-Class", Probe.class.getName());
    attributes.putValue("Class-Path", attributes.getValue("Class-Path") + " " + probeClasses);
    Files.move(lib.resolve("fdl.jar"), lib.resolve("start.jar"));
    attributes.putValue("Class-Path", attributes.getValue("Class-Path") + " start.jar");
    new JarOutputStream(Files.newOutputStream(lib.resolve("fdl.jar")), manifest).close();
    cli = Cli.in(folder).withProgram(launcher);
  }

  @Test
  void classPathNamesExactlyTheShippedJars() throws IOException {
    String classPath = builtManifest().getMainAttributes().getValue("Class-Path");
    assertThat(builtFiles())
        .filteredOn(name -> name.endsWith(".jar") && !name.equals("fdl.jar"))
        .containsExactlyInAnyOrder(classPath.split(" "))
        .noneMatch(name -> name.contains("junit") || name.endsWith("-tests.jar"));
  }

  @Test
  void passesArgumentsUnchangedThroughAChainOfLinks() throws IOException {
    Path absolute = Files.createSymbolicLink(folder.resolve("absolute"), launcher);
    Path relative = Files.createDirectory(folder.resolve("my bin")).resolve("fdl");
    Files.createSymbolicLink(relative, relative.getParent().relativize(absolute));
    assertThat(cli.withProgram(relative).run("echo", "a  b", "", "*", "@x", "$HOME"))
        .isEqualTo(new Cli.Result(0, "[echo, a  b, , *, @x, $HOME]", ""));
  }

  @ParameterizedTest
  @CsvSource({"LANG,''", "LANG,C", "LC_ALL,POSIX", "LANG,xx_XX.UTF-8", "LANG,C.UTF-8"})
  void readsAccentedPathsInAnyLocale(String variable, String locale) throws IOException {
    Files.writeString(folder.resolve("Zürich 東京"), "café");
    Cli localized = cli.withoutEnv("LANG", "LC_ALL", "LC_CTYPE").withEnv(variable, locale);
    assertThat(localized.run("read", "Zürich 東京").ok().stdout()).isEqualTo("café");
  }

  @ParameterizedTest
  @CsvSource({"jdbc:duckdb:,DuckDB", "jdbc:sqlite::memory:,SQLite"})
  void driversNeedNoTempFolder(String url, String product) {
    Cli withoutTemp = cli.withEnv("FDL_JAVA_OPTS", "-Djava.io.tmpdir=missing");
    assertThat(withoutTemp.run("connect", url).ok().stdout()).isEqualTo(product);
  }

  @Test
  void takesJavaOptionsEvenForAnotherCollector() {
    Cli tuned = cli.withEnv("FDL_JAVA_OPTS", "-XX:+UseParallelGC -Dcolour=red");
    assertThat(tuned.run("property", "colour").ok().stdout()).isEqualTo("red");
  }

  @Test
  void jvmWarningsGoToStderr() {
    Cli.Result result = cli.withEnv("FDL_JAVA_OPTS", "-Xmx64m -Xmn128m").run("echo").ok();
    assertThat(result.stdout()).isEqualTo("[echo]");
    assertThat(result.stderr()).contains("[warning]");
  }

  @Test
  void javaReplacesTheShellSoSignalsReachIt() throws Exception {
    Process process = cli.start("pid");
    assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
        .isEqualTo(String.valueOf(process.pid()));
    assertThat(process.waitFor()).isZero();
  }

  @Test
  void findsJavaOnThePath() {
    Cli onPath =
        cli.withoutEnv("JAVA_HOME").withEnv("PATH", System.getProperty("java.home") + "/bin");
    assertThat(onPath.run("echo")).isEqualTo(new Cli.Result(0, "[echo]", ""));
  }

  @Test
  void explainsMissingJava() {
    Cli.Result none = cli.withoutEnv("JAVA_HOME").withEnv("PATH", folder.toString()).run("echo");
    assertThat(none.exitCode()).isEqualTo(1);
    assertThat(none.stderr()).contains("Java was not found", "Install Java 17");

    Cli.Result wrong = cli.withEnv("JAVA_HOME", folder.toString()).run("echo");
    assertThat(wrong.exitCode()).isEqualTo(1);
    assertThat(wrong.stderr()).contains("JAVA_HOME is " + folder, "no bin/java");
  }

  @ParameterizedTest
  @CsvSource({"1.8", "16"})
  void explainsOldJava(String version) {
    Cli.Result old = cli.run("on-java", version);
    assertThat(old.exitCode()).isEqualTo(1);
    assertThat(old.stderr()).contains("is version " + version, "needs 17 or later");
  }

  @Test
  void java8CanLoadTheFirstClass() throws IOException {
    try (JarFile jar = new JarFile(BUILT_LIB.resolve("fdl.jar").toFile())) {
      String first = builtManifest().getMainAttributes().getValue("Main-Class");
      byte[] header =
          jar.getInputStream(jar.getEntry(first.replace('.', '/') + ".class")).readNBytes(8);
      assertThat(header).endsWith(0, 52);
    }
  }

  @Test
  void honoursTmpdirUnlessAnOptionOverridesIt() {
    Cli moved = cli.withEnv("TMPDIR", folder.toString());
    assertThat(moved.run("property", "java.io.tmpdir").ok().stdout()).isEqualTo(folder.toString());
    Cli overridden = moved.withEnv("FDL_JAVA_OPTS", "-Djava.io.tmpdir=/");
    assertThat(overridden.run("property", "java.io.tmpdir").ok().stdout()).isEqualTo("/");
  }

  private static List<String> builtFiles() throws IOException {
    try (var files = Files.list(BUILT_LIB)) {
      return files.map(file -> file.getFileName().toString()).toList();
    }
  }

  private static Manifest builtManifest() throws IOException {
    try (JarFile jar = new JarFile(BUILT_LIB.resolve("fdl.jar").toFile())) {
      return jar.getManifest();
    }
  }
}
