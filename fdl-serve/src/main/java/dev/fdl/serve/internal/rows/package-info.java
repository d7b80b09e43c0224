/** Reads the rows that pages show, within limits. */
@NullMarked
package dev.fdl.serve.internal.rows;

import org.jspecify.annotations.NullMarked;
