package dev.fdl;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Why two sets of changes cannot be combined.
 *
 * @param name the table, view, macro or schema, such as {@code main.towns}
 * @param detail the reason as a phrase for people
 * @param rows the first 1,000 conflicts of its rows
 * @param count how many of those there are in all
 */
public record Conflict(String name, Reason reason, String detail, List<Row> rows, long count)
    implements Serializable {
  public Conflict(String name, Reason reason, String detail) {
    this(name, reason, detail, List.of(), 0);
  }

  /**
   * One cell in conflict, or one whole row if there is no column. Values are text, as DuckDB casts
   * them. A value is null for SQL's NULL, and where that side has no such row.
   *
   * @param key the row's key or, if the table has none, all its values
   */
  public record Row(
      Kind kind,
      Map<String, @Nullable String> key,
      @Nullable String column,
      @Nullable String base,
      @Nullable String ours,
      @Nullable String theirs)
      implements Serializable {}

  /** What the two sides did to a row. Later releases may add more. */
  public enum Kind {
    BOTH_CHANGED,
    BOTH_INSERTED,
    /** Either may have put it back with other values, and without a key that cannot be told. */
    BOTH_DELETED,
    /** The other side changed it, or with no key it is part of what may be a replacement. */
    DELETED_BY_OURS,
    DELETED_BY_THEIRS,
    /** An inserted row that may stand for one that its side deleted. */
    INSERTED_BY_OURS,
    INSERTED_BY_THEIRS,
    /** The other side changed this cell of the column, or with no key may have. */
    COLUMN_DROPPED
  }

  /** Later releases may add more. */
  public enum Reason {
    /** Both sides hold the same rows in a way that cannot be traced, as after reverts. */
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
    BUCKET,
    /** Both rebuilt the table, or changed one that is declared to be derived. */
    REBUILT,
    /** Both changed the same rows, which {@link Conflict#rows} lists. */
    ROWS,
    /** The sides differ, and what they started from is gone or unknown. */
    NO_BASE
  }
}
