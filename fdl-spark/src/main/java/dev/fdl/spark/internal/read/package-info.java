/** Reads Parquet files on the executors. Nothing here may use DuckDB. */
@NullMarked
package dev.fdl.spark.internal.read;

import org.jspecify.annotations.NullMarked;
