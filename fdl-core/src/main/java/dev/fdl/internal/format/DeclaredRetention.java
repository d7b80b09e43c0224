package dev.fdl.internal.format;

import dev.fdl.FdlException;
import dev.fdl.RetentionOptions;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.text.Text;
import dev.fdl.common.text.Times;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * The member of a record that repeats its declared retention, so that a prune need not open the
 * catalog.
 */
public record DeclaredRetention(Optional<JsonObject> retention) {
  public static final List<String> SETTINGS =
      List.of("keep", "since", "daily", "weekly", "monthly", "yearly");

  public static DeclaredRetention of(VersionRecord version) {
    return version.json().asLenient(DeclaredRetention.class);
  }

  public static DeclaredRetention of(Map<String, String> settings) {
    return new DeclaredRetention(
        settings.isEmpty()
            ? Optional.empty()
            : Optional.of(new JsonObject(new LinkedHashMap<>(settings), "")));
  }

  public Map<String, Object> settings() {
    return retention.map(JsonObject::members).orElse(Map.of());
  }

  public RetentionOptions addTo(RetentionOptions options, Instant now) {
    RetentionOptions all = options;
    for (Map.Entry<String, Object> setting : settings().entrySet()) {
      all = with(all, setting.getKey(), setting.getValue().toString(), now);
    }
    return all;
  }

  /** Refuses a setting that it does not know, since without it too little would be kept. */
  public static RetentionOptions with(
      RetentionOptions options, String name, String value, Instant now) {
    if (name.equals("since")) {
      return options.withSince(now.minus(Times.duration(value)));
    } else if (!SETTINGS.contains(name) || !value.matches("[1-9]\\d{0,8}")) {
      throw new FdlException(
          "the retention " + Text.quote(name + " = " + value) + " cannot be used",
          "Give keep, daily, weekly, monthly or yearly a number from 1 to 999999999.");
    }
    int count = Integer.parseInt(value);
    return name.equals("keep")
        ? options.withKeep(count)
        : options.withPeriods(
            RetentionOptions.Period.valueOf(name.toUpperCase(Locale.ROOT)), count);
  }
}
