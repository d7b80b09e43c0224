package dev.fdl;

import java.util.List;
import java.util.Optional;

/**
 * What a run did.
 *
 * @param version the new version; empty if nothing had changed
 * @param tip the version that holds the job's result, new or not; empty if the lake has none
 * @param tag the tag that was asked for, as it now is. One that existed may name another version.
 * @param skipped whether the job did not run, since no input had moved
 * @param changes what the job changed or, in a dry run, would change
 */
public record RunResult(
    Optional<Version> version,
    Optional<Version> tip,
    PushResult push,
    Optional<Ref> tag,
    boolean skipped,
    List<Change> changes,
    List<CheckResult> checks) {}
