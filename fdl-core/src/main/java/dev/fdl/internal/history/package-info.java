/** Answers questions about history: revisions, merge bases and picks. */
@NullMarked
package dev.fdl.internal.history;

import org.jspecify.annotations.NullMarked;
