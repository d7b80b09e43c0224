/** Describes a version's tables in Iceberg's files and its catalog's answers. */
@NullMarked
package dev.fdl.iceberg.internal;

import org.jspecify.annotations.NullMarked;
