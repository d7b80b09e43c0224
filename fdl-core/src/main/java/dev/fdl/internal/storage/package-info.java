/** Reads and writes the refs, records and indexes of one repository through its store. */
@NullMarked
package dev.fdl.internal.storage;

import org.jspecify.annotations.NullMarked;
