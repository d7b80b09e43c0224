package dev.fdl.internal.format;

import dev.fdl.VersionId;
import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import dev.fdl.store.Key;
import java.util.Locale;
import java.util.Optional;

/**
 * The content of {@code sweep.json}.
 *
 * @param id new at each write, so that an ETag never repeats; it also names the sweep's list
 */
public record SweepState(Phase phase, String id) {
  /** A proposed sweep can still be cancelled; a sealed one will be carried out. */
  public enum Phase {
    IDLE,
    PROPOSED,
    SEALED
  }

  /** Stands for the id of an idle state that another tool wrote without one. */
  public static final String UNNAMED = "unnamed";

  private record Idle(Optional<VersionId> id) {}

  private record Stored(Phase state, String id) {}

  public static SweepState parse(byte[] bytes, String source) {
    JsonObject json = Json.parse(bytes, source);
    for (Phase phase : Phase.values()) {
      if (phase.name().toLowerCase(Locale.ROOT).equals(json.get("state", String.class))) {
        return new SweepState(
            phase,
            phase == Phase.IDLE
                ? json.asLenient(Idle.class).id().map(VersionId::text).orElse(UNNAMED)
                : json.get("id", VersionId.class).text());
      }
    }
    throw json.malformed("state", "is not idle, proposed or sealed");
  }

  public Key listKey() {
    return new Key(Layout.SWEEPS + id);
  }

  public byte[] toBytes() {
    return Json.bytes(new Stored(phase, id));
  }
}
