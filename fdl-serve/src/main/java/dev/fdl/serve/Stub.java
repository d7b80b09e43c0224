package dev.fdl.serve;

import dev.fdl.Author;
import dev.fdl.Change;
import dev.fdl.Size;
import dev.fdl.Version;
import dev.fdl.VersionId;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Stands in the graph for a version that has no readable record. */
record Stub(VersionId id, List<VersionId> parents) implements Version {
  @Override
  public long seq() {
    return 0;
  }

  @Override
  public Instant createdAt() {
    return Instant.EPOCH;
  }

  @Override
  public Author author() {
    return new Author("", Optional.empty());
  }

  @Override
  public String message() {
    return "";
  }

  @Override
  public List<Change> changes() {
    return List.of();
  }

  @Override
  public Optional<Size> size() {
    return Optional.empty();
  }

  @Override
  public String toJson() {
    return "{}";
  }
}
