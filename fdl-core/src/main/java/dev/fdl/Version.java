package dev.fdl;

import java.time.Instant;
import java.util.List;

/** One commit of a lake. It never changes. Only fdl implements this interface. */
public interface Version {
  VersionId id();

  /** The first parent's number plus one, from 1. Versions on different branches may share one. */
  long seq();

  /** None for a first version, two for a merge. */
  List<VersionId> parents();

  Instant createdAt();

  Author author();

  String message();

  /** The stored record as JSON, with any keys that fdl does not know. */
  String toJson();

  /** How fdl names a version to people: {@code v3 (8e1a4b6c)}. */
  default String label() {
    return "v" + seq() + " (" + id().abbreviated() + ")";
  }
}
