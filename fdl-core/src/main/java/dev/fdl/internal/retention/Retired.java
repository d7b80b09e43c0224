package dev.fdl.internal.retention;

import dev.fdl.VersionId;
import dev.fdl.common.json.Json;
import dev.fdl.internal.format.ExpiryMark;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.storage.Requests;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * Finds the versions that a repair has retired. They count as expired, but all that they hold stays
 * until someone expires them by name.
 */
final class Retired {
  private Retired() {}

  /**
   * The retired versions among these, newest first. It reads the marks only of versions that still
   * hold something.
   */
  static SortedSet<VersionId> among(
      Storage repo, Versions.Listing listing, Collection<VersionId> ids) throws IOException {
    List<VersionId> possible =
        ids.stream()
            .filter(listing.expired()::contains)
            .filter(listing.recorded()::contains)
            .filter(listing::hasContents)
            .toList();
    SortedSet<VersionId> retired = new TreeSet<>(Comparator.reverseOrder());
    retired.addAll(Requests.filter(repo, possible, id -> isMarked(repo, id)));
    return retired;
  }

  /**
   * Whether a version's expiry mark is a repair's. One that cannot be read may have been, and one
   * that is gone belongs to a version that has just arrived.
   */
  static boolean isMarked(Storage repo, VersionId id) throws IOException {
    return repo.store()
        .read(Layout.inVersion(id, Layout.EXPIRED), Json.MAX_BYTES)
        .filter(mark -> ExpiryMark.hasReason(mark.bytes(), ExpiryMark.RETENTION))
        .isEmpty();
  }
}
