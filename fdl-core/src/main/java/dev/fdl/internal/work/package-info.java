/** A working catalog on the local disk: the SQLite file, and fdl's folder beside it. */
@NullMarked
package dev.fdl.internal.work;

import org.jspecify.annotations.NullMarked;
