package dev.fdl.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.Progress;
import dev.fdl.common.text.Text;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.HexFormat;

/**
 * Results go to stdout; notes and progress to stderr. Control characters in them are spelled out,
 * since a version's text comes from whoever can write to the repository.
 */
final class Terminal {
  /** Standard output is closed or full. */
  static final class OutputFailed extends UncheckedIOException {
    private static final long serialVersionUID = 1L;

    OutputFailed(IOException cause) {
      super(cause.getMessage(), cause);
    }
  }

  /** With its ANSI code. */
  enum Colour {
    NONE(""),
    RED("\u001b[31m"),
    GREEN("\u001b[32m");

    private final String code;

    Colour(String code) {
      this.code = code;
    }
  }

  record Span(Colour colour, String text) {}

  private final Writer out;
  private final PrintWriter err;
  private final OutputStream rawErr;
  private final boolean outIsScreen;
  private final boolean errIsScreen;
  private final ProgressLine progress;
  private final Waits waits = new Waits(this::noteWait);
  private volatile boolean isWriting;

  Terminal(OutputStream out, OutputStream err, boolean outIsScreen, boolean errIsScreen) {
    this.out = new BufferedWriter(new OutputStreamWriter(out, UTF_8), 1 << 16);
    this.err = new PrintWriter(new OutputStreamWriter(err, UTF_8));
    this.rawErr = err;
    this.outIsScreen = outIsScreen;
    this.errIsScreen = errIsScreen;
    this.progress = new ProgressLine(this.err, errIsScreen, System::nanoTime);
  }

  /** Java cannot tell which stream is a terminal, so the launcher says. */
  static Terminal system() {
    return new Terminal(
        new FileOutputStream(FileDescriptor.out),
        new FileOutputStream(FileDescriptor.err),
        Boolean.getBoolean("fdl.stdout.terminal"),
        Boolean.getBoolean("fdl.stderr.terminal"));
  }

  /** Prints lines of a result; nothing if the text is empty. */
  void result(String text) {
    if (!text.isEmpty()) {
      write(safe(text) + "\n");
    }
  }

  /** Prints one line, which has colours only on a screen. */
  void result(String start, Span... spans) {
    StringBuilder line = new StringBuilder(safe(start));
    for (Span span : spans) {
      boolean plain = !outIsScreen || span.colour() == Colour.NONE;
      line.append(plain ? safe(span.text()) : span.colour().code + safe(span.text()) + "\u001b[0m");
    }
    write(line + "\n");
  }

  /** Prints data exactly as it is, unless it would reach a screen. */
  void data(String text) {
    write(outIsScreen ? safe(text) : text);
  }

  private void write(String text) {
    progress.clear();
    isWriting = true;
    try {
      out.write(text);
    } catch (IOException e) {
      throw new OutputFailed(e);
    } finally {
      isWriting = false;
    }
  }

  /** While a pager holds the output up, the wait is for the user. */
  private void noteWait(String text) {
    if (!isWriting) {
      progress.note(text);
    }
  }

  Waits waits() {
    return waits;
  }

  void note(String text) {
    progress.clear();
    try {
      out.flush();
    } catch (IOException reportedByFinish) {
      // The note may be the one that tells of this.
    }
    err.print(safe(text) + "\n");
    err.flush();
  }

  boolean isOnScreen() {
    return outIsScreen || errIsScreen;
  }

  /** Clears the screen's last line, before another program writes there. */
  void handOver() {
    progress.clear();
  }

  /** Copies another program's output to stderr as it is. */
  void relay(InputStream output) {
    try {
      output.transferTo(rawErr);
    } catch (IOException closed) {
      // The program's status tells whether it failed.
    }
  }

  /** For results that must not mix with those on stdout. */
  Terminal onStderr() {
    return new Terminal(rawErr, rawErr, errIsScreen, false);
  }

  Progress progress() {
    return progress;
  }

  PrintWriter helpWriter() {
    return new PrintWriter(out);
  }

  /** Sends what has been printed so far. */
  void finish() {
    waits.stop();
    progress.clear();
    try {
      out.flush();
    } catch (IOException e) {
      throw new OutputFailed(e);
    }
  }

  /** For text that must not start a line of its own, such as a name. */
  static String oneLine(String text) {
    return Text.oneLine(safe(text));
  }

  /** Writes each control character as an escape that is also valid inside a JSON string. */
  static String safe(String text) {
    StringBuilder safe = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      boolean reorders = (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
      if (reorders || (Character.isISOControl(c) && c != '\n' && c != '\t')) {
        safe.append("\\u").append(HexFormat.of().toHexDigits(c));
      } else {
        safe.append(c);
      }
    }
    return safe.toString();
  }
}
