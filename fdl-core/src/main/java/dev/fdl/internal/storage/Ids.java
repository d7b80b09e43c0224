package dev.fdl.internal.storage;

import com.fasterxml.uuid.impl.TimeBasedEpochRandomGenerator;
import dev.fdl.RepoOptions;
import dev.fdl.VersionId;
import dev.fdl.internal.format.VersionRecord;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Makes the ids of versions, sweeps and the like. They are UUIDv7s, which sort by time. */
public final class Ids {
  private static final long LAST_MILLI = (1L << 48) - 1;

  private final RepoOptions options;
  private @Nullable TimeBasedEpochRandomGenerator generator;

  public Ids(RepoOptions options) {
    this.options = options;
  }

  public String next() {
    return at(options.clock().millis());
  }

  /** An id that sorts after its parents', even if this clock is behind their writers'. */
  public VersionId after(List<VersionRecord> parents) {
    long millis = options.clock().millis();
    for (VersionRecord parent : parents) {
      long made = timeOf(parent.id()).toEpochMilli();
      millis = Math.max(millis, Math.min(made + 1, LAST_MILLI));
    }
    return new VersionId(at(millis));
  }

  public static Instant timeOf(VersionId id) {
    return Instant.ofEpochMilli(UUID.fromString(id.text()).getMostSignificantBits() >>> 16);
  }

  private synchronized String at(long millis) {
    if (generator == null) {
      // Seeding takes time that a command which only reads need not spend.
      generator = new TimeBasedEpochRandomGenerator(options.random().orElse(null));
    }
    return generator.construct(millis).toString();
  }
}
