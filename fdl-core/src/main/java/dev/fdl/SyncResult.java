package dev.fdl;

import java.util.List;

/**
 * What a sync did, or would do.
 *
 * @param refs each branch, and each tag that differed, as it stood before
 * @param merges the versions that it made
 * @param readOnly whether the clone has work that was not sent, because the origin takes no writes
 * @param warnings of tags that no longer name what they did
 */
public record SyncResult(
    List<Standing> refs,
    List<Version> merges,
    Copied received,
    Copied sent,
    boolean readOnly,
    List<String> warnings) {}
