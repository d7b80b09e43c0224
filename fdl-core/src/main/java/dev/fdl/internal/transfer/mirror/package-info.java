/** Copies all of a repository to another store, as a mirror or a clone. */
@NullMarked
package dev.fdl.internal.transfer.mirror;

import org.jspecify.annotations.NullMarked;
