/** The program behind {@code examples/spark.sh}. */
@NullMarked
package dev.fdl.spark.internal.local;

import org.jspecify.annotations.NullMarked;
