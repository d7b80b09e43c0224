package dev.fdl.internal.work;

import static java.util.Objects.requireNonNull;

import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.freeze.ChangeLog;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A working catalog as it is now, compared with its baseline. */
public final class WorkContents {
  static final WorkContents UNCHANGED = new WorkContents(null, Optional.empty());

  private final @Nullable Catalog catalog;
  private final Optional<ChangeLog.Mark> mark;

  WorkContents(@Nullable Catalog catalog, Optional<ChangeLog.Mark> mark) {
    this.catalog = catalog;
    this.mark = mark;
  }

  public boolean changed() {
    return catalog != null;
  }

  /** Open, in a draft folder of its own. There is one only if it has changed. */
  public Catalog catalog() {
    return requireNonNull(catalog);
  }

  /** Where the change log stood, if the next freeze may start from this catalog. */
  public Optional<ChangeLog.Mark> mark() {
    return mark;
  }
}
