/** One class for each operation behind {@link dev.fdl.Repo}. */
@NullMarked
package dev.fdl.internal.ops;

import org.jspecify.annotations.NullMarked;
