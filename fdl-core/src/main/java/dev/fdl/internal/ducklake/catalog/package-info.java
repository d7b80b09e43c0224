/** DuckLake's tables, the files that they name, and the formats that fdl knows. */
@NullMarked
package dev.fdl.internal.ducklake.catalog;

import org.jspecify.annotations.NullMarked;
