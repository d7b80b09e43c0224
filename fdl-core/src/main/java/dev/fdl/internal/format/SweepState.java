package dev.fdl.internal.format;

import dev.fdl.VersionId;
import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import dev.fdl.store.Key;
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

  /** The id given to an idle state that another tool wrote without one. */
  public static final String UNNAMED = "unnamed";

  private record Idle(Optional<VersionId> id) {}

  private record Stored(Phase state, String id) {}

  public static SweepState parse(byte[] bytes, String source) {
    JsonObject json = Json.parse(bytes, source);
    return switch (json.get("state", String.class)) {
      case "idle" ->
          new SweepState(
              Phase.IDLE, json.asLenient(Idle.class).id().map(VersionId::text).orElse(UNNAMED));
      case "proposed" -> new SweepState(Phase.PROPOSED, json.get("id", VersionId.class).text());
      case "sealed" -> new SweepState(Phase.SEALED, json.get("id", VersionId.class).text());
      default -> throw json.malformed("state", "is not idle, proposed or sealed");
    };
  }

  public Key listKey() {
    return new Key(Layout.SWEEPS + id);
  }

  public byte[] toBytes() {
    return Json.bytes(new Stored(phase, id));
  }
}
