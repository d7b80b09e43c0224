/**
 * DuckLake catalogs: the frozen kind in DuckDB, the working kind in SQLite, and copying between.
 */
@NullMarked
package dev.fdl.internal.catalog;

import org.jspecify.annotations.NullMarked;
