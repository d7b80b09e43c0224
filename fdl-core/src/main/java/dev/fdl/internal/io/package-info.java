/** Local files, locks and threads. Like all of {@code internal}, not part of the API. */
@NullMarked
package dev.fdl.internal.io;

import org.jspecify.annotations.NullMarked;
