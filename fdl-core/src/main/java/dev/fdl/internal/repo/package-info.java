/** Reads and writes the parts of one repository through its store. */
@NullMarked
package dev.fdl.internal.repo;

import org.jspecify.annotations.NullMarked;
