package dev.fdl.vgi.internal.protocol;

import java.util.List;
import org.apache.arrow.vector.types.pojo.Schema;

/** The messages of {@code COPY TO}. */
public final class Copying {
  private Copying() {}

  /** The client names the format {@code <its alias for the catalog>.<formatName>}. */
  public record FormatInfo(
      String formatName, String handler, Schema options, String description, boolean ordered) {}

  /** What follows {@code TO}. */
  public record CopyTarget(String filePath) {}

  /** Up to 2048 rows, as a whole IPC stream. */
  public record ProcessRequest(Bytes executionId, Bytes inputBatch) {}

  /** Names where a thread's rows went. */
  public record ProcessReply(Bytes stateId) {}

  /** Asks to finish a copy, or to clean up after it. */
  public record ExecutionRequest(Bytes executionId) {}

  /** A copy has nothing to finalize. */
  public record CombineReply(List<Bytes> finalizeStateIds) {}

  /** It has no field, but clients expect it. */
  public record DiscardReply() {}
}
