/** Copies a catalog between SQLite and DuckDB. */
@NullMarked
package dev.fdl.internal.ducklake.freeze;

import org.jspecify.annotations.NullMarked;
