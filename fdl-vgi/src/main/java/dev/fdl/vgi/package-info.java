/** A worker for DuckDB's {@code vgi} extension. Its subpackages are not API. */
@NullMarked
package dev.fdl.vgi;

import org.jspecify.annotations.NullMarked;
