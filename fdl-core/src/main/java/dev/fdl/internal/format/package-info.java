/** The files of a repository, as values. See docs/spec.md. */
@NullMarked
package dev.fdl.internal.format;

import org.jspecify.annotations.NullMarked;
