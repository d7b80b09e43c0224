/** Combines the changes of two catalogs by editing catalog rows. No data file is touched. */
@NullMarked
package dev.fdl.internal.merge;

import org.jspecify.annotations.NullMarked;
