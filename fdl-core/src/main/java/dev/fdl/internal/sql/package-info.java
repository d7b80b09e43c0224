/** Small helpers for SQL text and JDBC. */
@NullMarked
package dev.fdl.internal.sql;

import org.jspecify.annotations.NullMarked;
