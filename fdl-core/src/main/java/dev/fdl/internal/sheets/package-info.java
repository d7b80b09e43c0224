/** Writes a table to a workbook, a CSV or a Parquet file, and merges the edited file back. */
@NullMarked
package dev.fdl.internal.sheets;

import org.jspecify.annotations.NullMarked;
