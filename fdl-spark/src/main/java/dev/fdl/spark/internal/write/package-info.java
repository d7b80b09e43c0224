/** Writes Parquet files, on the executors. Nothing here loads DuckDB. */
@NullMarked
package dev.fdl.spark.internal.write;

import org.jspecify.annotations.NullMarked;
