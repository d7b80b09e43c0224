/** Reads the user's scripts and files, and runs the user's programs. */
@NullMarked
package dev.fdl.cli.input;

import org.jspecify.annotations.NullMarked;
