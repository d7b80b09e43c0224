package dev.fdl.packaging;

import dev.fdl.common.files.LocalFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Runs before every command, so its usual path does next to nothing. */
public final class Startup {
  /** The archive that the launcher uses if it exists. Unset where none is wanted. */
  private static final String ARCHIVE = "fdl.archive";

  private Startup() {}

  public static void prepare() {
    String lib = System.getProperty("org.sqlite.lib.path");
    if (lib != null) {
      chooseNativeLibraries(lib);
    }
    String archive = System.getProperty(ARCHIVE);
    if (archive == null) {
      return;
    }
    boolean given = Boolean.getBoolean("fdl.archive.given");
    if (given && System.getProperty("java.vm.info", "").contains("sharing")) {
      return;
    }
    // The user's heap size may be why the JVM declined it, and then a new one would fare no better.
    if (given && Boolean.getBoolean("fdl.archive.sized")) {
      return;
    }
    try {
      request(Path.of(archive), given);
    } catch (IOException | RuntimeException onlySlower) {
      // A missing archive only slows the start, so it is no reason to fail or to warn.
    }
  }

  /** Points Arrow and SQLite at this platform's library, where the install has several. */
  private static void chooseNativeLibraries(String lib) {
    String processor = System.getProperty("os.arch").replace("amd64", "x86_64");
    File arrow = new File(new File(lib, "arrow_cdata_jni"), processor.replace("aarch", "aarch_"));
    System.setProperty("arrow.cdata.library.path", arrow.getPath());
    File all = new File(lib, "sqlite");
    if (all.isDirectory()) {
      String system = System.getProperty("os.name").split(" ", 2)[0];
      System.setProperty("org.sqlite.lib.path", new File(all, system + "/" + processor).getPath());
    }
  }

  private static void request(Path archive, boolean declined) throws IOException {
    if (declined) {
      // Java or a jar has changed in place, and an archive that the JVM declines only costs time.
      Files.deleteIfExists(archive);
    }
    if ("now".equals(System.getenv("FDL_CLASS_ARCHIVE"))) {
      ClassArchive.createFolder(archive);
      startMaker(archive, List.of()).onExit().join();
    } else if (isDue(archive)) {
      // The archive is made after the command, so that the two do not compete.
      Runtime.getRuntime().addShutdownHook(new Thread(() -> startInBackground(archive)));
    }
  }

  private static boolean isDue(Path archive) throws IOException {
    Path retry = ClassArchive.retryFile(archive);
    return !Files.exists(retry)
        || Files.getLastModifiedTime(retry).toInstant().isBefore(Instant.now());
  }

  private static void startInBackground(Path archive) {
    try {
      if (isDue(archive) && !Files.exists(archive)) {
        ClassArchive.createFolder(archive);
        postpone(archive, Duration.ofMinutes(10));
        startMaker(
            archive, new File("/usr/bin/nice").canExecute() ? List.of("/usr/bin/nice") : List.of());
      }
    } catch (IOException | RuntimeException onlySlower) {
      // The command is done, and the next one only starts more slowly.
    }
  }

  /** Keeps commands from starting to make the archive for a while. */
  static void postpone(Path archive, Duration delay) throws IOException {
    Path retry = Files.write(ClassArchive.retryFile(archive), new byte[0]);
    Files.setLastModifiedTime(retry, FileTime.from(Instant.now().plus(delay)));
  }

  private static Process startMaker(Path archive, List<String> prefix) throws IOException {
    ProcessBuilder maker =
        ClassArchive.java(
            LocalFiles.parent(archive),
            "-XX:TieredStopAtLevel=1",
            ClassArchive.class.getName(),
            archive.toAbsolutePath().toString());
    maker.command().addAll(0, prefix);
    Process process = maker.start();
    process.getOutputStream().close();
    return process;
  }
}
