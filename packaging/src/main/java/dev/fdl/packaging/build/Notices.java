package dev.fdl.packaging.build;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Appends the licence and notice files of the shipped jars to a file, each text once. */
public final class Notices {
  private static final String NOTICE = "(?i)(.*/)?[^/]*(licen[cs]e|notice)[^/]*(?<!\\.class)";

  private Notices() {}

  /** Takes the folder of jars and the file. */
  public static void main(String[] arguments) throws IOException {
    Map<String, Set<String>> jarsByText = new LinkedHashMap<>();
    try (var files = Files.list(Path.of(arguments[0]))) {
      for (Path jar : files.filter(file -> file.toString().endsWith(".jar")).sorted().toList()) {
        collect(jar, jarsByText);
      }
    }
    Path file = Path.of(arguments[1]);
    StringBuilder notices = new StringBuilder(Files.readString(file));
    jarsByText.forEach(
        (text, jars) ->
            notices.append(
                "\n%s\nFrom %s\n\n%s\n"
                    .formatted("=".repeat(80), String.join(",\n  ", jars), text)));
    Files.writeString(file, notices);
  }

  private static void collect(Path jar, Map<String, Set<String>> jarsByText) throws IOException {
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        if (entry.getName().matches(NOTICE)) {
          String text = new String(zip.getInputStream(entry).readAllBytes(), UTF_8);
          jarsByText
              .computeIfAbsent(text.replace("\r\n", "\n").strip(), unused -> new TreeSet<>())
              .add(jar.getFileName().toString());
        }
      }
    }
  }
}
