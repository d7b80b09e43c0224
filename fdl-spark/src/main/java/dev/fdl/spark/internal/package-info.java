/** What the driver and the executors share. Not part of the API. */
@NullMarked
package dev.fdl.spark.internal;

import org.jspecify.annotations.NullMarked;
