/** A catalog through which Apache Spark reads any version of a repository. */
@NullMarked
package dev.fdl.spark;

import org.jspecify.annotations.NullMarked;
