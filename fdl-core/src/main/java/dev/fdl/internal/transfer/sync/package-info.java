/** Brings a clone and its origin together. */
@NullMarked
package dev.fdl.internal.transfer.sync;

import org.jspecify.annotations.NullMarked;
