package dev.fdl.internal.format;

import dev.fdl.CommitOptions;
import dev.fdl.common.json.JsonObject;
import java.util.LinkedHashMap;
import java.util.Optional;

/** The members of a record that come from its commit's options. A rebase copies them. */
public record CommitNote(Optional<JsonObject> meta, Optional<Boolean> forgetsSnapshots) {
  public static CommitNote of(CommitOptions options) {
    return new CommitNote(
        options.meta().isEmpty()
            ? Optional.empty()
            : Optional.of(new JsonObject(new LinkedHashMap<>(options.meta()), "")),
        options.forgetSnapshots() ? Optional.of(true) : Optional.empty());
  }
}
