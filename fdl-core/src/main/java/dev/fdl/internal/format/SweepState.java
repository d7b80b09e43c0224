package dev.fdl.internal.format;

import dev.fdl.store.Key;
import java.util.Locale;

/**
 * The content of {@code sweep.json}.
 *
 * @param id new at each write, so that no tag comes back; it also names the sweep's list
 */
public record SweepState(Phase phase, String id) {
  /** A proposed sweep can still be cancelled; a sealed one will be carried out. */
  public enum Phase {
    IDLE,
    PROPOSED,
    SEALED;

    String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public static SweepState parse(byte[] bytes, String source) {
    JsonObject json = Json.parse(bytes, source);
    for (Phase phase : Phase.values()) {
      if (phase.word().equals(json.text("state"))) {
        return new SweepState(phase, phase == Phase.IDLE ? "" : json.id("id").text());
      }
    }
    throw json.malformed("state", "is not idle, proposed or sealed");
  }

  public Key listKey() {
    return new Key(Layout.SWEEPS + id);
  }

  public byte[] toBytes() {
    return Json.bytes(Json.object("state", phase.word(), "id", id));
  }
}
