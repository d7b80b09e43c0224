/** Turns a statement that writes into one version, on the driver. */
@NullMarked
package dev.fdl.spark.internal.publish;

import org.jspecify.annotations.NullMarked;
