/** Runs commands for a Python process, which talks to it over its pipes. */
@NullMarked
package dev.fdl.cli.worker;

import org.jspecify.annotations.NullMarked;
