package dev.fdl;

import java.util.Optional;

/**
 * A working catalog that is ready for DuckDB.
 *
 * @param attach the statement that attaches it as {@code lake}
 * @param version empty in a repository with no version yet
 * @param branch the branch that takes its commits, if any
 * @param rewritten whether an existing catalog got new contents. A DuckDB that has it attached can
 *     go on, but keeps the old contents' options until it attaches again.
 */
public record CheckoutResult(
    String attach, Optional<Version> version, Optional<String> branch, boolean rewritten) {}
