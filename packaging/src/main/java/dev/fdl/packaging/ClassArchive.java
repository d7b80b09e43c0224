package dev.fdl.packaging;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import dev.fdl.common.files.LocalFiles;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Makes the archive of parsed classes with which the JVM starts fdl, in a process of its own.
 *
 * <p>An archive appears by one rename, after a JVM has accepted it. Its name starts with the hash
 * of the jars: the JVM compares only their sizes and dates, which two builds can share.
 */
final class ClassArchive {
  private static final int KEPT = 6;
  private static final String TRAINING = "dev.fdl.cli.Training";

  private ClassArchive() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Path archive = Path.of(arguments[0]);
    Path folder = LocalFiles.parent(archive);
    try (FileChannel lock = FileChannel.open(folder.resolve("lock"), CREATE, WRITE)) {
      lock.lock();
      if (Files.exists(archive) || !isOfThisBuild(archive)) {
        return;
      }
      // A killed run leaves its folder, where its child may still write, so each run takes a new
      // one.
      for (Path left : LocalFiles.children(folder)) {
        if (left.getFileName().toString().startsWith("scratch")) {
          LocalFiles.deleteTree(left);
        }
      }
      Path scratch = Files.createTempDirectory(folder, "scratch");
      try {
        Path made = make(scratch);
        if (isOfThisBuild(archive)) {
          LocalFiles.sync(made);
          // This deletes the archives of earlier builds for the same install and Java.
          keepNewest(folder, archive.getFileName().toString().replaceFirst("^\\p{XDigit}+", ""), 0);
          // The launcher trusts only an archive that is no newer than its seal.
          Files.writeString(archive.resolveSibling(archive.getFileName() + ".seal"), "\n");
          LocalFiles.move(made, archive);
        }
      } catch (IOException e) {
        if (isOfThisBuild(archive)) {
          Startup.postpone(archive, Duration.ofHours(6));
        }
        throw e;
      } finally {
        LocalFiles.deleteTree(scratch);
        keepNewest(folder, ".jsa", KEPT);
        keepNewest(folder, ".seal", 10 * KEPT);
        keepNewest(folder, ".retry", 10 * KEPT);
      }
    }
  }

  private static Path make(Path scratch) throws IOException, InterruptedException {
    run(scratch, "-XX:TieredStopAtLevel=1", "-XX:DumpLoadedClassList=classes", TRAINING);
    // Java 25's AOT cache starts slower: it loads every class at every start, or holds no lambda.
    run(
        scratch,
        "-Xshare:dump",
        "-XX:SharedClassListFile=classes",
        "-XX:SharedArchiveFile=archive");
    run(scratch, "-Xshare:on", "-XX:SharedArchiveFile=archive", "dev.fdl.cli.Main", "--version");
    Path made = scratch.resolve("archive");
    // The JVM makes it read-only, which stops a sync, and on Windows a delete.
    made.toFile().setWritable(true);
    return made;
  }

  private static void run(Path scratch, String... arguments)
      throws IOException, InterruptedException {
    Path log = LocalFiles.parent(scratch).resolve("log");
    Process process = java(scratch, arguments).redirectOutput(log.toFile()).start();
    process.getOutputStream().close();
    if (!process.waitFor(15, TimeUnit.MINUTES)) {
      process.destroyForcibly();
    }
    if (process.waitFor() != 0) {
      throw new IOException("Java failed: see " + log);
    }
  }

  /** This Java and class path, with none of the user's streams, options or credentials. */
  static ProcessBuilder java(Path folder, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:-UsePerfData", "-XX:+UseSerialGC", "-Xmx1g"));
    command.addAll(List.of("-Dfile.encoding=UTF-8", "-Djava.io.tmpdir=" + folder));
    command.add("-Dorg.sqlite.lib.path=" + System.getProperty("org.sqlite.lib.path"));
    command.addAll(List.of("-cp", jar().toString()));
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().keySet().removeIf(name -> !isNeededByJava(name));
    builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    builder.environment().put("AWS_CONFIG_FILE", "none");
    builder.environment().put("AWS_SHARED_CREDENTIALS_FILE", "none");
    return builder.redirectErrorStream(true).redirectOutput(Redirect.DISCARD);
  }

  private static boolean isNeededByJava(String variable) {
    return variable.matches("(?i)LANG|LC_.*|PATH|LD_LIBRARY_PATH|SystemRoot");
  }

  /** False once fdl has been upgraded or removed under this process. */
  private static boolean isOfThisBuild(Path archive) throws IOException {
    Path id = jar().resolveSibling("build-id");
    return Files.exists(id)
        && archive.getFileName().toString().startsWith(Files.readString(id).strip());
  }

  private static Path jar() {
    return Path.of(System.getProperty("java.class.path")).toAbsolutePath();
  }

  private static void keepNewest(Path folder, String suffix, int count) {
    List<File> files = new ArrayList<>(List.of(requireNonNull(folder.toFile().listFiles())));
    files.removeIf(file -> !file.getName().endsWith(suffix));
    files.sort(Comparator.comparingLong(File::lastModified).reversed());
    for (File old : files.subList(Math.min(count, files.size()), files.size())) {
      old.delete();
    }
  }

  /** No command starts to make the archive before this file's modification time. */
  static Path retryFile(Path archive) {
    return archive.resolveSibling(archive.getFileName() + ".retry");
  }

  /** The folder is private, since whoever can write an archive can run code as its user. */
  static void createFolder(Path archive) throws IOException {
    if (File.separatorChar == '/') {
      Files.createDirectories(
          LocalFiles.parent(archive),
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    } else {
      Files.createDirectories(LocalFiles.parent(archive));
    }
  }
}
