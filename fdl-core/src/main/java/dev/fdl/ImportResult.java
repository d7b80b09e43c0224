package dev.fdl;

import java.util.Optional;

/**
 * What an import did, or in a dry run would do.
 *
 * @param version empty for a dry run, and if nothing changed
 * @param rows how the branch's table changes
 * @param created whether the table is new
 */
public record ImportResult(Optional<Version> version, RowCounts rows, boolean created) {}
