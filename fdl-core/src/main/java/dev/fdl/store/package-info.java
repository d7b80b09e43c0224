/** What fdl needs from a place that keeps bytes. Implement it to add a kind of storage. */
@NullMarked
package dev.fdl.store;

import org.jspecify.annotations.NullMarked;
