package dev.fdl.build;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.fdl.common.files.LocalFiles;
import dev.fdl.testing.Cli;
import dev.fdl.testing.Duck;
import dev.fdl.testing.Project;
import dev.fdl.testing.TestLake;
import dev.fdl.vgi.Analyst;
import dev.fdl.vgi.NeedsVgi;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarFile;
import java.util.spi.ToolProvider;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Installs, packages and publishes fdl from a clone, deletes the clone, and uses what is left. */
class DistributionTest {
  private static final String MAIN_JOB =
      """
      set -e
      "$0" init towns
      "$0" checkout towns work.sqlite
      "$0" sql work.sqlite "CREATE TABLE towns AS SELECT 'Zürich' AS name"
      "$0" commit work.sqlite -m 'Add towns'
      "$0" sql towns --ref v1 --csv 'FROM towns'
      """;

  @TempDir static Path folder;
  private static Path prefix;
  private static Path unpacked;
  private static Path unpackedWithJre;
  private static Path portable;
  private static Path mavenRepository;

  @BeforeAll
  static void buildFromAClone() throws IOException {
    Path clone = folder.resolve("my clone");
    prefix = folder.resolve("my prefix");
    mavenRepository = folder.resolve("maven");
    Checkout.cloneTo(clone, folder.resolve("origin"));
    Checkout.linkMavenRepository(mavenRepository);

    program(clone, "scripts/install").run(prefix.toString()).ok();
    List<String> archives =
        program(clone, "scripts/package").run("jre", "portable").ok().stdout().lines().toList();
    Path withJre = Path.of(archives.get(0));
    portable = unpack(Path.of(archives.get(1)), "anywhere");
    unpacked = unpack(Path.of(withJre.toString().replace("-jre.tar", ".tar")), "l'été 2026");
    unpackedWithJre = unpack(withJre, "with Java");
    maven(clone, "-Dmaven.test.skip=true", "-pl", "fdl-stores", "-am", "install");

    LocalFiles.deleteTree(clone);
    LocalFiles.deleteTree(folder.resolve("origin"));
  }

  /** JUnit warns of each link that leaves its folder. */
  @AfterAll
  static void removeLinks() {
    program(folder, "rm").run("-rf", "maven").ok();
  }

  @Test
  void theInstallOutlivesItsClone() throws IOException {
    assertPublished(shell().run("-c", MAIN_JOB, prefix + "/bin/fdl"));
    assertThat(prefix.resolve("bin/fdl")).isSymbolicLink();
    assertThat(prefix.resolve("share/man/man1/fdl-commit.1"))
        .content()
        .contains(".TH FDL-COMMIT 1", "\\-\\-no\\-push");
  }

  @Test
  void theInstallerLeavesAnotherProgramAlone() throws IOException {
    Path other = Files.createDirectories(folder.resolve("taken/bin")).resolve("fdl");
    Files.writeString(other, "another fdl");
    Cli.Result refused = program(Project.root(), "scripts/install").run(folder + "/taken");
    assertThat(refused.exitCode()).isEqualTo(1);
    assertThat(refused.stderr()).contains("is another program");
    assertThat(other).hasContent("another fdl");
  }

  @Test
  void theArchiveRunsFromAReadOnlyMountWithANoexecTempFolder() throws IOException {
    Path temp = Files.createDirectory(folder.resolve("temp"));
    Cli unshare =
        shell()
            .withProgram(Path.of("env"))
            .withEnv("TMPDIR", temp.toString())
            .withEnv("INSTALL", unpacked.toString());
    String mounts =
        """
        set -e
        mount --bind "$INSTALL" "$INSTALL"
        mount -o remount,bind,ro "$INSTALL"
        mount -t tmpfs -o noexec none "$TMPDIR"
        cp /bin/true "$TMPDIR"
        if "$TMPDIR/true" || touch "$INSTALL/lib/new"; then exit 1; fi
        """;
    assumeTrue(
        unshare.run("unshare", "-rm", "sh", "-c", mounts).exitCode() == 0,
        "This system gives no mount namespace");
    Path link = Files.createSymbolicLink(folder.resolve("link"), unpacked.resolve("bin/fdl"));
    assertPublished(unshare.run("unshare", "-rm", "sh", "-c", mounts + MAIN_JOB, link.toString()));
  }

  @Test
  void theJreArchiveNeedsNoJava() throws IOException {
    Cli withoutJava = shell().withEnv("JAVA_HOME", "/nowhere").withEnv("PATH", "/nowhere");
    assertPublished(withoutJava.run("-c", MAIN_JOB, unpackedWithJre + "/bin/fdl"));
  }

  @Test
  @NeedsVgi
  void theJreArchiveServesVgiWithANoexecTempFolder(@TempDir Path temp) throws IOException {
    String mount = "mount -t tmpfs -o noexec none " + temp;
    assumeTrue(
        program(folder, "env").run("unshare", "-rm", "sh", "-c", mount).exitCode() == 0,
        "This system gives no mount namespace");
    try (TestLake lake = TestLake.in(Files.createDirectory(folder.resolve("vgi")))) {
      lake.sql("CREATE TABLE t AS SELECT 7 AS n").commit("One row");
      String location =
          "FDL_CLASS_ARCHIVE=off FDL_EXTENSION_DIR='%s' TMPDIR=%s unshare -rm sh -c '%s && exec \"$@\"' sh '%s/bin/fdl' vgi '%s'"
              .formatted(
                  Duck.extensionDir().orElseThrow(), temp, mount, unpackedWithJre, lake.root());
      try (Duck duck = Analyst.attach(location)) {
        assertThat(duck.one("FROM towns.t AT (VERSION => 1)")).isEqualTo("7");
        duck.run("FROM vgi_worker_pool_flush()");
      }
    }
  }

  @Test
  void thePortableArchiveFindsThisPlatformsLibraries() throws IOException {
    assertPublished(shell().run("-c", MAIN_JOB, portable + "/bin/fdl"));
    assertThat(portable.resolve("lib/sqlite/Windows/x86_64/sqlitejdbc.dll")).exists();
  }

  @Test
  void theJreHasEveryModuleThatFdlUses() throws IOException {
    List<String> arguments =
        new ArrayList<>(List.of("--ignore-missing-deps", "--print-module-deps"));
    Checkout.children(unpackedWithJre.resolve("lib")).stream()
        .filter(jar -> jar.getFileName().toString().startsWith("fdl"))
        .forEach(jar -> arguments.add(jar.toString()));
    StringWriter used = new StringWriter();
    PrintWriter out = new PrintWriter(used, true);
    ToolProvider jdeps = ToolProvider.findFirst("jdeps").orElseThrow();
    assertThat(jdeps.run(out, out, arguments.toArray(String[]::new))).as("%s", used).isZero();
    assertThat(Files.readString(unpackedWithJre.resolve("jre/release")).split("[\\s\"]"))
        .contains(used.toString().strip().split(","));
  }

  @Test
  void bashCompletesCommandsAndOptions() throws IOException {
    String complete =
        """
        . "$0"
        for COMP_LINE in 'fdl chec' 'fdl commit --no-p'; do
          COMP_WORDS=($COMP_LINE) COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
          _complete_fdl
          echo "${COMPREPLY[@]}"
        done
        """;
    String script = prefix + "/share/bash-completion/completions/fdl";
    assertThat(program(folder, "bash").run("-c", complete, script).ok().stdout())
        .isEqualTo("checkout check\n--no-push\n");
  }

  @Test
  void theNoticesNameEveryLibrary() throws IOException {
    String notices = Files.readString(unpacked.resolve("THIRD-PARTY-NOTICES.txt"));
    assertThat(Checkout.children(unpacked.resolve("lib")))
        .map(file -> file.getFileName().toString())
        .filteredOn(name -> name.endsWith(".jar") && !name.startsWith("fdl"))
        .hasSizeGreaterThan(10)
        .allSatisfy(
            jar ->
                assertThat(notices.contains(":" + jar.replaceFirst("-\\d+\\..*", ":")))
                    .as(jar)
                    .isTrue());
    assertThat(notices).contains("Stichting DuckDB Foundation", "Apache License", "Amazon.com");
  }

  @Test
  void librariesHaveModuleNamesSourcesAndJavadoc() throws IOException {
    for (String[] library : new String[][] {{"core", "Repo"}, {"stores", "stores/Stores"}}) {
      try (JarFile jar = artifact(library[0], "");
          JarFile sources = artifact(library[0], "-sources");
          JarFile javadoc = artifact(library[0], "-javadoc")) {
        assertThat(jar.getManifest().getMainAttributes().getValue("Automatic-Module-Name"))
            .isEqualTo("dev.fdl." + library[0]);
        assertThat(sources.getEntry("dev/fdl/" + library[1] + ".java")).isNotNull();
        assertThat(javadoc.stream().map(ZipEntry::getName))
            .contains("dev/fdl/" + library[1] + ".html")
            .noneMatch(name -> name.contains("internal/"));
      }
    }
  }

  @Test
  void theSampleProjectCommitsAVersionAndChoosesItsOwnLogging() throws IOException {
    Path sample = folder.resolve("sample");
    Checkout.copySources(Project.root().resolve("examples/library"), sample);
    // Debug output lists the class path.
    String output = maven(sample, "-X", "compile", "exec:java");
    assertThat(
            output
                .lines()
                .filter(
                    line -> line.matches(".*Adding project dependency.*(slf4j|log4j|logback).*")))
        .map(line -> line.replaceFirst(".*: (\\S+) to classpath", "$1"))
        .containsExactlyInAnyOrder("slf4j-api", "slf4j-jdk14");
    assertThat(output.lines()).contains("Committed v1: Add towns");
    assertThat(Cli.in(sample).run("log", "target/towns").ok().stdout()).contains("Add towns");
  }

  private static void assertPublished(Cli.Result mainJob) {
    assertThat(mainJob.ok().stdout()).contains("Pushed v1").endsWith("name\nZürich\n");
    assertThat(mainJob.stderr()).doesNotContainIgnoringCase("warning");
  }

  private static JarFile artifact(String module, String suffix) throws IOException {
    String version = unpacked.getFileName().toString().replace("fdl-", "");
    String path = "dev/fdl/fdl-%1$s/%2$s/fdl-%1$s-%2$s%3$s.jar".formatted(module, version, suffix);
    return new JarFile(mavenRepository.resolve(path).toFile());
  }

  private static Path unpack(Path archive, String name) throws IOException {
    Path into = Files.createDirectory(folder.resolve(name));
    program(into, "tar").run("-xzf", archive.toString()).ok();
    assertThat(Checkout.children(into)).hasSize(1);
    return Checkout.children(into).get(0);
  }

  private static String maven(Path project, String... arguments) {
    List<String> all = new ArrayList<>(List.of("-B", "-Dstyle.color=never"));
    all.addAll(List.of(arguments));
    return program(project, "mvn").run(all.toArray(String[]::new)).ok().stdout();
  }

  private static Cli shell() throws IOException {
    return program(Files.createTempDirectory(folder, "job"), "/bin/sh");
  }

  private static Cli program(Path in, String name) {
    return Cli.in(in)
        .withProgram(name.startsWith("scripts/") ? in.resolve(name) : Path.of(name))
        .withEnv("FDL_CLASS_ARCHIVE", "off")
        .withEnv(
            "MAVEN_OPTS",
            System.getenv().getOrDefault("MAVEN_OPTS", "")
                + " -XX:TieredStopAtLevel=1 -Dmaven.repo.local="
                + mavenRepository)
        .withTimeout(Duration.ofMinutes(15));
  }
}
