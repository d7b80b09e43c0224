package dev.fdl.packaging.build;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;

/** The files of an archive. Their order, dates, owners and modes never depend on the machine. */
final class Contents {
  private final SortedMap<String, Path> files = new TreeMap<>();

  void add(String name, Path file) {
    files.put(name, file);
  }

  /** Adds the files below a folder whose names, relative to it, match a pattern. */
  void addTree(String prefix, Path folder, String pattern) throws IOException {
    try (var tree = Files.walk(folder)) {
      for (Path file : tree.filter(Files::isRegularFile).toList()) {
        String name = folder.relativize(file).toString().replace('\\', '/');
        if (name.matches(pattern)) {
          add(prefix + name, file);
        }
      }
    }
  }

  void writeTarGz(Path archive, String top, Instant date) throws IOException {
    try (var tar = new TarArchiveOutputStream(new GZIPOutputStream(open(archive), 1 << 16))) {
      tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
      for (Map.Entry<String, Path> file : files.entrySet()) {
        TarArchiveEntry entry = new TarArchiveEntry(top + "/" + file.getKey());
        entry.setSize(Files.size(file.getValue()));
        entry.setModTime(date.toEpochMilli());
        entry.setMode(modeOf(file.getKey()));
        tar.putArchiveEntry(entry);
        Files.copy(file.getValue(), tar);
        tar.closeArchiveEntry();
      }
    }
  }

  void writeZip(Path archive, String top, Instant date) throws IOException {
    try (var zip = new ZipArchiveOutputStream(open(archive))) {
      for (Map.Entry<String, Path> file : files.entrySet()) {
        ZipArchiveEntry entry = new ZipArchiveEntry(top + "/" + file.getKey());
        entry.setTime(date.toEpochMilli());
        entry.setUnixMode(modeOf(file.getKey()));
        zip.putArchiveEntry(entry);
        Files.copy(file.getValue(), zip);
        zip.closeArchiveEntry();
      }
    }
  }

  @SuppressWarnings("OctalInteger")
  private static int modeOf(String name) {
    return name.matches("bin/fdl|jre/bin/.*|jre/lib/(jspawnhelper|jexec)") ? 0100755 : 0100644;
  }

  private static OutputStream open(Path archive) throws IOException {
    return new BufferedOutputStream(Files.newOutputStream(archive), 1 << 16);
  }
}
