package dev.fdl;

import java.util.List;
import java.util.Map;

/**
 * What an expire or a prune did, counting any earlier one that it finished.
 *
 * @param spared planned versions that were not expired
 * @param files how many data files were deleted
 * @param bytes the size of those files, and of the deleted catalogs
 * @param failures why each path could not be deleted; the next prune tries again
 */
public record SweepResult(
    List<VersionId> expired,
    List<VersionId> spared,
    long files,
    long bytes,
    Map<String, String> failures) {}
