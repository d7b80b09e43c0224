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

  public static FdlException unsupported() {
    return new QueryFailure(
        "In an fdl repository Spark can only create, replace and drop tables, create namespaces, and insert or overwrite rows",
        "For anything else, put DuckDB's statement in a file and run: fdl run REPO --sql FILE -m MESSAGE");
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
