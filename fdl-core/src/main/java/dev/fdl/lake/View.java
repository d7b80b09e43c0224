package dev.fdl.lake;

import dev.fdl.common.sql.LakeName;
import java.util.Optional;

/**
 * A stored query.
 *
 * @param sql as DuckLake stores it, where {@code {DUCKLAKE_CATALOG}} stands for the lake's name
 * @param columnAliases the names that it gives its first columns, quoted and joined by commas
 */
public record View(
    String schema,
    String name,
    Optional<String> comment,
    String dialect,
    String sql,
    String columnAliases)
    implements Named {
  /**
   * Whether it may fail unless the database is called {@code lake}: its SQL names that, or DuckLake
   * took the end of a name such as {@code snowflake} for it.
   */
  public boolean needsLakeName() {
    return LakeName.isNeededBy(sql);
  }
}
