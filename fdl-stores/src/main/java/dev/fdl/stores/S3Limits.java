package dev.fdl.stores;

import java.time.Duration;

/**
 * The bounds that an S3 store works within.
 *
 * @param stall how long a request may make no progress
 * @param largestPut the most bytes sent in one request; more go by multipart upload
 * @param partSize the least size of each part but the last
 */
record S3Limits(Duration stall, long largestPut, long partSize) {
  static final S3Limits DEFAULT = new S3Limits(Duration.ofSeconds(10), 5_000_000_000L, 128L << 20);
}
