/** The fdl library. Start at {@link dev.fdl.Repo}. */
@NullMarked
package dev.fdl;

import org.jspecify.annotations.NullMarked;
