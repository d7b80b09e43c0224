/** The {@code fdl} command: parse, call {@link dev.fdl.Repo}, print. Not a library. */
@NullMarked
package dev.fdl.cli;

import org.jspecify.annotations.NullMarked;
