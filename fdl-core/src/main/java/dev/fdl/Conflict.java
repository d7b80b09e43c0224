package dev.fdl;

import java.io.Serializable;

/**
 * Why two sets of changes cannot be combined.
 *
 * @param name the table, view, macro or schema, such as {@code main.towns}
 * @param detail the reason as a phrase for people
 */
public record Conflict(String name, Reason reason, String detail) implements Serializable {
  /** Later releases may add more. */
  public enum Reason {
    /** Both sides deleted from, rewrote or compacted one data file. */
    SAME_FILE,
    /** Both changed the columns, partitioning or sort order, with different results. */
    SHAPE,
    /** One side dropped what the other changed or added to. */
    DROPPED,
    /** Both gave one name to different things. */
    NAME_TAKEN,
    /** Both gave a name, macro, comment or option a different value. */
    DEFINITION,
    /** One side set {@code NOT NULL}, and the other added rows that may be null there. */
    NOT_NULL,
    /** One side partitioned by bucket, and the other added files that are not so partitioned. */
    BUCKET
  }
}
