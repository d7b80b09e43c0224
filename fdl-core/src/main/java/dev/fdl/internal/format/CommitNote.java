package dev.fdl.internal.format;

import dev.fdl.CommitOptions;
import dev.fdl.Input;
import dev.fdl.common.json.JsonObject;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;

/** The members of a record that come from its commit's options. A rebase copies them. */
public record CommitNote(
    Optional<JsonObject> meta,
    Optional<Boolean> forgetsSnapshots,
    Optional<List<Input>> inputs,
    Optional<List<String>> rebuilt) {
  /**
   * Also names the tables, by uuid, that were rebuilt, though the catalog may show only their
   * changes.
   */
  public CommitNote withRebuilt(Collection<String> tables) {
    return new CommitNote(
        meta,
        forgetsSnapshots,
        inputs,
        tables.isEmpty() ? Optional.empty() : Optional.of(List.copyOf(tables)));
  }

  public static CommitNote of(CommitOptions options) {
    return new CommitNote(
        options.meta().isEmpty()
            ? Optional.empty()
            : Optional.of(new JsonObject(new LinkedHashMap<>(options.meta()), "")),
        options.forgetSnapshots() ? Optional.of(true) : Optional.empty(),
        options.inputs().isEmpty() ? Optional.empty() : Optional.of(options.inputs()),
        Optional.empty());
  }
}
