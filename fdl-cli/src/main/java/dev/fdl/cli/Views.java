package dev.fdl.cli;

import dev.fdl.Conflict;
import dev.fdl.LogEntry;
import dev.fdl.PushResult;
import dev.fdl.Ref;
import dev.fdl.Version;
import dev.fdl.internal.format.Json;
import dev.fdl.internal.format.VersionRecord;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The JSON forms that several commands share. */
final class Views {
  private Views() {}

  /** The stored record. */
  static Map<String, Object> version(Version version) {
    return new LinkedHashMap<>(((VersionRecord) version).json().members());
  }

  static Object versionOrNull(Optional<Version> version) {
    return Json.orNull(version.map(Views::version));
  }

  static Map<String, Object> entry(LogEntry entry) {
    Map<String, Object> json = version(entry.version());
    json.put("refs", entry.refs().stream().map(Ref::path).toList());
    json.put("expired", entry.expired());
    return json;
  }

  static Map<String, Object> conflicts(List<Conflict> conflicts) {
    List<Object> all = new ArrayList<>();
    for (Conflict conflict : conflicts) {
      String reason = conflict.reason().name().toLowerCase(Locale.ROOT);
      all.add(Json.object("table", conflict.name(), "reason", reason, "detail", conflict.detail()));
    }
    return Json.object("conflicts", all);
  }

  static Map<String, Object> push(PushResult push) {
    return Json.object(
        "branch",
        Json.orNull(push.branch()),
        "published",
        push.published().stream().map(Version::id).toList(),
        "rebases",
        push.rebases());
  }
}
