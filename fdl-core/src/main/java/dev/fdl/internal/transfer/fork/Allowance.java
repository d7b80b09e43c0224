package dev.fdl.internal.transfer.fork;

import dev.fdl.RefusedException;
import dev.fdl.common.text.Text;
import dev.fdl.internal.format.VersionRecord;

/**
 * Counts what a fork says that it will send, before that is downloaded. No download may then be
 * longer.
 */
final class Allowance {
  /** This also limits how many versions there are to read and check. */
  private static final long LEAST_PER_VERSION = 1_000_000;

  private final String location;
  private final long most;
  private long left;

  Allowance(String location, long most) {
    this.location = location;
    this.most = most;
    this.left = most;
  }

  VersionRecord take(VersionRecord version) {
    long before = left;
    take(version.toBytes().length);
    version.parts().forEach(part -> take(part.digest().bytes()));
    take(LEAST_PER_VERSION - (before - left));
    return version;
  }

  void take(long bytes) {
    if (bytes > left) {
      throw new RefusedException(
          "The branch of %s would add more than the limit of %s"
              .formatted(location, Text.size(most)),
          "Nothing was stored. If you expect that much, raise the limit with --max-size.");
    }
    left -= Math.max(0, bytes);
  }
}
