/** Adds plain Parquet files to a catalog without DuckLake, which would take many times as long. */
@NullMarked
package dev.fdl.internal.ducklake.append;

import org.jspecify.annotations.NullMarked;
