package dev.fdl.common.errors;

import static java.util.Objects.requireNonNull;

import dev.fdl.FdlException;
import dev.fdl.common.sql.Sql;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;

/** Turns the checked failures of stores and databases into an {@link FdlException}. */
public final class Errors {
  /** An operation with a result. */
  @FunctionalInterface
  public interface Call<T> {
    T call() throws IOException, SQLException;
  }

  /** An operation with no result. */
  @FunctionalInterface
  public interface Action {
    void run() throws IOException, SQLException;
  }

  private Errors() {}

  public static <T> T call(Call<T> operation) {
    try {
      return operation.call();
    } catch (IOException e) {
      throw explain(e);
    } catch (UncheckedIOException e) {
      throw explain(requireNonNull(e.getCause()));
    } catch (SQLException e) {
      throw explain(e, "A catalog cannot be used: ", Failures.hintFor(Sql.reason(e)));
    }
  }

  /** Like {@link #call}, for an operation whose SQL reads data files. */
  public static <T> T onRows(Call<T> operation) {
    return call(
        () -> {
          try {
            return operation.call();
          } catch (SQLException e) {
            throw explain(e, "The rows cannot be read: ", "Run verify on the repository.");
          }
        });
  }

  /**
   * A lack of memory or of room to spill gets fdl's own hint, since DuckDB's names settings that
   * fdl does not have.
   */
  private static FdlException explain(SQLException failure, String heading, String hint) {
    String reason = Sql.reason(failure);
    String cause = reason.lines().findFirst().orElse("").replaceFirst("^.*?Error: ", "");
    if (reason.contains("max_temp_directory_size")
        || (reason.contains("fdl-spill-") && reason.contains("IO Error"))) {
      return new FdlException(
          "DuckDB ran out of room for temporary files in "
              + System.getProperty("java.io.tmpdir")
              + ": "
              + cause,
          "Point TMPDIR at a folder with more room, or raise FDL_MEMORY_LIMIT so that less goes there.",
          failure);
    }
    if (reason.contains("Out of Memory Error")) {
      return new FdlException(
          "DuckDB ran out of memory: " + cause,
          "Raise the limit, as in FDL_MEMORY_LIMIT=4GB, and run it again.",
          failure);
    }
    return new FdlException(heading + reason, hint, failure);
  }

  public static void run(Action operation) {
    call(
        () -> {
          operation.run();
          return true;
        });
  }

  public static FdlException explain(IOException failure) {
    StoreException explained = Failures.explain(failure);
    return new FdlException(String.valueOf(explained.getMessage()), explained.hint(), explained);
  }
}
