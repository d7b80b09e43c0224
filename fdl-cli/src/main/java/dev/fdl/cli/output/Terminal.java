package dev.fdl.cli.output;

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
public final class Terminal {
  /** Standard output is closed or full. */
  public static final class OutputFailed extends UncheckedIOException {
    private static final long serialVersionUID = 1L;

    OutputFailed(IOException cause) {
      super(cause.getMessage(), cause);
    }
  }

  /** A colour of text, with its ANSI code. */
  public enum Colour {
    NONE(""),
    RED("\u001b[31m"),
    GREEN("\u001b[32m");

    private final String code;

    Colour(String code) {
      this.code = code;
    }
  }

  public record Span(Colour colour, String text) {}

  private final Writer out;
  private final PrintWriter err;
  private final OutputStream rawErr;
  private final boolean outIsScreen;
  private final boolean errIsScreen;
  private final ProgressLine progress;
  private final Waits waits = new Waits(this::noteWait);
  private volatile boolean isWriting;

  public Terminal(OutputStream out, OutputStream err, boolean outIsScreen, boolean errIsScreen) {
    this.out = new BufferedWriter(new OutputStreamWriter(out, UTF_8), 1 << 16);
    this.err = new PrintWriter(new OutputStreamWriter(err, UTF_8));
    this.rawErr = err;
    this.outIsScreen = outIsScreen;
    this.errIsScreen = errIsScreen;
    this.progress = new ProgressLine(this.err, errIsScreen, System::nanoTime);
  }

  /** Java cannot tell which stream is a terminal, so the launcher says. */
  public static Terminal system() {
    return new Terminal(
        new FileOutputStream(FileDescriptor.out),
        new FileOutputStream(FileDescriptor.err),
        Boolean.getBoolean("fdl.stdout.terminal"),
        Boolean.getBoolean("fdl.stderr.terminal"));
  }

  /** Prints lines of a result; nothing if the text is empty. */
  public void result(String text) {
    if (!text.isEmpty()) {
      write(safe(text) + "\n");
    }
  }

  /** Prints one line, which has colours only on a screen. */
  public void result(String start, Span... spans) {
    StringBuilder line = new StringBuilder(safe(start));
    for (Span span : spans) {
      boolean plain = !outIsScreen || span.colour() == Colour.NONE;
      line.append(plain ? safe(span.text()) : span.colour().code + safe(span.text()) + "\u001b[0m");
    }
    write(line + "\n");
  }

  /** Prints data exactly as it is, unless it would reach a screen. */
  public void data(String text) {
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

  /** A write that blocks is waiting for a pager, so DuckDB or the store is not to blame. */
  private void noteWait(String text) {
    if (!isWriting) {
      progress.note(text);
    }
  }

  public Waits waits() {
    return waits;
  }

  public void note(String text) {
    progress.clear();
    try {
      out.flush();
    } catch (IOException reportedByFinish) {
      // finish() reports this failure, and this note may be that report.
    }
    err.print(safe(text) + "\n");
    err.flush();
  }

  public boolean isOnScreen() {
    return outIsScreen || errIsScreen;
  }

  /** Clears the screen's last line, before another program writes there. */
  public void handOver() {
    progress.clear();
  }

  /** Copies another program's output to stderr as it is. */
  public void relay(InputStream output) {
    try {
      output.transferTo(rawErr);
    } catch (IOException closed) {
      // The program's status tells whether it failed.
    }
  }

  /** A terminal that prints results to stderr, which keeps stdout free for JSON. */
  public Terminal onStderr() {
    return new Terminal(rawErr, rawErr, errIsScreen, false);
  }

  public Progress progress() {
    return progress;
  }

  public PrintWriter helpWriter() {
    return new PrintWriter(out);
  }

  /** Sends what has been printed so far. */
  public void finish() {
    waits.stop();
    progress.clear();
    try {
      out.flush();
    } catch (IOException e) {
      throw new OutputFailed(e);
    }
  }

  /** Escapes line breaks too, so that a name cannot pose as a line of output. */
  public static String oneLine(String text) {
    return Text.oneLine(safe(text));
  }

  /** Writes each control character as an escape that is also valid inside a JSON string. */
  public static String safe(String text) {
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
