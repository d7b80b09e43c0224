/** Reads versions and their frozen catalogs, on the driver. */
@NullMarked
package dev.fdl.spark.internal.lake;

import org.jspecify.annotations.NullMarked;
