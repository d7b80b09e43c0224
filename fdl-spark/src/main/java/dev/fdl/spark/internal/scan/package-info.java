/** Spark's tables and scans: chooses the files that a query reads, and shares them out. */
@NullMarked
package dev.fdl.spark.internal.scan;

import org.jspecify.annotations.NullMarked;
