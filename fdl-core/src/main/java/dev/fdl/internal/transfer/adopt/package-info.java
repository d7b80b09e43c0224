/** Makes a plain DuckLake, or another repository's tip, the first version of a repository. */
@NullMarked
package dev.fdl.internal.transfer.adopt;

import org.jspecify.annotations.NullMarked;
