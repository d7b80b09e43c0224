package dev.fdl;

import java.util.List;
import java.util.Optional;

/**
 * What a push did.
 *
 * @param branch the branch that the working catalog follows now
 * @param published the versions that were waiting and are now on it, oldest first
 * @param createdBranch whether the branch was asked for as a new one
 * @param rebases how many times the work was carried onto a newer tip. If any, the working catalog
 *     has new contents, as after a checkout, unless there is a note.
 * @param note why the working catalog could not catch up with what was published, and what to do
 */
public record PushResult(
    Optional<String> branch,
    List<Version> published,
    boolean createdBranch,
    int rebases,
    Optional<String> note) {}
