/** Shows versions to the engines that read Apache Iceberg. Its subpackages are not API. */
@NullMarked
package dev.fdl.iceberg;

import org.jspecify.annotations.NullMarked;
