package dev.fdl;

import java.util.Optional;

/**
 * What a commit did.
 *
 * @param version the new version; empty if nothing had changed
 * @param push empty if none was asked for. A commit with no change still pushes what was waiting.
 */
public record CommitResult(Optional<Version> version, Optional<PushResult> push) {}
