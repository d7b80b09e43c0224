package dev.fdl;

import java.util.List;
import java.util.Optional;

/**
 * What a pull did.
 *
 * @param tip the branch's version; empty if it has none yet
 * @param moved whether the working catalog got new contents
 * @param unpushed its own commits, which now follow the tip
 */
public record PullResult(Optional<Version> tip, boolean moved, List<Version> unpushed) {}
