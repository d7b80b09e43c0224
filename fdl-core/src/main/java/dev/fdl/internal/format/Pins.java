package dev.fdl.internal.format;

import dev.fdl.VersionId;
import dev.fdl.common.json.JsonObject;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The member of a record that vouches for other records. A version's pin is the hash of its record,
 * which holds the hashes of its files and the pins of its parents. So it covers all of them.
 */
public record Pins(Optional<JsonObject> pins) {
  /**
   * Marks the pin of a record that a repair wrote, of which other repositories have the original.
   */
  private static final String OF_REPAIRED = "repaired ";

  /** How a record compares with what is said of it. */
  public enum Match {
    SAME,
    REPAIRED,
    EDITED
  }

  /** What one file says that a version's pin is. */
  public record Claim(VersionId version, String text) {
    public Match match(VersionRecord record) {
      if (isOf(record)) {
        return Match.SAME;
      }
      return record.isRepaired() || text.startsWith(OF_REPAIRED) ? Match.REPAIRED : Match.EDITED;
    }

    public boolean isOf(VersionRecord record) {
      return text.equals(textOf(record));
    }
  }

  public static Pins of(Collection<VersionRecord> records) {
    Map<String, Object> pins = new LinkedHashMap<>();
    records.forEach(record -> pins.put(record.id().text(), textOf(record)));
    return new Pins(Optional.of(new JsonObject(pins, "")));
  }

  private static String textOf(VersionRecord record) {
    return (record.isRepaired() ? OF_REPAIRED : "") + record.pin();
  }

  public static List<Claim> in(JsonObject json) {
    return json.asLenient(Pins.class).pins().stream()
        .flatMap(pins -> pins.members().entrySet().stream())
        .filter(pin -> VersionId.isValid(pin.getKey()))
        .map(pin -> new Claim(new VersionId(pin.getKey()), String.valueOf(pin.getValue())))
        .toList();
  }
}
