/** The terminal, and the text and JSON forms that several commands print. */
@NullMarked
package dev.fdl.cli.output;

import org.jspecify.annotations.NullMarked;
