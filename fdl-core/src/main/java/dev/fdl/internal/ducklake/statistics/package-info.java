/** Makes what a catalog says about its rows true: readers skip files and answer queries by it. */
@NullMarked
package dev.fdl.internal.ducklake.statistics;

import org.jspecify.annotations.NullMarked;
