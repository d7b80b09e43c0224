package dev.fdl.packaging.build;

import dev.fdl.common.files.LocalFiles;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.time.Instant;
import java.util.spi.ToolProvider;

/** Packs {@code target/fdl} and {@code target/extras} for each platform that is asked for. */
public final class Archives {
  /** What fdl and its libraries use of the JDK. TLS needs jdk.crypto.ec before Java 22. */
  private static final String MODULES =
      "java.base,java.logging,java.management,java.naming,java.net.http,java.sql,java.xml,"
          + "jdk.crypto.ec,jdk.httpserver,jdk.unsupported,jdk.zipfs";

  private final Path root;
  private final Path target;
  private final String top;
  private final Instant date;
  private final Path duckDb;
  private final Path sqlite;

  private Archives(Path root, String version, Instant date, Path duckDb, Path sqlite) {
    this.root = root;
    this.target = root.resolve("packaging/target");
    this.top = "fdl-" + version;
    this.date = date;
    this.duckDb = duckDb;
    this.sqlite = sqlite;
  }

  /** Takes the checkout, version, date, the two drivers' jars, and the archives' labels. */
  public static void main(String[] arguments) throws IOException {
    try (FileSystem duckDb = FileSystems.newFileSystem(Path.of(arguments[3]));
        FileSystem sqlite = FileSystems.newFileSystem(Path.of(arguments[4]))) {
      Archives archives =
          new Archives(
              Path.of(arguments[0]),
              arguments[1],
              Instant.parse(arguments[2]),
              duckDb.getPath("/"),
              sqlite.getPath("/org/sqlite/native"));
      for (int i = 5; i < arguments.length; i++) {
        archives.write(arguments[i]);
      }
    }
  }

  private void write(String label) throws IOException {
    Contents contents = common();
    if (label.equals("portable")) {
      for (Platform platform : Platform.values()) {
        addLibraries(contents, platform, "sqlite/" + platform.sqliteLibrary);
      }
    } else {
      Platform platform = Platform.of(label.replace("-jre", ""));
      addLibraries(contents, platform, platform.sqliteLibrary.replaceAll(".*/", ""));
    }
    boolean windows = label.startsWith("windows");
    if (windows || label.equals("portable")) {
      contents.add("bin/fdl.cmd", target.resolve("extras/bin/fdl.cmd"));
    }
    if (label.endsWith("-jre")) {
      contents.addTree("jre/", linkRuntime(), ".*");
    }
    Path part = target.resolve("archive.part");
    if (windows) {
      contents.writeZip(part, top, date);
    } else {
      contents.writeTarGz(part, top, date);
    }
    LocalFiles.move(part, target.resolve(top + "-" + label + (windows ? ".zip" : ".tar.gz")));
  }

  private Contents common() throws IOException {
    Contents contents = new Contents();
    contents.addTree(
        "", target.resolve("fdl"), "bin/fdl|lib/(build-id|.*\\.jar|arrow_cdata_jni/.*)");
    contents.addTree("", target.resolve("extras"), "share/.*|THIRD-PARTY-NOTICES.txt");
    contents.addTree("docs/", root.resolve("docs"), ".*\\.(md|png|svg)");
    contents.add("README.md", root.resolve("README.md"));
    contents.add("LICENSE", root.resolve("LICENSE"));
    return contents;
  }

  private void addLibraries(Contents contents, Platform platform, String sqliteName) {
    contents.add("lib/" + platform.duckDbLibrary, duckDb.resolve(platform.duckDbLibrary));
    contents.add("lib/" + sqliteName, sqlite.resolve(platform.sqliteLibrary));
  }

  private Path linkRuntime() throws IOException {
    Path jre = target.resolve("jre");
    LocalFiles.deleteTree(jre);
    String[] options = {
      "--add-modules", MODULES, "--no-header-files", "--no-man-pages", "--output", jre.toString()
    };
    ToolProvider jlink =
        ToolProvider.findFirst("jlink")
            .orElseThrow(() -> new IOException("This Java has no jlink. Build with a full JDK."));
    if (jlink.run(System.out, System.err, options) != 0) {
      throw new IOException("jlink failed. Some systems ship the jmods it needs as a package.");
    }
    return jre;
  }
}
