package dev.fdl.cli.output;

import dev.fdl.Change;
import dev.fdl.CheckResult;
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
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The JSON forms that several commands share. A version is written as its stored record. */
public final class Views {
  /** The version that a command made, or null if it had nothing to do. */
  public record Made(@Nullable Version version) {}

  record Pushed(@Nullable String branch, List<VersionId> published, int rebases) {}

  record Conflicts(List<Clash> conflicts) {}

  record Clash(
      String table, Conflict.Reason reason, String detail, List<Conflict.Row> rows, long count) {}

  public record Checks(List<CheckResult> checks) {}

  public record Declared(
      Optional<String> title,
      Optional<String> description,
      Optional<String> license,
      Optional<String> source,
      boolean allowBreaking,
      List<Declarations.TableRules> tables,
      Map<String, String> checks) {}

  private record Marks(List<String> refs, boolean expired) {}

  private Views() {}

  public static JsonObject entry(LogEntry entry) {
    return JsonObject.of(entry.version()).with(new Marks(paths(entry.refs()), entry.expired()));
  }

  public static Conflicts conflicts(List<Conflict> conflicts) {
    return new Conflicts(
        conflicts.stream()
            .map(c -> new Clash(c.name(), c.reason(), c.detail(), c.rows(), c.count()))
            .toList());
  }

  public static Declared declared(Declarations all) {
    return new Declared(
        all.title(),
        all.description(),
        all.license(),
        all.source(),
        all.allowsBreaking(),
        all.tables(),
        all.checks());
  }

  public static Pushed push(PushResult push) {
    return new Pushed(push.branch().orElse(null), ids(push.published()), push.rebases());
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
