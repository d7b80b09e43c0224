/** Looks for damage in a repository. It only reads. */
@NullMarked
package dev.fdl.internal.verify;

import org.jspecify.annotations.NullMarked;
