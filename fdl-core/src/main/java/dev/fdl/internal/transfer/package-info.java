/** Brings a whole repository, or a plain DuckLake, into a store. */
@NullMarked
package dev.fdl.internal.transfer;

import org.jspecify.annotations.NullMarked;
