package dev.fdl.vgi.internal.protocol;

import java.util.List;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** The messages that run a function. A {@code COPY} starts with the same ones. */
public final class Scanning {
  private Scanning() {}

  /**
   * A function and its arguments.
   *
   * @param arguments one row with a struct {@code args}, whose fields are {@code positional_<n>}
   *     and {@code named_<name>}
   */
  public record BindRequest(
      String functionName,
      Bytes arguments,
      @Nullable Schema inputSchema,
      @Nullable Bytes attachOpaqueData,
      Copying.@Nullable CopyTarget copyTo) {}

  /** The function's columns. */
  public record BindReply(Schema outputSchema) {}

  /** Asks how many rows to expect. */
  public record CardinalityRequest(BindRequest bindCall) {}

  /** Null where the worker does not know. */
  public record Cardinality(@Nullable Long estimate, @Nullable Long max) {}

  /** Extra lines for {@code EXPLAIN ANALYZE}. */
  public record Profile(List<String> keys, List<String> values) {}

  /**
   * Starts a scan.
   *
   * @param projectionIds the columns to send, in order; null for all
   * @param pushdownFilters one row: the JSON text {@code filter_spec}, then its constants
   * @param executionId set when a thread joins a {@code COPY} that has begun
   */
  public record InitRequest(
      BindRequest bindCall,
      @Nullable List<Long> projectionIds,
      @Nullable Bytes pushdownFilters,
      @Nullable Bytes executionId) {}

  /** Comes before a scan's rows. */
  public record InitHeader(Bytes executionId, @Nullable Bytes opaqueData, long maxWorkers) {}
}
