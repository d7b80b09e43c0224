/** Opens what a version holds: its catalog, its rows and its files. */
@NullMarked
package dev.fdl.internal.reading;

import org.jspecify.annotations.NullMarked;
