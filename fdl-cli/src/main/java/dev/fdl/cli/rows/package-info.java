/** Runs SQL, and prints rows as a table, as CSV or as JSON. */
@NullMarked
package dev.fdl.cli.rows;

import org.jspecify.annotations.NullMarked;
