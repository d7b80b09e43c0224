package dev.fdl.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.UncheckedIOException;

/**
 * A {@link Duck} in a process of its own. Two copies of SQLite in one process cannot see each
 * other's locks, so only this can hold a transaction open while fdl runs.
 */
public final class DuckProcess implements AutoCloseable {
  private static final String FAILED = "failed: ";

  private final Process process;
  private final PrintStream requests;
  private final BufferedReader replies;

  public DuckProcess() throws IOException {
    process =
        Jvm.with(DuckProcess.class.getName())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    requests = new PrintStream(process.getOutputStream(), true, UTF_8);
    replies = process.inputReader(UTF_8);
  }

  /** Each statement must be on one line. */
  public void run(String... statements) {
    for (String statement : statements) {
      ask(statement);
    }
  }

  /** The rows of a {@code SELECT}, as {@code [[1, a], [2, b]]}. */
  public String rows(String query) {
    return ask(query);
  }

  private String ask(String sql) {
    requests.println(sql);
    try {
      String reply = replies.readLine();
      if (reply == null || reply.startsWith(FAILED)) {
        throw new IllegalStateException(reply == null ? "DuckDB ended during: " + sql : reply);
      }
      return reply;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Ends the process as a crash would. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  public static void main(String[] arguments) throws IOException {
    PrintStream out = new PrintStream(System.out, true, UTF_8);
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try (Duck duck = new Duck()) {
      for (String sql = in.readLine(); sql != null; sql = in.readLine()) {
        out.println(answer(duck, sql).replace('\n', ' '));
      }
    }
  }

  private static String answer(Duck duck, String sql) {
    try {
      if (sql.startsWith("SELECT")) {
        return duck.rows(sql).toString();
      }
      duck.run(sql);
      return "";
    } catch (IllegalStateException e) {
      return FAILED + e.getMessage();
    }
  }
}
