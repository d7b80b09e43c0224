package dev.fdl.spark.internal;

import dev.fdl.FdlException;
import dev.fdl.common.errors.Errors;
import org.jspecify.annotations.Nullable;

/** Spark shows only a failure's message, so these have their hint in it. */
public final class QueryFailure extends FdlException {
  private static final long serialVersionUID = 1L;

  public QueryFailure(String message, String hint) {
    this(message, hint, null);
  }

  public QueryFailure(String message, String hint, @Nullable Throwable cause) {
    super(message + (message.endsWith(".") ? " " : ". ") + hint, hint, cause);
  }

  public static FdlException readOnly() {
    return new QueryFailure(
        "Spark can only read an fdl repository",
        "To change it, check out a working catalog with fdl, write to that with DuckDB, and commit.");
  }

  public static <T> T call(Errors.Call<T> operation) {
    try {
      return Errors.call(operation);
    } catch (QueryFailure e) {
      throw e;
    } catch (FdlException e) {
      throw new QueryFailure(String.valueOf(e.getMessage()), e.hint(), e);
    }
  }
}
