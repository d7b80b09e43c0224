/** Looks into a catalog from a stranger, before anything else opens it. */
@NullMarked
package dev.fdl.internal.ducklake.foreign;

import org.jspecify.annotations.NullMarked;
