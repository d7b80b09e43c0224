package dev.fdl.common.errors;

import dev.fdl.store.StoreException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;

/** Turns the JDK's terse I/O failures into a cause and a next step. */
public final class Failures {
  private static final String FREE_SPACE = "Free some space on that disk, then run it again.";
  private static final String ALLOW = "Check the permissions, and that the disk is writable.";

  private Failures() {}

  public static StoreException explain(IOException failure) {
    if (failure instanceof StoreException explained) {
      return explained;
    }
    String text = Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    if (failure instanceof AccessDeniedException) {
      return new StoreException.Denied("Permission denied: " + text, ALLOW, failure);
    }
    if (failure instanceof NoSuchFileException) {
      return new StoreException("No such file or folder: " + text, "Check the path.", failure);
    }
    if (failure instanceof FileAlreadyExistsException) {
      return new StoreException("A file is in the way: " + text, "Check the path.", failure);
    }
    return new StoreException(text, hintFor(text), failure);
  }

  public static boolean isFullDisk(String complaint) {
    return Stream.of("no space left", "disk is full", "quota", "file too large")
        .anyMatch(complaint.toLowerCase(Locale.ROOT)::contains);
  }

  /** A next step for an operating system's or a database's complaint about a file. */
  public static String hintFor(String complaint) {
    String text = complaint.toLowerCase(Locale.ROOT);
    if (isFullDisk(text)) {
      return FREE_SPACE;
    }
    if (text.contains("disk i/o error")) {
      return "SQLite says this when a disk is full, too. Check the free space and the disk, then run it again.";
    }
    if (Stream.of("read-only", "readonly", "permission denied", "not permitted", "unable to open")
        .anyMatch(text::contains)) {
      return ALLOW;
    }
    if (text.contains("database is locked")) {
      return "End the open transaction in DuckDB, then run it again.";
    }
    return "Fix that cause, then run it again.";
  }
}
