package dev.fdl.lake;

import dev.fdl.common.sql.LakeName;
import java.util.List;
import java.util.Optional;

/** A stored function, which gives either a value or a table. */
public record Macro(String schema, String name, boolean isTable, List<Overload> overloads)
    implements Named {
  /** Whether its SQL calls the database {@code lake}, and so fails under another name. */
  public boolean needsLakeName() {
    return overloads.stream().anyMatch(overload -> LakeName.isNeededBy(overload.sql()));
  }

  /** One list of parameters, and the body for it. */
  public record Overload(String dialect, String sql, List<Parameter> parameters) {}

  /** A parameter. Its type is empty if it takes any. */
  public record Parameter(String name, Optional<LakeType> type, Optional<Default> fallback) {}

  /** The value of a parameter that is left out, as text to cast to the type. */
  public record Default(String value, LakeType type) {}
}
