package dev.fdl.internal.format;

import dev.fdl.common.json.Json;
import dev.fdl.common.text.Malformed;
import dev.fdl.store.Body;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** The content of {@code expired.json}. Its reason tells a sweep whether the files may go. */
public record ExpiryMark(Instant expiredAt, String reason) {
  public static final String RETENTION = "retention";
  public static final String DAMAGE = "damage";

  /** The version never arrived whole. No sweep deletes from its folder, so it can still come. */
  public static final String LEFT_OUT = "left_out";

  public static Body of(Instant now, String reason) {
    return Body.of(Json.bytes(new ExpiryMark(now.truncatedTo(ChronoUnit.MILLIS), reason)));
  }

  public static boolean hasReason(byte[] mark, String reason) {
    try {
      return Json.parse(mark, Layout.EXPIRED).get("reason", String.class).equals(reason);
    } catch (Malformed e) {
      return false;
    }
  }
}
