package dev.fdl.serve;

import java.util.Optional;

/**
 * Where a page tells DuckDB to find the repository.
 *
 * @param base ends in {@code /}
 * @param guessed whether the page's script should put the page's own address in its place
 * @param token whether readers need one
 * @param storeNote SQL that DuckDB needs to reach {@code base}, when that is a bucket
 */
record Address(String base, boolean guessed, boolean token, Optional<String> storeNote) {}
