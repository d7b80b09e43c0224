package dev.fdl.cli.output;

import dev.fdl.Change;
import dev.fdl.Conflict;
import dev.fdl.LogEntry;
import dev.fdl.PushResult;
import dev.fdl.Ref;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.json.ChangeJson;
import dev.fdl.common.json.JsonObject;
import dev.fdl.lake.Declarations;
import java.util.List;
import java.util.Optional;

/**
 * The JSON forms that several commands share. A version is written as its stored record, and its
 * pin.
 */
public final class Views {
  private Views() {}

  /** The version that a command made, which is null if it had nothing to do. */
  public static JsonObject made(Optional<Version> version) {
    return JsonObject.of("version", version.map(Views::pinned).orElse(null));
  }

  public static JsonObject pinned(Version version) {
    return JsonObject.of(version).with("pin", version.pin());
  }

  public static JsonObject entry(LogEntry entry) {
    return pinned(entry.version())
        .with("refs", paths(entry.refs()))
        .with("expired", entry.expired());
  }

  public static JsonObject conflicts(List<Conflict> conflicts) {
    return JsonObject.of("conflicts", conflicts.stream().map(Views::conflict).toList());
  }

  private static JsonObject conflict(Conflict conflict) {
    return JsonObject.of("table", conflict.name())
        .with("reason", conflict.reason())
        .with("detail", conflict.detail())
        .with("rows", conflict.rows())
        .with("count", conflict.count());
  }

  public static JsonObject declared(Declarations all) {
    return JsonObject.of("title", all.title())
        .with("description", all.description())
        .with("license", all.license())
        .with("source", all.source())
        .with("allow_breaking", all.allowsBreaking())
        .with("tables", all.tables())
        .with("checks", all.checks())
        .with("warnings", Optional.of(all.warnings()).filter(some -> !some.isEmpty()))
        .with("ignore", Optional.of(all.ignore()).filter(some -> !some.isEmpty()))
        .with("retention", Optional.of(all.retention()).filter(some -> !some.isEmpty()))
        .with("iceberg", all.iceberg());
  }

  public static JsonObject push(PushResult push) {
    return JsonObject.of("branch", push.branch().orElse(null))
        .with("published", ids(push.published()))
        .with("rebases", push.rebases());
  }

  public static List<JsonObject> changes(List<Change> changes) {
    return changes.stream().map(ChangeJson::write).toList();
  }

  public static List<VersionId> ids(List<Version> versions) {
    return versions.stream().map(Version::id).toList();
  }

  public static List<String> paths(List<Ref> refs) {
    return refs.stream().map(Ref::path).toList();
  }
}
