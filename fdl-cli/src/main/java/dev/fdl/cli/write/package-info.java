/** Commands that make versions and refs, or act on a working catalog. */
@NullMarked
package dev.fdl.cli.write;

import org.jspecify.annotations.NullMarked;
