package dev.fdl;

import java.util.List;
import java.util.Optional;

/**
 * What a push did.
 *
 * @param branch the branch that the working catalog follows now
 * @param published the versions that were waiting and are now on it, oldest first
 * @param createdBranch whether the branch was asked for as a new one
 */
public record PushResult(Optional<String> branch, List<Version> published, boolean createdBranch) {}
