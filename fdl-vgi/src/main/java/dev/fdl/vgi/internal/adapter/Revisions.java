package dev.fdl.vgi.internal.adapter;

import dev.fdl.FdlException;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.common.text.Times;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** Finds the live version that SQL names. */
final class Revisions {
  private Revisions() {}

  static Version named(Repo repo, String typed) {
    return live(repo, Revision.ofSql(typed));
  }

  static Version live(Repo repo, Revision revision) {
    return requireLive(repo, repo.resolve(revision));
  }

  static Version requireLive(Repo repo, Version version) {
    // Asking for the catalog's URL fails if the version has expired.
    repo.url(version);
    return version;
  }

  /** The version of an {@code AT} clause. A time is sought from the attached revision back. */
  static Version at(
      Repo repo, Clock clock, AttachState state, String unit, @Nullable String value) {
    if (value == null || value.isBlank()) {
      throw new FdlException("The AT clause has no value", "Write AT (VERSION => 'v1').");
    }
    if (!unit.equalsIgnoreCase("TIMESTAMP")) {
      return named(repo, value);
    }
    Instant time = Times.instant(value, clock.withZone(ZoneId.systemDefault()));
    return live(repo, Revision.of(named(repo, state.revision()).id()).at(time));
  }
}
