/** What core and fdl-iceberg both know of exported files. It is not API. */
@NullMarked
package dev.fdl.common.exports;

import org.jspecify.annotations.NullMarked;
