package dev.fdl.common.json;

import dev.fdl.Change;
import dev.fdl.Size;
import dev.fdl.common.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Changes as JSON, as a version's record holds them and the command prints them. */
public final class ChangeJson {
  /** These two limits keep a record well under its size limit. */
  private static final int MAX_RECORDED = 2000;

  private static final int MAX_VALUE_CHARS = 300;

  private static final List<String> SCOPES = List.of("table", "view", "macro", "schema", "lake");

  /** The members of a version's record that list its changes. */
  public record Recorded(List<JsonObject> changes, Optional<Long> changesOmitted) {}

  /**
   * A change's members after the first, whose name is the scope, as in {@code "table":
   * "main.towns"}.
   */
  private record Stored(
      Optional<String> kind,
      Optional<String> column,
      Optional<String> from,
      Optional<String> to,
      Optional<Size> before,
      Optional<Size> after,
      Optional<Long> filesAdded,
      Optional<Long> filesRemoved,
      Optional<Long> filesChanged,
      boolean breaking) {
    Change.Data data(Size after) {
      return new Change.Data(
          before.orElse(Size.NONE),
          after,
          filesAdded.orElse(0L),
          filesRemoved.orElse(0L),
          filesChanged.orElse(0L));
    }
  }

  private ChangeJson() {}

  public static Recorded forRecord(List<Change> changes) {
    List<JsonObject> kept = changes.stream().limit(MAX_RECORDED).map(ChangeJson::write).toList();
    for (JsonObject change : kept) {
      change
          .members()
          .replaceAll(
              (name, value) ->
                  value instanceof String text ? Text.cut(text, MAX_VALUE_CHARS) : value);
    }
    long omitted = (long) changes.size() - kept.size();
    return new Recorded(kept, omitted > 0 ? Optional.of(omitted) : Optional.empty());
  }

  /** Whether a name in a record may be only the start of the real one. */
  public static boolean mayBeCut(String name) {
    return name.length() > MAX_VALUE_CHARS;
  }

  public static JsonObject write(Change change) {
    Optional<Change.Data> data = change.data();
    return JsonObject.of(change.scope(), change.name())
        .with(
            new Stored(
                Optional.of(change.kind()),
                change.column(),
                change.from(),
                change.to(),
                data.map(Change.Data::before),
                data.map(Change.Data::after),
                data.map(Change.Data::filesAdded),
                data.map(Change.Data::filesRemoved),
                data.map(Change.Data::filesChanged),
                change.breaking()));
  }

  /** Other writers have their own kinds and members, so this skips what it does not understand. */
  public static List<Change> read(JsonObject record) {
    List<Change> changes = new ArrayList<>();
    for (JsonObject json : record.asLenient(Recorded.class).changes()) {
      Stored stored = json.asLenient(Stored.class);
      Optional<String> scope =
          SCOPES.stream().filter(name -> json.members().get(name) instanceof String).findFirst();
      if (stored.kind().isPresent()) {
        changes.add(
            new Change(
                stored.kind().get(),
                scope.orElse("lake"),
                scope.map(name -> json.get(name, String.class)).orElse("lake"),
                stored.column(),
                stored.from(),
                stored.to(),
                stored.after().map(stored::data),
                stored.breaking()));
      }
    }
    return List.copyOf(changes);
  }
}
