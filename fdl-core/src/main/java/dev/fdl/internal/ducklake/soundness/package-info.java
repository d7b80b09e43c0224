/** Finds what would keep DuckLake from opening a catalog. */
@NullMarked
package dev.fdl.internal.ducklake.soundness;

import org.jspecify.annotations.NullMarked;
