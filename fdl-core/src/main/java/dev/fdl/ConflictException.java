package dev.fdl;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** Two sets of changes cannot be combined. */
public final class ConflictException extends RefusedException {
  private static final long serialVersionUID = 1L;

  private final List<Conflict> conflicts;

  public ConflictException(String summary, List<Conflict> conflicts, String hint) {
    super(
        conflicts.stream()
            .map(conflict -> "\n  " + conflict.name() + ": " + conflict.detail())
            .collect(joining("", summary + ":", "")),
        hint);
    this.conflicts = List.copyOf(conflicts);
  }

  /** At least one. */
  public List<Conflict> conflicts() {
    return conflicts;
  }
}
