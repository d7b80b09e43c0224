/** Commands that show history and rows, or offer them to other programs. */
@NullMarked
package dev.fdl.cli.read;

import org.jspecify.annotations.NullMarked;
