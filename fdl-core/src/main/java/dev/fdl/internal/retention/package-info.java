/** Expire and prune: planning what may go, and the sweep that removes it. See docs/retention.md. */
@NullMarked
package dev.fdl.internal.retention;

import org.jspecify.annotations.NullMarked;
