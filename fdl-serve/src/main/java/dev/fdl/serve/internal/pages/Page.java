package dev.fdl.serve.internal.pages;

import dev.fdl.VersionId;
import java.util.List;

/** A page before it is made. */
public interface Page {
  /** Its path from the repository's root. */
  String path();

  /** The versions whose values it shows, and that it must not outlive. */
  default List<VersionId> sources() {
    return List.of();
  }

  /**
   * The page without what it reads from catalogs and rows. Those never change, so a stored page is
   * current while its outline is, and an outline costs much less to make.
   */
  String outline();

  Html make();
}
