package dev.fdl.internal.format;

import java.util.List;
import java.util.Optional;

/**
 * The member of a record that lists what its writer made sure of. The next version trusts what is
 * listed, and checks the rest itself.
 */
public record Assurance(Optional<List<String>> assured) {
  private static final String STATISTICS = "statistics";
  private static final String OPENS = "opens";

  public static Assurance of(VersionRecord version) {
    return version.json().asLenient(Assurance.class);
  }

  /** The assurance of a new version, whose statistics are always corrected. */
  public static Assurance ofNew(boolean opens) {
    return new Assurance(Optional.of(opens ? List.of(STATISTICS, OPENS) : List.of(STATISTICS)));
  }

  public boolean hasTrueStatistics() {
    return assured.orElse(List.of()).contains(STATISTICS);
  }

  /** Whether DuckLake has attached a catalog with these definitions. */
  public boolean opens() {
    return assured.orElse(List.of()).contains(OPENS);
  }
}
